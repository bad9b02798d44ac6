package pieces

import (
	"context"
	"runtime"
	"sort"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// split returns the runs that make up each slab, given the keys of the sorted
// pieces.
func (s Sort) split(ctx context.Context, keys unsafe.Pointer) ([][]run, error) {
	rank := ranks(keys, s.N, s.Order)
	slabs := make([][]run, s.Pieces)
	for i := range slabs {
		slabs[i] = make([]run, s.Pieces)
	}
	for piece := range s.Pieces {
		slabs[0][piece].lo = s.part(piece).lo
		slabs[s.Pieces-1][piece].hi = s.part(piece).hi
	}
	parallel.Tasks(runtime.GOMAXPROCS(0), s.Pieces-1, func(_, slab int) {
		if ctx.Err() != nil {
			return
		}
		for piece, at := range s.cut(rank, s.part(slab).hi) {
			slabs[slab][piece].hi, slabs[slab+1][piece].lo = at, at
		}
	})
	return slabs, ctx.Err()
}

// cut returns the place in each piece before which lie the first count rows of
// the output. It finds the rank of the next row bit by bit, and then takes rows
// of that rank from the earliest pieces, as a stable sort would.
func (s Sort) cut(rank func(row int) uint64, count int) []int {
	// windows hold the rows whose ranks begin with the bits found so far, and
	// count is how many of those come before the cut.
	windows, cuts := make([]run, s.Pieces), make([]int, s.Pieces)
	for piece := range windows {
		windows[piece] = s.part(piece)
	}
	for bit := s.Order.Hi - 1; bit >= s.Order.Lo; bit-- {
		zeros := 0
		for piece, w := range windows {
			n := sort.Search(w.hi-w.lo, func(i int) bool { return rank(w.lo+i)>>bit&1 == 1 })
			cuts[piece], zeros = w.lo+n, zeros+n
		}
		for piece, at := range cuts {
			if count < zeros {
				windows[piece].hi = at
			} else {
				windows[piece].lo = at
			}
		}
		if count >= zeros {
			count -= zeros
		}
	}
	for piece, w := range windows {
		ties := min(count, w.hi-w.lo)
		cuts[piece], count = w.lo+ties, count-ties
	}
	return cuts
}

// ranks returns the function from a row to the rank of its key.
func ranks(keys unsafe.Pointer, n int, o keybits.Order) func(row int) uint64 {
	switch o.Bytes {
	case 1:
		return ranksOf(unsafe.Slice((*uint8)(keys), n), o)
	case 2:
		return ranksOf(unsafe.Slice((*uint16)(keys), n), o)
	case 4:
		return ranksOf(unsafe.Slice((*uint32)(keys), n), o)
	default:
		return ranksOf(unsafe.Slice((*uint64)(keys), n), o)
	}
}

func ranksOf[W keybits.Word](keys []W, o keybits.Order) func(row int) uint64 {
	ranker := keybits.NewRanker[W](o)
	if o.Kind == keybits.Float && !o.ByBits {
		return func(row int) uint64 { return uint64(ranker.Rank(keybits.Canonical(keys[row]))) }
	}
	return func(row int) uint64 { return uint64(ranker.Rank(keys[row])) }
}
