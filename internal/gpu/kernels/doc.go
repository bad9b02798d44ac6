// Package kernels holds the typed launchers of the library's own kernels, which
// `go generate ./ptx` writes. They only enqueue, and are for use inside an
// operation's GPU function, where the context is current.
package kernels
