// Package scratch pools the host memory that calls work in. Reuse matters: faulting
// in fresh pages takes about as long as sorting them.
package scratch

import (
	"math/bits"
	"reflect"
	"sync"
	"unsafe"
	"weak"
)

// Memory is pooled memory.
type Memory struct {
	words    []uint64 // which the collector does not scan
	pointers any      // or else a slice of elements that hold Go pointers
}

// A pool holds scratch whose sizes have one length in bits, so that a
// small sort does not keep a large sort's memory alive.
type pool struct {
	// near serves small scratch without contention. But it hides what one core
	// has put from all the others, so it only keeps large scratch alive, for a
	// collection or two, and idle finds it.
	near sync.Pool
	mu   sync.Mutex
	idle []weak.Pointer[Memory]
}

var pools [bits.UintSize]pool

// largeWords is the least size of large scratch: a power of two.
const largeWords = 1 << 17

// Get returns n elements with arbitrary contents, valid until the memory
// is released. T must hold no Go pointers.
func Get[T any](n int) ([]T, *Memory) {
	var element T
	if unsafe.Sizeof(element) == 0 || n == 0 {
		return make([]T, n), nil
	}
	words := (n*int(unsafe.Sizeof(element)) + 7) / 8
	s := pools[bits.Len(uint(words))].get(words >= largeWords)
	if s == nil || len(s.words) < words {
		s = &Memory{words: make([]uint64, words)}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&s.words[0])), n), s
}

// idlePointers has the last large scratch of each type of slice that holds pointers. It is
// weak, since what they point to must not outlive the next collection.
var idlePointers sync.Map // reflect.Type → weak.Pointer[Memory]

// Of is [Get] for any T.
func Of[T any](n int, pointers bool) ([]T, *Memory) {
	switch {
	case !pointers:
		return Get[T](n)
	case n < largeWords:
		return make([]T, n), nil
	}
	if idle, ok := idlePointers.LoadAndDelete(reflect.TypeFor[[]T]()); ok {
		if s := idle.(weak.Pointer[Memory]).Value(); s != nil && len(s.pointers.([]T)) >= n {
			return s.pointers.([]T)[:n], s
		}
	}
	elements := make([]T, n)
	return elements, &Memory{pointers: elements}
}

func (p *pool) get(large bool) (s *Memory) {
	if !large {
		s, _ = p.near.Get().(*Memory)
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
func (s *Memory) Release() {
	if s == nil {
		return
	} else if s.pointers != nil {
		idlePointers.Store(reflect.TypeOf(s.pointers), weak.Make(s))
		return
	}
	p := &pools[bits.Len(uint(len(s.words)))]
	p.near.Put(s)
	if len(s.words) >= largeWords {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, weak.Make(s))
	}
}
