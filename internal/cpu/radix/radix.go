// Package cpuradix is the CPU back end of package radix: a stable, parallel
// radix sort whose output is the GPU's, bit for bit.
//
// Keys become unsigned ranks (ranks.go), which are partitioned by their leading
// digit into buckets that fit in the cache (partition.go); each bucket is then
// finished by one core (finish.go). One array of 4- or 8-byte values moves with
// the keys. Any other values follow by index (column.go). The code is
// instantiated by width alone, so arrays arrive untyped; callers check them.
//
// The innermost loops are marked noinline: inlined, they would compete with
// their callers for registers.
package cpuradix

import (
	"context"
	"math"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// Keys is an array of N keys, and the order to give them.
type Keys struct {
	Data  unsafe.Pointer
	N     int
	Order keybits.Order
	Meter *progress.Meter // counts each key twice

	// Segments, if not nil, are sorted each on its own. They must be valid.
	Segments *segments.Offsets
}

// Sort sorts the keys, and moves the values with them. The only error is the
// context's: the rows are then in any order, but whole.
func Sort(ctx context.Context, keys Keys, values []Column) error {
	switch keys.Order.Bytes {
	case 1:
		return newSorter[uint8](keys).sort(ctx, values)
	case 2:
		return newSorter[uint16](keys).sort(ctx, values)
	case 4:
		return newSorter[uint32](keys).sort(ctx, values)
	default:
		return newSorter[uint64](keys).sort(ctx, values)
	}
}

// Argsort fills index, an array of integers of indexSize bytes, with the keys'
// positions in sorted order. The only error is the context's: index is then
// unchanged.
func Argsort(ctx context.Context, index unsafe.Pointer, indexSize int, keys Keys) error {
	switch keys.Order.Bytes {
	case 1:
		return newSorter[uint8](keys).argsort(ctx, index, indexSize)
	case 2:
		return newSorter[uint16](keys).argsort(ctx, index, indexSize)
	case 4:
		return newSorter[uint32](keys).argsort(ctx, index, indexSize)
	default:
		return newSorter[uint64](keys).argsort(ctx, index, indexSize)
	}
}

// maxNarrow is the most keys whose positions are kept in four bytes each.
var maxNarrow uint64 = math.MaxUint32

func newSorter[W keybits.Word](keys Keys) sorter[W] {
	return sorter[W]{unsafe.Slice((*W)(keys.Data), keys.N), keys.Order, parallel.Workers(keys.N, grain), keys.Meter, keys.Segments}
}

func (s sorter[W]) sort(ctx context.Context, values []Column) error {
	n, lossy := len(s.keys), s.losesBits()
	switch {
	case !lossy && len(values) == 0:
		return sortInPlace(ctx, s, make([]struct{}, n))
	case !lossy && len(values) == 1 && values[0].holds(4):
		return sortInPlace(ctx, s, unsafe.Slice((*uint32)(values[0].Data), n))
	case !lossy && len(values) == 1 && values[0].holds(8):
		return sortInPlace(ctx, s, unsafe.Slice((*uint64)(values[0].Data), n))
	case uint64(n) <= maxNarrow:
		return sortByIndex[uint32](ctx, s, values, lossy)
	default:
		return sortByIndex[uint64](ctx, s, values, lossy)
	}
}

// sortByIndex sorts the keys' positions, and then fetches the values. It does
// so even when cancelled, because the keys may have moved.
func sortByIndex[I Position, W keybits.Word](ctx context.Context, s sorter[W], values []Column, lossy bool) error {
	index, scratch := Identity[I](len(s.keys))
	defer scratch.Release()
	var err error
	if lossy {
		err = sortCopy(ctx, s, index)
		gather[W](Column{Data: unsafe.Pointer(&s.keys[0])}, index)
	} else {
		err = sortInPlace(ctx, s, index)
	}
	Permute(values, index)
	return err
}

func (s sorter[W]) argsort(ctx context.Context, out unsafe.Pointer, size int) error {
	if uint64(len(s.keys)) <= maxNarrow {
		return argsort[uint32](ctx, s, out, size)
	}
	return argsort[uint64](ctx, s, out, size)
}

func argsort[I Position, W keybits.Word](ctx context.Context, s sorter[W], out unsafe.Pointer, size int) error {
	index, scratch := Identity[I](len(s.keys))
	defer scratch.Release()
	if err := sortCopy(ctx, s, index); err != nil {
		return err
	}
	switch size {
	case 1:
		store[uint8](out, index, s.workers)
	case 2:
		store[uint16](out, index, s.workers)
	case 4:
		store[uint32](out, index, s.workers)
	default:
		store[uint64](out, index, s.workers)
	}
	return nil
}

// Identity returns the permutation 0, 1, ..., n-1, valid until the scratch is
// released.
func Identity[I Position](n int) ([]I, *Scratch) {
	index, scratch := Borrow[I](n)
	number(index)
	return index, scratch
}

// Number fills index, an array of n integers of the given size, with 0, 1, ...
func Number(index unsafe.Pointer, size, n int) {
	switch size {
	case 1:
		number(unsafe.Slice((*uint8)(index), n))
	case 2:
		number(unsafe.Slice((*uint16)(index), n))
	case 4:
		number(unsafe.Slice((*uint32)(index), n))
	default:
		number(unsafe.Slice((*uint64)(index), n))
	}
}

func number[W keybits.Word](index []W) {
	parallel.Ranges(parallel.Workers(len(index), grain), len(index), func(_, lo, hi int) {
		part := index[lo:hi]
		for i := range part {
			part[i] = W(lo + i)
		}
	})
}

// store writes index to out, an array of W.
func store[W keybits.Word, I Position](out unsafe.Pointer, index []I, workers int) {
	parallel.Ranges(workers, len(index), func(_, lo, hi int) {
		part := unsafe.Slice((*W)(out), len(index))[lo:hi]
		for i, position := range index[lo:hi] {
			part[i] = W(position)
		}
	})
}
