// Package gputopk is the scheduler of top-k. This file makes the plan, and launch.go
// enqueues it. docs/topk.md describes the methods.
package gputopk

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	gpuradix "github.com/ptxsort/ptxsort/internal/gpu/radix"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Threshold returns the fewest host keys that an automatic engine sends to the GPU. If
// only a few are wanted, the CPU's work is little more than a read, which is no slower
// than an upload. The figures suit an H100 and its host.
func Threshold(a *call.Args) int {
	const few, readPerCore = 500, 130_000
	switch {
	case a.MostResults() >= few:
		return 5_000
	case a.Keys.Len < readPerCore:
		return readPerCore
	}
	return readPerCore * runtime.GOMAXPROCS(0)
}

// Saving is [gpuradix.Saving] for the share of the keys that the CPU would sort. It reads
// the rest about as fast as it could upload them.
func Saving(a *call.Args) float64 {
	return gpuradix.Saving(a) * min(2*float64(a.MostResults())/float64(a.Keys.Len), 1)
}

// A method is how the GPU puts the winners in order.
// ptx/topk/selection.cuh describes the kernels.
type method int

const (
	noWinners      method = iota // there are only the result's offsets to write
	finishSegments               // a block sorts each segment's candidates
	rankCandidates               // blocks share out those of a whole input
	sortCandidates               // or, if many, go through the radix sort
	sortAllKeys                  // an argsort costs no more than finding candidates
)

// methodLimits are where one method gives way to another.
type methodLimits struct {
	ranked      int // the most candidates, as expected, that blocks rank
	bucket      int // the most of them that a block takes at a time
	sifted      int // the fewest keys whose argsort is slower than two sorts of candidates
	longSegment int // one block reads a shorter one sooner than two more kernels do
}

var (
	usualLimits = methodLimits{ranked: 50_000, bucket: 1024, sifted: 1 << 22, longSegment: 1 << 17} // on an H100
	smallLimits = methodLimits{ranked: 1000, bucket: 32, sifted: 0, longSegment: 1 << 15}           // for tests
)

// thresholdMargin, in standard deviations, has under one threshold in a million
// fail, which costs a second read by a single block.
const thresholdMargin = 5

// candidatePositionBytes is the size of a candidate's position, however few the keys.
const candidatePositionBytes = 8

// A Plan is a [gpu.Plan].
type Plan struct {
	gpu.Layout
	kernels  *kernels.Topk
	args     kernels.TopkSelection // without addresses
	method   method
	resident int // how many blocks run at once
	chunks   int // none if no segment is long

	firstChunks  int // those in which a long segment may begin
	ordinalBytes int // of a candidate

	argsort, byPosition, byOrdinal gpuradix.Plan // each has keys only if the method needs it

	blockResults, refused                gpu.Part // for placing the results of segments
	minima, tallies, ordinals, positions gpu.Part // for finding candidates
	sorted, sortScratch                  gpu.Part // the argsort's index, and what the sorts share
}

// NewPlan loads the kernels that a top-k needs, and plans it.
func NewPlan(e *engine.Engine, a *call.Args) (p Plan, err error) {
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	p.ordinalBytes = max(a.Order.Bytes, 4)
	if p.kernels, err = kernels.LoadTopk(e, 8*p.ordinalBytes); err != nil {
		return p, err
	}
	limits := &e.Config().Limits
	p.resident = device.Multiprocessors * p.kernels.ResidentBlocks()
	p.args = kernels.TopkSelection{
		Count:    uint64(a.Keys.Len),
		K:        uint64(a.K),
		Segments: uint64(a.Segments()),
		Order:    kernels.TopkOrder(gpu.OrderOf(a.Order)),
		Seed:     cmp.Or(limits.Seed, rand.Uint32()),
	}
	if !limits.Reckless {
		p.args.Margin = thresholdMargin
	}
	if a.Offsets.Given() {
		p.planOffsets(a.Offsets.Len)
	}
	bounds := &usualLimits
	if limits.SmallTopK {
		bounds = &smallLimits
	}
	switch p.method = methodFor(a, bounds, p.kernels.BlockRoom()); p.method {
	case noWinners:
	case finishSegments:
		p.planLongSegments(a.Keys.Len, a.K, bounds.longSegment)
	case rankCandidates:
		p.planWhole(a.Keys.Len, a.K)
		p.args.BucketRoom = uint32(bounds.bucket)
	case sortCandidates:
		p.planWhole(a.Keys.Len, a.K)
		err = p.planCandidateSorts(e)
	case sortAllKeys:
		err = p.planArgsort(e, a)
	}
	if p.args.ChunkRoom > 0 {
		const tallyBytes = 4
		p.minima, p.tallies = p.Add(p.firstChunks*p.kernels.MinimaBytes()), p.Add(p.firstChunks*tallyBytes)
		p.ordinals, p.positions = p.Add(p.room()*p.ordinalBytes), p.Add(p.room()*candidatePositionBytes)
	}
	p.sortScratch = p.Add(max(p.argsort.ScratchBytes(), p.byPosition.ScratchBytes(), p.byOrdinal.ScratchBytes()))
	return p, err
}

func methodFor(a *call.Args, limits *methodLimits, blockRoom int) method {
	const (
		mostCandidates = 1 << 30 // their tally has 32 bits
		meanSegment    = 2048    // shorter ones are sorted whole
		keysPerWinner  = 6       // and so are those of which k is a larger share
		keysPerSorted  = 8       // with more candidates, their two sorts cost more than an argsort
	)
	n, k := a.Keys.Len, a.K
	expected := 2*k + int(math.Sqrt(float64(n))/2) // candidates
	switch segmented := a.Offsets.Given(); {
	case a.MostResults() == 0:
		return noWinners
	case segmented && k <= blockRoom/2 && n/a.Segments() >= max(meanSegment, keysPerWinner*k):
		return finishSegments
	case segmented || k > n/2:
		return sortAllKeys
	case expected <= limits.ranked:
		return rankCandidates
	case n >= limits.sifted && candidateRoom(n, k) <= min(n/keysPerSorted, mostCandidates):
		return sortCandidates
	}
	return sortAllKeys
}

// candidateRoom is enough for the candidates of n keys, at thresholdMargin.
func candidateRoom(n, k int) int { return 3*k + 4*int(math.Sqrt(float64(n))) }

// planOffsets shares the offsets among no more blocks than one has threads.
func (p *Plan) planOffsets(offsets int) {
	const leastPerThread, countBytes = 4, 8
	threads := p.kernels.PlaceThreads()
	p.args.BlockOffsets = uint64(max(gpu.DivideUp(offsets, threads), leastPerThread*threads))
	p.blockResults, p.refused = p.Add(threads*countBytes), p.Add(1)
}

// planWhole cuts the keys into a chunk for each resident block, or into more if
// those could not hold their candidates.
func (p *Plan) planWhole(n, k int) {
	room := max(candidateRoom(n, k), p.kernels.Unsampled())
	p.cutChunks(gpu.DivideUp(n, max(p.resident, room/p.kernels.BlockRoom())))
	p.firstChunks, p.args.ChunkRoom = 1, uint32(gpu.DivideUp(room, p.chunks))
}

// planLongSegments has a long segment span at least two chunks, whose room is then
// enough. Chunks are long enough for all that room to be a small part of the keys.
func (p *Plan) planLongSegments(n, k, leastLong int) {
	const keysPerWinner = 24 // of a chunk
	longFrom := 2 * p.cutChunks(max(gpu.DivideUp(n, p.resident), leastLong/2, keysPerWinner*k))
	if p.args.LongFrom = uint64(longFrom); n < longFrom {
		p.chunks = 0
	}
	p.firstChunks, p.args.ChunkRoom = p.chunks, uint32(gpu.DivideUp(candidateRoom(longFrom, k), 2))
}

// cutChunks rounds a chunk's length up to whole tiles, and returns that.
func (p *Plan) cutChunks(length int) int {
	tile := p.kernels.Tile()
	tiles := gpu.DivideUp(length, tile)
	p.args.ChunkTiles, p.chunks = uint32(tiles), gpu.DivideUp(int(p.args.Count), tiles*tile)
	return tiles * tile
}

// room is how many candidates all chunks have room for.
func (p *Plan) room() int { return p.chunks * int(p.args.ChunkRoom) }

// planCandidateSorts sorts by position first, because the filter keeps no order.
func (p *Plan) planCandidateSorts(e *engine.Engine) (err error) {
	by := func(keyBytes, valueBytes int) gpuradix.Sort {
		return gpuradix.Sort{N: p.room(), Order: keybits.Order{Bytes: keyBytes, Hi: 8 * keyBytes}, ValueBytes: valueBytes}
	}
	if p.byPosition, err = by(candidatePositionBytes, p.ordinalBytes).Plan(e); err == nil {
		p.byOrdinal, err = by(p.ordinalBytes, candidatePositionBytes).Plan(e)
	}
	return err
}

func (p *Plan) planArgsort(e *engine.Engine, a *call.Args) (err error) {
	if a.Order.Empty() {
		return nil // the keys are in order as they stand
	}
	n := a.Keys.Len
	s := gpuradix.Sort{N: n, Order: a.Order, IndexBytes: gpuradix.PositionBytes(n), Segmented: a.Offsets.Given(), Segments: a.Segments()}
	p.sorted = p.Add(n * s.IndexBytes)
	p.argsort, err = s.Plan(e)
	return err
}
