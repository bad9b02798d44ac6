package cpuradix

import (
	"math/bits"
	"sync"
	"unsafe"
	"weak"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Scratch is pooled memory that the collector does not scan. Reuse matters:
// faulting in fresh pages takes about as long as sorting them.
type Scratch struct{ words []uint64 }

// A scratchPool holds scratch whose sizes have one length in bits, so that a
// small sort does not keep a large sort's memory alive.
type scratchPool struct {
	// near serves small scratch without contention. But it hides what one core
	// has put from all the others, so it only keeps large scratch alive, for a
	// collection or two, and idle finds it.
	near sync.Pool
	mu   sync.Mutex
	idle []weak.Pointer[Scratch]
}

var scratchPools [bits.UintSize]scratchPool

// largeWords is the least size of large scratch: a power of two.
const largeWords = 1 << 17

// Borrow returns n elements with arbitrary contents, valid until the scratch
// is released. T must hold no Go pointers.
func Borrow[T any](n int) ([]T, *Scratch) {
	var element T
	if unsafe.Sizeof(element) == 0 || n == 0 {
		return make([]T, n), nil
	}
	words := (n*int(unsafe.Sizeof(element)) + 7) / 8
	s := scratchPools[bits.Len(uint(words))].get(words >= largeWords)
	if s == nil || len(s.words) < words {
		s = &Scratch{make([]uint64, words)}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&s.words[0])), n), s
}

func (p *scratchPool) get(large bool) (s *Scratch) {
	if !large {
		s, _ = p.near.Get().(*Scratch)
		return s
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for last := len(p.idle) - 1; s == nil && last >= 0; last-- {
		s, p.idle = p.idle[last].Value(), p.idle[:last]
	}
	return s
}

// Release gives the memory back to the pool.
func (s *Scratch) Release() {
	if s == nil {
		return
	}
	p := &scratchPools[bits.Len(uint(len(s.words)))]
	p.near.Put(s)
	if len(s.words) >= largeWords {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, weak.Make(s))
	}
}

// Copy copies src to dst, which is as long, on all cores.
func Copy(dst, src []byte) {
	parallel.Ranges(parallel.Workers(len(src), 8*grain), len(src), func(_, lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
}
