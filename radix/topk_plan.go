package radix

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// A selectionMethod is how the GPU puts the winners in order.
// ptx/topk/selection.cuh describes the kernels.
type selectionMethod int

const (
	noWinners      selectionMethod = iota // there are only the result's offsets to write
	finishSegments                        // a block sorts each segment's candidates
	rankCandidates                        // blocks share out those of a whole input
	sortCandidates                        // or, if many, go through the radix sort
	sortAllKeys                           // an argsort costs no more than finding candidates
)

// selectionLimits are where one method gives way to another.
type selectionLimits struct {
	ranked      int // the most candidates, as expected, that blocks rank
	bucket      int // the most of them that a block takes at a time
	sifted      int // the fewest keys whose argsort is slower than two sorts of candidates
	longSegment int // one block reads a shorter one sooner than two more kernels do
}

var (
	usualLimits = selectionLimits{ranked: 50_000, bucket: 1024, sifted: 1 << 22, longSegment: 1 << 17} // on an H100
	smallLimits = selectionLimits{ranked: 1000, bucket: 32, sifted: 0, longSegment: 1 << 15}           // for tests
)

// thresholdMargin, in standard deviations, has under one threshold in a million
// fail, which costs a second read by a single block.
const thresholdMargin = 5

// A selectionPlan is a selection whose arrays and scratch are all on the GPU.
type selectionPlan struct {
	kernels  *kernels.Topk
	args     kernels.TopkSelection
	method   selectionMethod
	resident int // how many blocks run at once
	slots    int // none if no segment is long
	results  int // at most

	ordinalBytes int // of a candidate

	sorts       []plan // to run in turn
	segmented   *segmentedPlan
	sortScratch driver.DevicePtr
}

// plan loads the kernels that s needs, and takes its scratch from a.
func (s *selection) plan(e *engine.Engine, addr func(operand int) driver.DevicePtr, a *arena) (p selectionPlan, err error) {
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	p.ordinalBytes = max(s.order.Bytes, 4)
	if p.kernels, err = kernels.LoadTopk(e, 8*p.ordinalBytes); err != nil {
		return p, err
	}
	limits := e.Config().Limits
	p.resident, p.results = device.Multiprocessors*p.kernels.ResidentBlocks(), s.mostResults()
	p.args = kernels.TopkSelection{
		Keys:     integersOf(deviceArray{addr(selectionKeys), s.order.Bytes}),
		Top:      integersOf(deviceArray{addr(selectionTop), s.order.Bytes}),
		Index:    integersOf(deviceArray{addr(selectionIndex), s.index.ElemSize()}),
		Count:    uint64(s.keys.Len()),
		K:        uint64(s.k),
		Segments: uint64(s.segments()),
		Order:    kernels.TopkOrder(orderOf(s.order)),
		Seed:     cmp.Or(limits.Seed, rand.Uint32()),
	}
	if !limits.Reckless {
		p.args.Margin = thresholdMargin
	}
	if s.offsets.given() {
		p.layOutOffsets(s, addr, a)
	}
	bounds := &usualLimits
	if limits.SmallTopK {
		bounds = &smallLimits
	}
	switch p.method = s.method(bounds, p.kernels.BlockRoom()); p.method {
	case noWinners:
	case finishSegments:
		p.layOutLongSegments(s, bounds.longSegment, a)
	case rankCandidates:
		p.layOutWhole(s, a)
		p.args.BucketRoom = uint32(bounds.bucket)
	case sortCandidates:
		p.layOutWhole(s, a)
		err = p.planCandidateSorts(e, a)
	case sortAllKeys:
		err = p.planArgsort(e, s, a)
	}
	return p, err
}

func (s *selection) method(limits *selectionLimits, blockRoom int) selectionMethod {
	const mostCandidates = 1 << 30 // their tally has 32 bits
	const meanSegment = 2048       // shorter ones are sorted whole
	n := s.keys.Len()
	switch segmented := s.offsets.given(); {
	case s.mostResults() == 0:
		return noWinners
	case segmented && s.k <= blockRoom/2 && n/s.segments() >= max(meanSegment, 6*s.k):
		return finishSegments
	case segmented || s.k > n/2:
		return sortAllKeys
	case 2*s.k+int(math.Sqrt(float64(n))/2) <= limits.ranked:
		return rankCandidates
	case n >= limits.sifted && candidateRoom(n, s.k) <= min(n/8, mostCandidates):
		return sortCandidates
	}
	return sortAllKeys
}

// candidateRoom is enough for the candidates of n keys, at thresholdMargin.
func candidateRoom(n, k int) int { return 3*k + 4*int(math.Sqrt(float64(n))) }

func integersOf(a deviceArray) kernels.TopkIntegers {
	return kernels.TopkIntegers{At: a.addr, Size: uint32(a.size)}
}

// layOutOffsets shares the offsets among no more blocks than one has threads.
func (p *selectionPlan) layOutOffsets(s *selection, addr func(operand int) driver.DevicePtr, a *arena) {
	threads := p.kernels.PlaceThreads()
	p.args.TopOffsets = integersOf(deviceArray{addr(selectionTopOffsets), s.topOffsets.ElemSize()})
	p.args.ShareLength = uint64(max(divideUp(s.topOffsets.Len(), threads), 4*threads))
	p.args.Shares, p.args.Refused = a.take(8*threads), a.take(1)
}

// layOutWhole cuts the keys into a slot for each resident block, or into more if
// those could not hold their candidates.
func (p *selectionPlan) layOutWhole(s *selection, a *arena) {
	n := s.keys.Len()
	room := max(candidateRoom(n, s.k), p.kernels.Unsampled())
	p.cutSlots(divideUp(n, max(p.resident, room/p.kernels.BlockRoom())))
	p.layOutCandidates(a, 1, divideUp(room, p.slots))
}

// layOutLongSegments has a long segment span at least two slots, whose room is then
// enough. Slots are long enough for all that room to be a small part of the keys.
func (p *selectionPlan) layOutLongSegments(s *selection, leastLong int, a *arena) {
	n := s.keys.Len()
	longFrom := 2 * p.cutSlots(max(divideUp(n, p.resident), leastLong/2, 24*s.k))
	if p.args.LongFrom = uint64(longFrom); n < longFrom {
		p.slots = 0
	}
	p.layOutCandidates(a, p.slots, divideUp(candidateRoom(longFrom, s.k), 2))
}

// cutSlots rounds a slot's length up to whole tiles, and returns that.
func (p *selectionPlan) cutSlots(length int) int {
	tile := p.kernels.Tile()
	tiles := divideUp(length, tile)
	p.args.SlotTiles, p.slots = uint32(tiles), divideUp(int(p.args.Count), tiles*tile)
	return tiles * tile
}

// layOutCandidates makes room for long segments that begin in the first so many slots.
func (p *selectionPlan) layOutCandidates(a *arena, firstSlots, slotRoom int) {
	p.args.SlotRoom = uint32(slotRoom)
	p.args.Minima, p.args.Tallies = a.take(firstSlots*p.kernels.MinimaBytes()), a.take(4*firstSlots)
	p.args.Ordinals, p.args.Positions = a.take(p.room()*p.ordinalBytes), a.take(p.room()*8)
}

// room is how many candidates all slots have room for.
func (p *selectionPlan) room() int { return p.slots * int(p.args.SlotRoom) }

// planCandidateSorts sorts by position first, because the filter keeps no order.
func (p *selectionPlan) planCandidateSorts(e *engine.Engine, a *arena) error {
	by := func(keys, values deviceArray) deviceSort {
		return deviceSort{n: p.room(), order: keybits.Order{Bytes: keys.size, Hi: 8 * keys.size}, keys: keys.addr, values: []deviceArray{values}}
	}
	ordinals, positions := deviceArray{p.args.Ordinals, p.ordinalBytes}, deviceArray{p.args.Positions, 8}
	p.args.Sorted = integersOf(positions)
	return p.planSorts(e, a, by(positions, ordinals), by(ordinals, positions))
}

func (p *selectionPlan) planArgsort(e *engine.Engine, s *selection, a *arena) error {
	if s.order.Lo == s.order.Hi {
		return nil // the keys are in order as they stand
	}
	sort := deviceSort{n: s.keys.Len(), order: s.order, keys: p.args.Keys.At, index: deviceArray{size: 4}}
	if uint64(sort.n) > math.MaxUint32+1 {
		sort.index.size = 8
	}
	sort.index.addr = a.take(sort.n * sort.index.size)
	p.args.Sorted = integersOf(sort.index)
	if !s.offsets.given() {
		return p.planSorts(e, a, sort)
	}
	segmented, err := planSegments(e, sort, s.offsets.buffer.Len())
	if err == nil {
		p.segmented, p.sortScratch = &segmented, a.take(segmented.scratchBytes())
	}
	return err
}

// planSorts plans sorts that share their scratch.
func (p *selectionPlan) planSorts(e *engine.Engine, a *arena, sorts ...deviceSort) error {
	size := 0
	for _, s := range sorts {
		sort, err := planSort(e, s)
		if err != nil {
			return err
		}
		p.sorts, size = append(p.sorts, sort), max(size, sort.scratchBytes())
	}
	p.sortScratch = a.take(size)
	return nil
}
