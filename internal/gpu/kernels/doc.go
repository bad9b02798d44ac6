// Package kernels holds the typed launchers of the library's own kernels, which
// `go generate ./ptx` writes. They only enqueue, and are for use inside a
// plan's Launch, where the context is current.
package kernels
