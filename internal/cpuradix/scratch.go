package cpuradix

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Scratch is pooled memory that the collector does not scan. Reuse matters:
// faulting in fresh pages takes about as long as sorting them.
type Scratch struct{ words []uint64 }

// scratchPools are indexed by the length of a size in bits, so that a small
// sort does not keep a large sort's memory alive.
var scratchPools [bits.UintSize]sync.Pool

// Borrow returns n elements with arbitrary contents, valid until the scratch
// is released. T must hold no Go pointers.
func Borrow[T any](n int) ([]T, *Scratch) {
	var element T
	if unsafe.Sizeof(element) == 0 || n == 0 {
		return make([]T, n), nil
	}
	words := (n*int(unsafe.Sizeof(element)) + 7) / 8
	s, _ := scratchPools[bits.Len(uint(words))].Get().(*Scratch)
	if s == nil || len(s.words) < words {
		s = &Scratch{make([]uint64, words)}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&s.words[0])), n), s
}

// Clone returns a copy of data, valid until the scratch is released.
func Clone(data []byte) ([]byte, *Scratch) {
	clone, scratch := Borrow[byte](len(data))
	parallel.Ranges(parallel.Workers(len(data), 8*grain), len(data), func(_, lo, hi int) { copy(clone[lo:hi], data[lo:hi]) })
	return clone, scratch
}

// Release gives the memory back to the pool.
func (s *Scratch) Release() {
	if s != nil {
		scratchPools[bits.Len(uint(len(s.words)))].Put(s)
	}
}
