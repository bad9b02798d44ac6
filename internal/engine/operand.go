package engine

import (
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// An Array says where the elements of a buffer or a slice are. It is small, because
// a merge has one for each of its runs.
type Array struct {
	Host unsafe.Pointer   // nil on the device
	Addr driver.DevicePtr // [Engine.Execute] gives a host array that of its copy
	Len  int

	buffer *Buffer // nil for a slice
}

// ArrayOf returns the elements of a slice.
func ArrayOf[T any](s []T) Array {
	return Array{Host: unsafe.Pointer(unsafe.SliceData(s)), Len: len(s)}
}

// nilBuffer stands for a nil buffer in an Array, until a [Hold] refuses it.
var nilBuffer Buffer

// Array returns b's elements.
func (b *Buffer) Array() Array {
	if b == nil {
		b = &nilBuffer
	}
	return Array{b.host, b.addr, b.len, b}
}

// OnDevice reports whether the elements are in a GPU's memory.
func (a *Array) OnDevice() bool { return a.buffer.OnDevice() }

// IsSlice reports whether the elements came without a buffer.
func (a *Array) IsSlice() bool { return a.buffer == nil }

// IsHost is [Buffer.IsHost], and true for a slice.
func (a *Array) IsHost() bool { return a.buffer == nil || a.buffer.IsHost() }

// Engine returns the engine that the elements belong to, if any.
func (a *Array) Engine() *Engine { return a.buffer.engine() }

// Bytes returns the memory of a host array whose elements have the given size.
func (a *Array) Bytes(size int) []byte { return unsafe.Slice((*byte)(a.Host), a.Len*size) }

// Slice returns the elements from lo up to hi of such an array.
func (a Array) Slice(lo, hi, size int) Array {
	if a.Len = hi - lo; hi > lo { // a Go pointer must not point past the end
		a.Host = unsafe.Add(a.Host, lo*size)
	}
	return a
}

// Overlaps reports whether two arrays, with elements of the given sizes, share any byte.
// One that has no memory yet shares none.
func (a *Array) Overlaps(size int, b *Array, bSize int) bool {
	x, xBytes := uint64(a.Addr)|uint64(uintptr(a.Host)), uint64(a.Len*size)
	y, yBytes := uint64(b.Addr)|uint64(uintptr(b.Host)), uint64(b.Len*bSize)
	return x < y+yBytes && y < x+xBytes && min(x, y, xBytes, yBytes) > 0 && a.OnDevice() == b.OnDevice()
}

// Access says what kernels do with an operand.
type Access uint8

// The accesses. Write alone promises that every element is written.
const (
	Read Access = 1 << iota
	Write
	ReadWrite = Read | Write
)

// An Operand is an array that kernels work on. It holds no Go pointers.
type Operand struct {
	Array
	Size   int // of an element, in bytes
	Access Access

	// Runs are further arrays of the same type, which are only read.
	Runs []Array
	// From, if set, is uploaded in place of a host operand's own elements: host
	// arrays, which are as long when laid end to end.
	From []Array
	// Fill, if set, makes the elements of an operand that has no memory, a chunk at a time.
	// It is called from several goroutines. Chunks are aligned, and hold whole elements.
	Fill func(chunk []byte, offset int)
	// OnDemand leaves the upload to the launcher, which calls [Stream.Upload] if it needs to.
	OnDemand bool
}

// HostBytes returns the size of the copies that the operand needs on the device.
func (o *Operand) HostBytes() int {
	n := 0
	for a := range o.hostArrays {
		n += a.Len
	}
	return n * o.Size
}

// hostArrays yields those of the operand's own array and its runs that are not on the device.
func (o *Operand) hostArrays(yield func(*Array) bool) {
	if !o.OnDevice() && !yield(&o.Array) {
		return
	}
	for i := range o.Runs {
		if !o.Runs[i].OnDevice() && !yield(&o.Runs[i]) {
			return
		}
	}
}
