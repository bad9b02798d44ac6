// Package cpuradix is the CPU back end of package radix: a stable, parallel
// sort whose output is the GPU's, bit for bit.
//
// Keys become unsigned ranks (ranks.go). Those that carry nothing go to a vector
// quicksort (words.go), under a sample sort if they are many or have several cores
// (samplesort.go). Others, and all where there are no vector kernels, are partitioned by
// their leading digit into buckets that fit in the cache (partition.go), and each
// bucket is finished by one core (finish.go). One array of 4- or 8-byte values moves
// with the keys. Any other values follow by index (argsort.go). The code is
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
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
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
		return newSorter[uint8](keys, len(values) == 0).sort(ctx, values)
	case 2:
		return newSorter[uint16](keys, len(values) == 0).sort(ctx, values)
	case 4:
		return newSorter[uint32](keys, len(values) == 0).sort(ctx, values)
	default:
		return newSorter[uint64](keys, len(values) == 0).sort(ctx, values)
	}
}

// Argsort fills index, an array of integers of indexSize bytes, with the keys'
// positions in sorted order. The only error is the context's: index is then
// unchanged.
func Argsort(ctx context.Context, index unsafe.Pointer, indexSize int, keys Keys) error {
	switch keys.Order.Bytes {
	case 1:
		return newSorter[uint8](keys, false).argsort(ctx, index, indexSize)
	case 2:
		return newSorter[uint16](keys, false).argsort(ctx, index, indexSize)
	case 4:
		return newSorter[uint32](keys, false).argsort(ctx, index, indexSize)
	default:
		return newSorter[uint64](keys, false).argsort(ctx, index, indexSize)
	}
}

// maxNarrow is the most keys whose positions are kept in four bytes each.
var maxNarrow uint64 = math.MaxUint32

// newSorter starts a team, which the sorter's one call of sort or argsort closes. Bare
// keys have no values and no index.
func newSorter[W keybits.Word](keys Keys, bare bool) sorter[W] {
	cost := rowCost
	if bare && simd.Has[W]() && keys.Order.Injective() {
		cost = keys.Order.Bytes / 4
	}
	team := parallel.NewTeam(workersFor(keys.N, cost))
	return sorter[W]{unsafe.Slice((*W)(keys.Data), keys.N), keys.Order, team, keys.Meter, keys.Segments}
}

func (s sorter[W]) sort(ctx context.Context, values []call.Operand) error {
	defer s.team.Close()
	n, lossy := len(s.keys), s.losesBits()
	switch {
	case !lossy && len(values) == 0:
		return s.sortKeys(ctx)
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
