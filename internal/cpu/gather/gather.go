// Package gather moves elements by position, on all cores.
package gather

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// grain is the fewest elements that repay waking another core.
const grain = 1 << 15

func spread(n int, work func(lo, hi int)) {
	parallel.Ranges(parallel.Workers(n, grain), n, func(_, lo, hi int) { work(lo, hi) })
}

// Element is the [call.Element] of T. It moves elements as values of that type, which
// the garbage collector requires of those that hold pointers.
type Element[T any] struct{}

// Type returns T.
func (Element[T]) Type() reflect.Type { return reflect.TypeFor[T]() }

// CopyRange copies on one core.
func (Element[T]) CopyRange(o *call.Operand, at int, from *engine.Array, lo, hi int) {
	copy(call.Elements[T](o.Array)[at:], call.Elements[T](*from)[lo:hi])
}

// Make allocates a result.
func (Element[T]) Make(o *call.Operand) {
	result := (*[]T)(o.Into)
	*result = make([]T, o.Len)
	o.Host = unsafe.Pointer(unsafe.SliceData(*result))
}

// Gather32 is [Rows].
func (Element[T]) Gather32(o *call.Operand, index []uint32) { Rows[T](o, index) }

// Gather64 is [Rows].
func (Element[T]) Gather64(o *call.Operand, index []uint64) { Rows[T](o, index) }

// Interleave moves the values of a merge.
func (Element[T]) Interleave(o *call.Operand, sources []uint32) {
	taken, memory := scratch.Get[int](len(o.Runs))
	defer memory.Release()
	clear(taken)
	dst := call.Elements[T](o.Array)
	for i, run := range sources {
		dst[i] = call.Elements[T](o.Runs[run])[taken[run]]
		taken[run]++
	}
}

// Position is an element of a permutation.
type Position interface{ uint32 | uint64 }

// Permute calls [Rows] for each operand, with that one's type.
func Permute[I Position](operands []call.Operand, index []I) {
	for i := range operands {
		switch o := &operands[i]; index := any(index).(type) {
		case []uint32:
			o.Gather32(o, index)
		case []uint64:
			o.Gather64(o, index)
		}
	}
}

// Rows sets element i of o to the one that was at index[i]: among its runs, laid end
// to end, or else among its own.
func Rows[T any, I Position](o *call.Operand, index []I) {
	if len(o.Runs) == 0 && o.Len <= maxCycled {
		followCycles(call.Elements[T](o.Array), index)
		return
	}
	before, memory := scratch.Of[T](o.SourceLen(), o.Pointers)
	defer memory.Release()
	runs := o.Runs
	if len(runs) == 0 {
		runs = []engine.Array{o.Array}
	}
	concatenate(context.Background(), before, runs)
	Into(context.Background(), call.Elements[T](o.Array), before, index)
}

// Copy copies src to the start of dst.
func Copy[T any](dst, src []T) {
	const grainBytes = 1 << 18
	if workers := parallel.Workers(len(src)*int(unsafe.Sizeof(src[0])), grainBytes); workers > 1 {
		parallel.Ranges(workers, len(src), func(_, lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
	} else {
		copy(dst, src)
	}
}

// Identity returns the permutation 0, 1, ..., n-1, valid until the memory is released.
func Identity[I Position](n int) ([]I, *scratch.Memory) {
	index, memory := scratch.Get[I](n)
	Iota(index)
	return index, memory
}

// Iota fills index with 0, 1, ...
func Iota[W keybits.Word](index []W) {
	if len(index) < 2*grain {
		Count(index, 0)
		return
	}
	spread(len(index), func(lo, hi int) { Count(index[lo:hi], lo) })
}

// Count fills index with first, first+1, ... on one core.
func Count[W keybits.Word](index []W, first int) {
	for i := range index {
		index[i] = W(first + i)
	}
}

// Number fills an operand of any integers with 0, 1, ...
func Number(index *call.Operand) {
	spread(index.Len, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			index.Set(i, i)
		}
	})
}
