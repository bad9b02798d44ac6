// Package cpuselect is the CPU back end of radix.Select. One read counts the keys in
// equal cells of the range in which a sample puts the ranks. A second copies those in
// the cells that hold a rank, and package cpuradix sorts only them.
package cpuselect

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sort"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

const (
	grain    = 1 << 14 // the fewest keys that repay a goroutine
	batch    = 256     // keys that are sifted at a time
	cellBits = 11
	cells    = 1 << cellBits

	// The range reaches this many samples past the ranks: four standard deviations at the median.
	samples, margin = 1024, 64

	sortedBelow = 8 * samples // fewer keys are simply sorted
)

// Run writes the keys that a sort would leave at the positions in the Index. With
// offsets, only the keys before the second count.
func Run(ctx context.Context, a *call.Args) error {
	switch a.Order.Bytes {
	case 1:
		return run[uint8](ctx, a)
	case 2:
		return run[uint16](ctx, a)
	case 4:
		return run[uint32](ctx, a)
	default:
		return run[uint64](ctx, a)
	}
}

func run[W keybits.Word](ctx context.Context, a *call.Args) error {
	keys, positions, result := call.Elements[W](a.Keys.Array), call.Elements[int](a.Index.Array), call.Elements[W](a.Result.Array)
	if offsets := segments.Of(a); offsets != nil {
		keys = keys[:offsets.At(1)]
		if err := call.CheckRanks(positions, len(keys)); err != nil {
			return err
		}
	}
	if len(keys) < sortedBelow {
		sorted, memory := scratch.Get[W](len(keys))
		defer memory.Release()
		copy(sorted, keys)
		return pick(ctx, result, sorted, a.Order, func(i int) int { return positions[i] })
	}

	team := parallel.NewTeam(parallel.Workers(len(keys), grain))
	defer team.Close()
	g := sampleGrid(keys, keybits.NewRanker[W](a.Order), slices.Min(positions), slices.Max(positions))
	counts := make([][cells]int, team.Size())
	eachGrain(ctx, team, keys, func(part int, some []W) { g.count(&counts[part], some) })
	if err := ctx.Err(); err != nil {
		return err
	}
	var before [cells + 1]int // how many keys lie in the cells before each
	for cell := range cells {
		before[cell+1] = before[cell]
		for part := range counts {
			before[cell+1] += counts[part][cell]
		}
	}
	cellAt := func(position int) int { return sort.SearchInts(before[1:], position+1) }

	var wanted [cells]bool
	first, last := cells, 0
	for i, position := range positions {
		if cell := cellAt(position); g.exact(cell) {
			result[i] = g.ranker.Key(g.lo + W(cell))
		} else {
			wanted[cell], first, last = true, min(first, cell), max(last, cell)
		}
	}
	var skipped [cells]int             // how many keys before each cell are no candidates
	ends := make([]int, len(counts)+1) // of each part's candidates, after a 0
	for cell, kept := 0, 0; cell < cells; cell++ {
		if skipped[cell] = before[cell] - kept; wanted[cell] {
			kept += before[cell+1] - before[cell]
			for part, sum := 0, 0; part < len(counts); part++ {
				sum += counts[part][cell]
				ends[part+1] += sum
			}
		}
	}
	candidates, memory := scratch.Get[W](ends[len(counts)])
	defer memory.Release()
	if len(candidates) > 0 {
		lo, hi := g.span(first, last)
		eachGrain(ctx, team, keys, func(part int, some []W) { ends[part] += g.collect(candidates[ends[part]:], some, &wanted, lo, hi) })
	}
	return pick(ctx, result, candidates, a.Order, func(i int) int {
		if cell := cellAt(positions[i]); wanted[cell] {
			return positions[i] - skipped[cell]
		}
		return -1
	})
}

// pick sorts the candidates, and sets result[i] to the one at place(i), unless that is negative.
func pick[W keybits.Word](ctx context.Context, result, candidates []W, order keybits.Order, place func(i int) int) error {
	if len(candidates) == 0 {
		return nil
	}
	if err := cpuradix.Sort(ctx, cpuradix.Keys{Data: unsafe.Pointer(&candidates[0]), N: len(candidates), Order: order}, nil); err != nil {
		return err
	}
	for i := range result {
		if at := place(i); at >= 0 {
			result[i] = candidates[at]
		}
	}
	return ctx.Err()
}

// eachGrain cuts the keys into a part for each worker, and visits a few at a time until ctx is done.
func eachGrain[W keybits.Word](ctx context.Context, team *parallel.Team, keys []W, visit func(part int, some []W)) {
	team.Ranges(len(keys), func(part, lo, hi int) {
		for ; lo < hi && ctx.Err() == nil; lo += grain {
			visit(part, keys[lo:min(lo+grain, hi)])
		}
	})
}

// A grid cuts the ranks from lo to hi into cells of 1 << shift. Its end cells also take
// the ranks beyond them.
type grid[W keybits.Word] struct {
	ranker keybits.Ranker[W]
	lo, hi W
	shift  uint8
}

// sampleGrid returns a grid that probably holds the keys at the positions from first to last.
func sampleGrid[W keybits.Word](keys []W, ranker keybits.Ranker[W], first, last int) grid[W] {
	var sample [samples]W
	for i := range sample {
		sample[i] = ranker.Rank(keys[rand.IntN(len(keys))])
	}
	slices.Sort(sample[:])
	at := func(position int) int { return int(float64(position) / float64(len(keys)) * samples) }
	lo, hi := sample[max(at(first)-margin, 0)], sample[min(at(last)+margin, samples-1)]
	lo, hi = lo-min(lo, 1), hi+min(^hi, 1) // which leaves few distinct keys a cell each
	return grid[W]{ranker, lo, hi, uint8(max(bits.Len64(uint64(hi-lo))-cellBits, 0))}
}

// exact reports whether a cell holds only one rank.
func (g *grid[W]) exact(cell int) bool {
	return g.shift == 0 && (cell > 0 || g.lo == 0) && (cell < int(g.hi-g.lo) || g.hi == ^W(0))
}

func (g *grid[W]) cellOf(rank W) int { return int((min(max(rank, g.lo), g.hi) - g.lo) >> g.shift) }

// span returns the ranks of the cells from first to last.
func (g *grid[W]) span(first, last int) (lo, hi W) {
	lo, hi = g.lo+W(first)<<g.shift, g.lo+W(last+1)<<g.shift-1
	if first == 0 {
		lo = 0
	}
	if last == g.cellOf(g.hi) {
		hi = ^W(0)
	}
	return lo, hi
}

func (g *grid[W]) count(counts *[cells]int, keys []W) {
	var inside [batch]W
	for some := range slices.Chunk(keys, batch) {
		n, below := sift(&inside, some, g.ranker, g.lo, g.hi-g.lo)
		counts[0] += below
		counts[g.cellOf(g.hi)] += len(some) - n - below
		for _, rank := range inside[:n] {
			counts[(rank-g.lo)>>g.shift]++
		}
	}
}

// collect copies the keys in the wanted cells, whose ranks lie from lo to hi, and counts them.
func (g *grid[W]) collect(to, keys []W, wanted *[cells]bool, lo, hi W) (collected int) {
	var inside [batch]W
	for some := range slices.Chunk(keys, batch) {
		n, _ := sift(&inside, some, g.ranker, lo, hi-lo)
		for _, rank := range inside[:n] {
			if wanted[g.cellOf(rank)] {
				to[collected] = g.ranker.Key(rank)
				collected++
			}
		}
	}
	return collected
}

// sift lists the ranks from lo to lo+width, and counts those below. It takes no branch
// that the keys decide, since half of them may lie on each side.
//
//go:noinline
func sift[W keybits.Word](inside *[batch]W, keys []W, ranker keybits.Ranker[W], lo, width W) (n, below int) {
	_ = inside[0] // the one check for nil
	for _, key := range keys {
		rank := ranker.Rank(key)
		inside[uint(n)%batch] = rank
		if rank < lo {
			below++
		}
		if rank-lo <= width {
			n++
		}
	}
	return n, below
}
