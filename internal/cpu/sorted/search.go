package cpusorted

import (
	"context"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Search writes the bound of each needle among the keys to the Index.
func Search(ctx context.Context, a *call.Args) error {
	return instanceFor(a.Order).search(ctx, a)
}

// search takes the needles in batches. It first finds the keys among which a batch lies,
// which are few if the needles are in order.
func (o order[W, F]) search(ctx context.Context, a *call.Args) error {
	const grain, batch = 1 << 9, 128
	keys, needles := call.Elements[W](a.Keys.Array), call.Elements[W](a.Other.Array)
	s, step := share(len(needles), grain), W(bit(a.Upper)) // an upper bound is the lower bound of the next rank
	defer s.Close()
	return s.each(ctx, func(part int) {
		var targetRoom [batch]W
		var boundRoom [batch]int
		for begin, end := parallel.Part(len(needles), s.parts, part); begin < end; begin += batch {
			n := min(batch, end-begin)
			targets, bounds := targetRoom[:n], boundRoom[:n]
			for i, needle := range needles[begin : begin+n] {
				targets[i] = o.rank(needle) + step
			}
			var span [2]int
			least := slices.Min(targets)
			countBelow(span[:], keys, []W{least, slices.Max(targets)}, o)
			countBelow(bounds, keys[span[0]:max(span[0], span[1])], targets, o)
			if a.Upper && least == 0 { // the greatest rank has wrapped round
				for i, target := range targets {
					bounds[i] += len(keys) * bit(target == 0)
				}
			}
			store(&a.Index, begin, span[0], bounds)
		}
	})
}

// countBelow counts the keys that rank below each target. The binary searches take their
// steps together and without branches, so that their cache misses overlap.
func countBelow[W keybits.Word, F floatness](counts []int, keys, targets []W, o order[W, F]) {
	clear(counts)
	targets = targets[:len(counts)]
	for span := len(keys); span > 0; span /= 2 {
		probes, advance := keys[span/2:], span-span/2
		for i, count := range counts {
			counts[i] = count + advance&-bit(o.rank(probes[count]) < targets[i])
		}
	}
}
