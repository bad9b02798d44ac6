package gpusorted

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// SearchThreshold is [MergeThreshold] for a search. Few needles do not repay uploading the keys.
func SearchThreshold(a *call.Args) int {
	const keysPerNeedle = 32
	if a.Other.Len < a.Keys.Len/keysPerNeedle {
		return Never(a)
	}
	return 20_000
}

// SearchSaving is likewise [MergeSaving].
func SearchSaving(a *call.Args) float64 { return 10 * float64(a.Other.Len) / float64(a.Size()) }

// These were measured on an H200.
const (
	// Fewer needles than this go straight to the keys, in one launch.
	tiledFrom, smallTiledFrom = 1 << 19, 1 << 9 // the latter for tests
	// A tile has as many needles as, evenly spread, fill this share of it with their keys.
	tileFill = 0.85

	treeBytes     = 8 << 20 // the most in the tree's lowest level, which must stay in the L2 cache
	leastLeaf     = 16      // keys
	leavesPerSeek = 2       // a leaf of the tree costs half as much to build as it saves a needle
	searchWaves   = 32      // blocks for each multiprocessor, of the kernels that loop
)

// A search is the part of a plan that finds the bounds of needles.
type search struct {
	shape  kernels.SortedSearch // without addresses
	tiles  int
	sorted bool // whether it tries the tiles in shared memory first

	splits, scattered, tree gpu.Part
}

// addSearch plans it. Its scratch never shrinks as keys or needles are added, so that
// what was measured for whole arrays serves any lengths.
func (p *plan) addSearch(e *engine.Engine, keys, needles, keySize int) (s search) {
	threads, tile, ways := p.kernels.SearchTilesThreads(), p.kernels.SearchTile(), p.kernels.TreeWays()
	from := tiledFrom
	if e.Config().Limits.SmallTopK {
		from = smallTiledFrom
	}
	tileNeedles, leaves := threads, 1
	if needles >= from {
		even := int(tileFill * float64(tile) * float64(needles) / float64(needles+keys))
		s.sorted, tileNeedles = even >= threads/2, max(even-even%p.kernels.WarpNeedles(), threads)
		mostTiles := gpu.DivideUp(needles, threads)
		s.splits, s.scattered = p.Add((mostTiles+1)*wordBytes), p.Add((mostTiles+1)*wordBytes/2)

		ordinalBytes := max(keySize, 4)
		for leaves*ways <= min(treeBytes/ordinalBytes, keys/leastLeaf, needles*leavesPerSeek) {
			leaves *= ways
		}
		s.tree = p.Add(leaves * ways / (ways - 1) * ordinalBytes)
	}
	s.tiles = gpu.DivideUp(needles, tileNeedles)
	s.shape.TileNeedles, s.shape.Tree.Leaves = uint32(tileNeedles), uint32(leaves)
	s.shape.TreeFrom = uint32(gpu.DivideUp(leaves, leavesPerSeek*tileNeedles))
	return s
}

// enqueue writes the needles' bounds among the keys.
func (s *search) enqueue(l *launch, p *plan, scratch driver.DevicePtr, keys, needles kernels.SortedInput, upper bool, bounds kernels.SortedIntegers) {
	k, args, most := p.kernels, s.shape, searchWaves*p.processors
	args.Keys, args.Needles, args.Order, args.Upper, args.Bounds = keys, needles, l.order(), upper, bounds
	args.Tree.Nodes = s.tree.In(scratch)
	if s.sorted {
		var splitBlocks int
		args.TeamBits, splitBlocks = teamsFor(s.tiles+1, k.SplitNeedlesThreads())
		args.Splits, args.Scattered = s.splits.In(scratch), s.scattered.In(scratch)
		run(l, k.SplitNeedles, splitBlocks, args)
		run(l, k.SearchTiles, s.tiles, args)
	}
	if leaves := int(args.Tree.Leaves); leaves > 1 {
		run(l, k.BuildTree, min(gpu.DivideUp(leaves, k.BuildTreeThreads()), most), args)
	}
	run(l, k.SearchScattered, min(s.tiles, most), args)
}

// A SearchPlan is the [gpu.Plan] of lower or upper bounds.
type SearchPlan struct {
	plan
	search search
}

// NewSearchPlan loads the kernels, and makes the plan.
func NewSearchPlan(e *engine.Engine, a *call.Args) (p SearchPlan, err error) {
	if p.plan, err = newPlan(e, a); err == nil {
		p.search = p.addSearch(e, a.Keys.Len, a.Other.Len, a.Keys.Size)
	}
	return p, err
}

// Launch enqueues the call.
func (p *SearchPlan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	l := &launch{Args: a, stream: stream}
	p.search.enqueue(l, &p.plan, scratch, l.first(), l.second(), a.Upper, integers(&a.Index))
	return l.err
}
