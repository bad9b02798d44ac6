package pieces

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"sort"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// split returns where each slab begins in each piece, and then where the pieces
// end, given the keys of the sorted pieces. Each cut is sought between two earlier
// ones, so none can cross, whatever the order answers.
func (s Sort) split(ctx context.Context, keys unsafe.Pointer) ([][]int, error) {
	less, cuts := s.Order(keys, s.N), make([][]int, s.Pieces+1)
	for piece := range s.Pieces {
		cuts[0], cuts[s.Pieces] = append(cuts[0], s.part(piece).lo), append(cuts[s.Pieces], s.part(piece).hi)
	}
	for step := 1 << bits.Len(uint(s.Pieces)); step > 0 && ctx.Err() == nil; step /= 2 {
		oddMultiples := (s.Pieces - 1 + step) / (2 * step)
		parallel.Tasks(runtime.GOMAXPROCS(0), oddMultiples, func(_, i int) {
			slab := (2*i + 1) * step
			before, after := slab-step, min(slab+step, s.Pieces)
			if ctx.Err() == nil {
				cuts[slab] = cut(less, cuts[before], cuts[after], s.part(slab).lo-s.part(before).lo)
			}
		})
	}
	return cuts, ctx.Err()
}

// cut returns the place in each sorted run, from lo up to hi, before which lie the
// first count rows of the runs' stable merge. It is a quickselect: each pivot rules
// out the rows on one side of it, in every run.
func cut(less func(i, j int) bool, lo, hi []int, count int) []int {
	lo, hi = slices.Clone(lo), slices.Clone(hi)
	at, random := make([]int, len(lo)), rand.New(rand.NewPCG(1, 1))
	for count > 0 {
		home, pivot := pick(random, lo, hi)
		preceding := 0
		for run := range at {
			switch from, n := lo[run], hi[run]-lo[run]; {
			case run < home: // its ties come before the pivot
				at[run] = from + sort.Search(n, func(i int) bool { return less(pivot, from+i) })
			case run > home:
				at[run] = from + sort.Search(n, func(i int) bool { return !less(from+i, pivot) })
			default:
				at[run] = pivot
			}
			preceding += at[run] - lo[run]
		}
		if preceding >= count {
			copy(hi, at)
			continue
		}
		at[home]++
		copy(lo, at)
		count -= preceding + 1
	}
	return lo
}

// pick returns any row of the runs with equal chance, and its run.
func pick(random *rand.Rand, lo, hi []int) (run, row int) {
	rows := 0
	for i := range lo {
		rows += hi[i] - lo[i]
	}
	for row = random.IntN(rows); row >= hi[run]-lo[run]; run++ {
		row -= hi[run] - lo[run]
	}
	return run, lo[run] + row
}
