package cpuradix

import (
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Column is an array of values, as long as the keys beside it.
type Column struct {
	Data     unsafe.Pointer
	Size     int  // bytes an element
	Pointers bool // the elements hold Go pointers
	Mover    Mover
}

// Mover moves elements as values of their own type, which the garbage
// collector requires of those that hold pointers.
type Mover interface {
	gather32(c Column, index []uint32)
	gather64(c Column, index []uint64)
}

// MoverOf returns the mover of a column of V. It does not allocate.
func MoverOf[V any]() Mover { return mover[V]{} }

type mover[V any] struct{}

func (mover[V]) gather32(c Column, index []uint32) { gather[V](c, index) }
func (mover[V]) gather64(c Column, index []uint64) { gather[V](c, index) }

// Position is an element of a permutation.
type Position interface{ uint32 | uint64 }

// Permute reorders each column so that its i-th element is the one that was at
// index[i].
func Permute[I Position](columns []Column, index []I) {
	for _, c := range columns {
		switch index := any(index).(type) {
		case []uint32:
			c.Mover.gather32(c, index)
		case []uint64:
			c.Mover.gather64(c, index)
		}
	}
}

func gather[V any, I Position](c Column, index []I) {
	n := len(index)
	values := unsafe.Slice((*V)(c.Data), n)
	var before []V
	if c.Pointers {
		before = make([]V, n)
	} else {
		var s *Scratch
		before, s = Borrow[V](n)
		defer s.Release()
	}
	workers := parallel.Workers(n, grain)
	parallel.Ranges(workers, n, func(_, lo, hi int) { copy(before[lo:hi], values[lo:hi]) })
	parallel.Ranges(workers, n, func(_, lo, hi int) {
		dst, src := values[lo:hi], before
		for i, from := range index[lo:hi] {
			dst[i] = src[from]
		}
	})
}

// holds reports whether c's elements may be moved as integers of the given size.
func (c Column) holds(size int) bool {
	return !c.Pointers && c.Size == size && uintptr(c.Data)%uintptr(size) == 0
}
