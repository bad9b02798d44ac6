package pieces

import (
	"math/rand/v2"
	"slices"
	"sort"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
)

// Cut returns the place in each of the keys' runs, no earlier than from, that is count
// rows further on in their stable merge. It is a quickselect: each pivot rules out the
// rows on one side of it, in every run. Whatever the order answers, the places lie
// within the runs, and pass count rows.
func Cut(a *call.Args, from []int, count int) []int {
	runs, less := a.Keys.Runs, a.Less()
	key := func(run, row int) unsafe.Pointer { return unsafe.Add(runs[run].Host, row*a.Keys.Size) }
	lo, hi, at := slices.Clone(from), make([]int, len(runs)), make([]int, len(runs))
	for run := range hi {
		hi[run] = min(lo[run]+count, runs[run].Len)
	}
	for random := rand.New(rand.NewPCG(1, 1)); count > 0; {
		own, row := pick(random, lo, hi)
		pivot, preceding := key(own, row), 0
		for run := range at {
			switch first, n := lo[run], hi[run]-lo[run]; {
			case run < own: // its ties come before the pivot
				at[run] = first + sort.Search(n, func(i int) bool { return less(pivot, key(run, first+i)) })
			case run > own:
				at[run] = first + sort.Search(n, func(i int) bool { return !less(key(run, first+i), pivot) })
			default:
				at[run] = row
			}
			preceding += at[run] - lo[run]
		}
		if preceding >= count {
			copy(hi, at)
			continue
		}
		at[own]++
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
