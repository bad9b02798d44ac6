// Package gpumerge is the scheduler of merges and of the merge sort. This file makes
// the plan, and launch.go enqueues it. docs/algorithms.md describes the passes.
package gpumerge

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// Threshold returns the fewest host elements that an automatic engine sends to the GPU:
// about where an H100 overtakes its 16-core host, for elements of 4 to 16 bytes.
func Threshold(a *call.Args) int {
	// The CPU merges two runs by copying each element once, and the trip to the GPU
	// copies it twice. So wider elements than this do not repay it.
	const widestPair = 16
	switch runs := len(a.Keys.Runs); {
	case a.InPlace():
		return 300
	case runs > 2 || len(a.Values) > 0:
		return 5_000
	case runs == 2 && a.Keys.Size <= widestPair:
		return 11_000
	}
	return math.MaxInt
}

// Saving returns what the GPU saves on an element, in nanoseconds of one of that host's
// cores. The trip there costs about one round of merging.
func Saving(a *call.Args) float64 {
	const perRound, perComparingRound = 4, 7
	if a.InPlace() {
		return perComparingRound * float64(log2(a.Keys.Len))
	}
	return perRound * float64(log2(len(a.Keys.Runs))-1)
}

// Fixed by the kernels' format, in ptx/merge/pass.cuh.
const (
	maxWays    = 4
	maxRuns    = len(kernels.MergePass{}.Keys)
	splitBytes = 8 * maxWays
)

// Measured on an H200, with the merge and mergesort cases of tools/bench.
const (
	// Up to this many tiles, a four-way pass is faster if its blocks search for their
	// own splits than with one more launch.
	selfSearchTiles = 256
	// Likewise a two-way pass, while one wave of blocks can take it in this many tiles each.
	maxBlockTiles = 4
)

// What tests use instead of those, and of the kernels' tiles.
const (
	smallSelfSearchTiles = 8
	smallWave            = 5
	smallTile            = 64
)

// A Plan is a [gpu.Plan]. Every pass merges runs four by four,
// but for a last one that has only one or two.
type Plan struct {
	gpu.Layout
	kernels         *kernels.Merge
	n               int // the elements of all runs
	sortShift       int // log2 of the elements that a block sorts
	mergeShift      int // and of those that it merges at a time
	selfSearchTiles int
	splitPair       bool // a two-way pass has a launch for its splits
	blockTiles      int  // of a two-way pass
	levels          int  // log2 of the number of runs
	passes          int  // of merging

	splits gpu.Part
	spares gpu.Part // a copy of each column, one after another
	merged gpu.Part // likewise: the whole merge, if a limit wants only its start
}

// NewPlan loads the kernels that a merge or a merge sort needs, and plans it.
func NewPlan(e *engine.Engine, a *call.Args) (Plan, error) {
	k, err := load(e, a)
	if err != nil {
		return Plan{}, err
	}
	device, err := e.Device()
	if err != nil {
		return Plan{}, err
	}
	p, wave := Plan{kernels: k, n: a.Keys.SourceLen(), selfSearchTiles: selfSearchTiles}, device.Multiprocessors*k.ResidentBlocks()
	small := e.Config().SmallMergeTiles
	if small {
		p.selfSearchTiles, wave = smallSelfSearchTiles, smallWave
	}
	tileShift := func(plain, withValues string) int {
		if len(a.Values) > 0 {
			plain = withValues
		}
		tile := (*engine.Kernels)(k).Constant(plain)
		if small {
			tile = min(tile, smallTile)
		}
		return log2(tile)
	}
	p.mergeShift = tileShift("merge_tile", "merge_tile_with_values")
	all := tiles(p.n, p.mergeShift)
	if p.blockTiles = gpu.DivideUp(all, wave); p.blockTiles > maxBlockTiles {
		p.blockTiles, p.splitPair = 1, true
	}

	var needSpares bool
	if a.InPlace() {
		p.sortShift = tileShift("sort_tile", "sort_tile_with_values")
		p.levels = log2(tiles(p.n, p.sortShift))
		p.passes = gpu.DivideUp(p.levels, 2)
		if len(a.Values) > 0 {
			p.passes |= 1 // values cannot be sorted in place, so the tiles must be sorted into the spares
		}
		needSpares = p.passes > 0
	} else {
		p.levels = log2(len(filledRuns(make([]span, 0, usualRuns), a)))
		p.passes = max(gpu.DivideUp(p.levels, 2), 1)
		needSpares = p.passes > 1
	}

	// Each group of a launch may end in a partial tile.
	if most := all + min(len(a.Keys.Runs), maxRuns)/maxWays; p.splitPair || p.fourWay(0) && most > p.selfSearchTiles {
		p.splits = p.Add(most * splitBytes)
	}
	if needSpares {
		p.spares = p.Add(p.spareOffset(a, 1+len(a.Values)))
	}
	if p.n > a.Keys.Len {
		p.merged = p.Add(p.spareOffset(a, 1+len(a.Values)))
	}
	return p, nil
}

func (p *Plan) fourWay(pass int) bool { return p.levels-2*pass >= 2 }

// spareOffset returns where among the spares the copy of column c is.
func (p *Plan) spareOffset(a *call.Args, c int) (offset int) {
	for earlier := range c {
		offset += gpu.Aligned(p.n * a.Column(earlier).Size)
	}
	return offset
}

// usualRuns is how many runs a merge can have without allocating.
const usualRuns = 4

// A span is a run of n elements, from begin in the concatenation of all runs.
type span struct {
	input    int // which of the caller's it is, or call.Own
	begin, n int
}

// filledRuns appends a merge's inputs to spans, bar the empty ones.
func filledRuns(spans []span, a *call.Args) []span {
	spans, begin := slices.Grow(spans, len(a.Keys.Runs)), 0
	for i, run := range a.Keys.Runs {
		if run.Len > 0 {
			spans = append(spans, span{i, begin, run.Len})
		}
		begin += run.Len
	}
	return spans
}

// log2 rounds up.
func log2(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

func tiles(n, shift int) int { return gpu.DivideUp(n, 1<<shift) }
