// Package driver binds the CUDA driver API without cgo, thinly and without
// policy: one method of [Library] for one CUDA call. Most programs want
// package module instead.
//
// A CUDA context belongs to an operating system thread. Every call that takes
// or makes memory, a stream, an event, a module or a function must therefore
// come between [Library.Enter] and [Library.Leave], on one goroutine.
//
// CUDA is available on Linux and Windows, on amd64 and arm64. Elsewhere, and
// with the build tag nocuda, the package builds but [Load] fails.
package driver
