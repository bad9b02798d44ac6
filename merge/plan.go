package merge

import (
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/kernels"
)

// Fixed by the kernels' format, in ptx/merge/pass.cuh.
const (
	maxWays    = 4
	maxRuns    = len(kernels.MergePass{}.Keys)
	splitBytes = 8 * maxWays
)

const (
	scratchAlign = 256

	// Up to this many tiles, a pass is faster if its blocks search for their own
	// splits than with one more launch. Measured on an H200.
	selfSearchTiles = 256

	// What tests use instead of that, and of the kernels' tiles.
	smallSelfSearchTiles = 8
	smallTile            = 64
)

// A plan says how the GPU carries out a request.
type plan struct {
	kernels         *kernels.Merge
	sortShift       int // log2 of the elements that a block sorts
	mergeShift      int // and of those that it merges
	selfSearchTiles int
	levels          int // of two-way merges; a four-way pass does two
	passes          int // of merging

	// Scratch holds the splits, and then a spare copy of each column.
	spares       []int
	scratchBytes int
}

func newPlan(e *engine.Engine, r *request) (plan, error) {
	k, err := r.order.load(e, r.keys().dst.ElemSize())
	if err != nil {
		return plan{}, err
	}
	p := plan{kernels: k, selfSearchTiles: selfSearchTiles}

	sortTile, mergeTile := (*engine.Kernels)(k).Constant("sort_tile"), k.MergeTile()
	if r.movesValues() {
		sortTile, mergeTile = (*engine.Kernels)(k).Constant("sort_tile_with_values"), k.MergeTileWithValues()
	}
	if e.Config().SmallMergeTiles {
		sortTile, mergeTile, p.selfSearchTiles = min(sortTile, 2*smallTile), min(mergeTile, smallTile), smallSelfSearchTiles
	}
	p.sortShift, p.mergeShift = log2(sortTile), log2(mergeTile)

	needSpares := false
	if r.sorting {
		p.levels = log2(tiles(r.op.N, p.sortShift))
		p.passes = (p.levels + 1) / 2
		if r.movesValues() {
			p.passes |= 1 // values cannot be sorted in place, so the first launch must write the spares
		}
		needSpares = p.passes > 0
	} else {
		p.levels = max(log2(len(r.filledRuns())), 1)
		p.passes = (p.levels + 1) / 2
		needSpares = p.passes > 1
	}

	// In a launch, each group of runs may end in a partial tile.
	if most := tiles(r.op.N, p.mergeShift) + min(len(r.keys().runs), maxRuns)/2; most > p.selfSearchTiles {
		p.reserve(most * splitBytes)
	}
	if needSpares {
		for _, c := range r.columns {
			p.spares = append(p.spares, p.reserve(r.op.N*c.dst.ElemSize()))
		}
	}
	return p, nil
}

// reserve returns the offset of more scratch.
func (p *plan) reserve(bytes int) int {
	offset := (p.scratchBytes + scratchAlign - 1) &^ (scratchAlign - 1)
	p.scratchBytes = offset + bytes
	return offset
}

// ways returns how many runs the given pass merges into one.
func (p *plan) ways(pass int) int {
	if p.levels-2*pass >= 2 {
		return maxWays
	}
	return 2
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

// A span is a run of n elements: one of the caller's, or else in a pass's output.
type span struct{ input, n int }

// filledRuns returns a merge's inputs, bar the empty ones.
func (r *request) filledRuns() []span {
	spans := make([]span, 0, len(r.keys().runs))
	for i, run := range r.keys().runs {
		if run.Len() > 0 {
			spans = append(spans, span{i, run.Len()})
		}
	}
	return spans
}

// log2 rounds up.
func log2(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

func tiles(n, shift int) int { return (n + 1<<shift - 1) >> shift }
