// Package cpuradix is the CPU back end of package radix: a stable, parallel
// radix sort whose output is the GPU's, bit for bit.
//
// Keys become unsigned ranks (ranks.go), which are partitioned by their leading
// digit into buckets that fit in the cache (partition.go); each bucket is then
// finished by one core (finish.go). One array of 4- or 8-byte values moves with
// the keys. Any other values follow by index. The code is
// instantiated by width alone, so arrays arrive untyped; callers check them.
//
// The innermost loops are marked noinline: inlined, they would compete with
// their callers for registers.
package cpuradix

import (
	"context"
	"math"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/engine"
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

// Run carries out a sort or an argsort.
func Run(ctx context.Context, a *call.Args) error {
	keys := Keys{Data: a.Keys.Host, N: a.Keys.Len, Order: a.Order, Meter: a.Meter, Segments: segments.Of(a)}
	if a.Index.Given() {
		return Argsort(ctx, a.Index.Host, a.Index.Size, keys)
	}
	return Sort(ctx, keys, a.Values)
}

// Sort sorts the keys, and moves the values with them. The only error is the
// context's: the rows are then in any order, but whole.
func Sort(ctx context.Context, keys Keys, values []call.Operand) error {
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

func (s sorter[W]) sort(ctx context.Context, values []call.Operand) error {
	n, lossy := len(s.keys), s.losesBits()
	switch {
	case !lossy && len(values) == 0:
		return sortInPlace(ctx, s, make([]struct{}, n))
	case !lossy && len(values) == 1 && isWords(&values[0], 4):
		return sortInPlace(ctx, s, unsafe.Slice((*uint32)(values[0].Host), n))
	case !lossy && len(values) == 1 && isWords(&values[0], 8):
		return sortInPlace(ctx, s, unsafe.Slice((*uint64)(values[0].Host), n))
	case uint64(n) <= maxNarrow:
		return sortByIndex[uint32](ctx, s, values, lossy)
	default:
		return sortByIndex[uint64](ctx, s, values, lossy)
	}
}

// isWords reports whether o's elements may be moved as integers of the given size.
func isWords(o *call.Operand, size int) bool {
	return !o.Pointers && o.Size == size && uintptr(o.Host)%uintptr(size) == 0
}

// sortByIndex sorts the keys' positions, and then fetches the values. It does
// so even when cancelled, because the keys may have moved.
func sortByIndex[I gather.Position, W keybits.Word](ctx context.Context, s sorter[W], values []call.Operand, lossy bool) error {
	index, memory := gather.Identity[I](len(s.keys))
	defer memory.Release()
	var err error
	if lossy {
		err = sortCopy(ctx, s, index)
		gather.Rows[W](&call.Operand{Operand: engine.Operand{Array: engine.ArrayOf(s.keys)}}, index)
	} else {
		err = sortInPlace(ctx, s, index)
	}
	gather.Permute(values, index)
	return err
}

func (s sorter[W]) argsort(ctx context.Context, out unsafe.Pointer, size int) error {
	if uint64(len(s.keys)) <= maxNarrow {
		return argsort[uint32](ctx, s, out, size)
	}
	return argsort[uint64](ctx, s, out, size)
}

func argsort[I gather.Position, W keybits.Word](ctx context.Context, s sorter[W], out unsafe.Pointer, size int) error {
	index, memory := gather.Identity[I](len(s.keys))
	defer memory.Release()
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

// store writes index to out, an array of W.
func store[W keybits.Word, I gather.Position](out unsafe.Pointer, index []I, workers int) {
	parallel.Ranges(workers, len(index), func(_, lo, hi int) {
		part := unsafe.Slice((*W)(out), len(index))[lo:hi]
		for i, position := range index[lo:hi] {
			part[i] = W(position)
		}
	})
}
