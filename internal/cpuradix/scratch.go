package cpuradix

import (
	"math/bits"
	"sync"
	"unsafe"
)

// scratch is pooled memory that the collector does not scan. Reuse matters:
// faulting in fresh pages takes about as long as sorting them.
type scratch struct{ words []uint64 }

// scratchPools are indexed by the length of a size in bits, so that a small
// sort does not keep a large sort's memory alive.
var scratchPools [bits.UintSize]sync.Pool

// borrow returns n elements with arbitrary contents, valid until the scratch
// is released. T must hold no Go pointers.
func borrow[T any](n int) ([]T, *scratch) {
	var element T
	if unsafe.Sizeof(element) == 0 || n == 0 {
		return make([]T, n), nil
	}
	words := (n*int(unsafe.Sizeof(element)) + 7) / 8
	s, _ := scratchPools[bits.Len(uint(words))].Get().(*scratch)
	if s == nil || len(s.words) < words {
		s = &scratch{make([]uint64, words)}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&s.words[0])), n), s
}

func (s *scratch) release() {
	if s != nil {
		scratchPools[bits.Len(uint(len(s.words)))].Put(s)
	}
}
