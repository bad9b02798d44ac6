package engine

import "unsafe"

// Typed is a Buffer whose type names its elements, and the underlying type of
// module.Buffer. Its first field takes no room. Without it Go would convert between
// buffers of any two element types, and a sort could then pass the end of one.
type Typed[T any] struct {
	_      [0]*T
	buffer Buffer
}

// AsTyped returns b, which is nil or holds elements of T.
func AsTyped[T any](b *Buffer) *Typed[T] { return (*Typed[T])(unsafe.Pointer(b)) }

// Untyped returns the Buffer of a module.Buffer, or nil for nil.
func Untyped[T any, B ~struct {
	_      [0]*T
	buffer Buffer
}](b *B) *Buffer {
	return (*Buffer)(unsafe.Pointer(b))
}
