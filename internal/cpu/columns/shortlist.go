package columns

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// sampleKeys is how many keys estimate where the wanted ones end.
const sampleKeys = 1024

// deviations is the estimate's margin. It is a variable so that tests can have
// the estimate fall short.
var deviations = 4.0

// shortlist drops most of the packed keys that are not wanted, if there are many.
// Keys that differ only in the open bits stay or go together.
func (g group) shortlist(open uint64) group {
	n := len(g.keys)
	if g.wanted > n/4 || n < grain {
		return g
	}
	sample := make([]uint64, sampleKeys)
	for i := range sample {
		sample[i] = g.keys[rand.IntN(n)]
	}
	slices.Sort(sample)
	expected := float64(g.wanted) / float64(n) * sampleKeys
	limit := sample[int(expected+deviations*(math.Sqrt(expected)+1))] | open

	// Each worker keeps its keys at the start of its own part of the ranks.
	kept := make([][]uint64, g.workers())
	parallel.Ranges(len(kept), n, func(worker, lo, hi int) {
		part := g.ranks[lo:lo:hi]
		for _, key := range g.keys[lo:hi] {
			if key <= limit {
				part = append(part, key)
			}
		}
		kept[worker] = part
	})
	starts := make([]int, len(kept)+1)
	for i, part := range kept {
		starts[i+1] = starts[i] + len(part)
	}
	total := starts[len(kept)]
	if total < g.wanted { // the sample misled, as it seldom does
		return g
	}
	parallel.Run(len(kept), func(worker int) { copy(g.keys[starts[worker]:], kept[worker]) })
	return g.slice(0, total)
}
