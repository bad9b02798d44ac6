package merge

import (
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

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

// A plan says how the GPU carries out a request. Every pass merges runs four by four,
// but for a last one that has only one or two.
type plan struct {
	kernels         *kernels.Merge
	sortShift       int // log2 of the elements that a block sorts
	mergeShift      int // and of those that it merges at a time
	selfSearchTiles int
	splitPair       bool // a two-way pass has a launch for its splits
	blockTiles      int  // of a two-way pass
	levels          int  // log2 of the number of runs
	passes          int  // of merging

	// Scratch holds the splits, and then a spare copy of each column.
	spares       int // the offset of the first
	scratchBytes int
}

func newPlan(e *engine.Engine, r *request) (plan, error) {
	k, err := r.order.load(e, r.keys().dst.ElemSize())
	if err != nil {
		return plan{}, err
	}
	device, err := e.Device()
	if err != nil {
		return plan{}, err
	}
	p, wave := plan{kernels: k, selfSearchTiles: selfSearchTiles}, device.Multiprocessors*k.ResidentBlocks()
	small := e.Config().SmallMergeTiles
	if small {
		p.selfSearchTiles, wave = smallSelfSearchTiles, smallWave
	}
	tileShift := func(plain, withValues string) int {
		if r.movesValues() {
			plain = withValues
		}
		tile := (*engine.Kernels)(k).Constant(plain)
		if small {
			tile = min(tile, smallTile)
		}
		return log2(tile)
	}
	p.mergeShift = tileShift("merge_tile", "merge_tile_with_values")
	all := tiles(r.op.N, p.mergeShift)
	if p.blockTiles = divideUp(all, wave); p.blockTiles > maxBlockTiles {
		p.blockTiles, p.splitPair = 1, true
	}

	var needSpares bool
	if r.sorting {
		p.sortShift = tileShift("sort_tile", "sort_tile_with_values")
		p.levels = log2(tiles(r.op.N, p.sortShift))
		p.passes = divideUp(p.levels, 2)
		if r.movesValues() {
			p.passes |= 1 // values cannot be sorted in place, so the tiles must be sorted into the spares
		}
		needSpares = p.passes > 0
	} else {
		p.levels = log2(len(r.filledRuns(make([]span, 0, usualRuns))))
		p.passes = max(divideUp(p.levels, 2), 1)
		needSpares = p.passes > 1
	}

	// Each group of a launch may end in a partial tile.
	if most := all + min(len(r.keys().runs), maxRuns)/maxWays; p.splitPair || p.fourWay(0) && most > p.selfSearchTiles {
		p.spares = engine.Aligned(most * splitBytes)
	}
	if p.scratchBytes = p.spares; needSpares {
		p.scratchBytes = p.spare(r, len(r.columns))
	}
	return p, nil
}

func (p *plan) fourWay(pass int) bool { return p.levels-2*pass >= 2 }

// spare returns the offset in scratch of the copy of column c.
func (p *plan) spare(r *request, c int) int {
	offset := p.spares
	for _, earlier := range r.columns[:c] {
		offset += engine.Aligned(r.op.N * earlier.dst.ElemSize())
	}
	return offset
}

// movesValues reports whether any value has bytes to move.
func (r *request) movesValues() bool {
	for _, c := range r.columns[1:] {
		if c.dst.ElemSize() > 0 {
			return true
		}
	}
	return false
}

// A span is a run of n elements, from begin in the concatenation of all runs.
type span struct {
	input    int // which of the caller's it is, if any
	begin, n int
}

// filledRuns appends a merge's inputs to spans, bar the empty ones.
func (r *request) filledRuns(spans []span) []span {
	begin := 0
	for i, run := range r.keys().runs {
		if run.Len() > 0 {
			spans = append(spans, span{i, begin, run.Len()})
		}
		begin += run.Len()
	}
	return spans
}

// log2 rounds up.
func log2(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

func divideUp(a, b int) int { return (a + b - 1) / b }

func tiles(n, shift int) int { return divideUp(n, 1<<shift) }
