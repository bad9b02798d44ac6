package radix

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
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

// candidatePositionBytes is the size of a candidate's position, however few the keys.
const candidatePositionBytes = 8

// A selectionPlan is a selection whose arrays are all on the GPU.
type selectionPlan struct {
	kernels  *kernels.Topk
	args     kernels.TopkSelection
	method   selectionMethod
	resident int // how many blocks run at once
	slots    int // none if no segment is long
	results  int // at most

	firstSlots   int // those in which a long segment may begin
	ordinalBytes int // of a candidate

	sorts       []plan // to run in turn
	segmented   *segmentedPlan
	sortBytes   int // of the scratch that they share
	sortScratch driver.DevicePtr
}

// plan loads the kernels that s needs, and plans all but the addresses in scratch.
func (s *selection) plan(call *engine.Call) (p selectionPlan, err error) {
	e := call.Engine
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
		Keys:     integersOf(deviceArray{call.Addr(selectionKeys), s.order.Bytes}),
		Top:      integersOf(deviceArray{call.Addr(selectionTop), s.order.Bytes}),
		Index:    integersOf(deviceArray{call.Addr(selectionIndex), s.index.ElemSize()}),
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
		p.planOffsets(s, call)
	}
	bounds := &usualLimits
	if limits.SmallTopK {
		bounds = &smallLimits
	}
	switch p.method = s.method(bounds, p.kernels.BlockRoom()); p.method {
	case noWinners:
	case finishSegments:
		p.planLongSegments(s, bounds.longSegment)
	case rankCandidates:
		p.planWhole(s)
		p.args.BucketRoom = uint32(bounds.bucket)
	case sortCandidates:
		p.planWhole(s)
		err = p.planCandidateSorts(e)
	case sortAllKeys:
		err = p.planArgsort(e, s)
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

// planOffsets shares the offsets among no more blocks than one has threads.
func (p *selectionPlan) planOffsets(s *selection, call *engine.Call) {
	threads := p.kernels.PlaceThreads()
	p.args.TopOffsets = integersOf(deviceArray{call.Addr(selectionTopOffsets), s.topOffsets.ElemSize()})
	p.args.ShareLength = uint64(max(divideUp(s.topOffsets.Len(), threads), 4*threads))
}

// planWhole cuts the keys into a slot for each resident block, or into more if
// those could not hold their candidates.
func (p *selectionPlan) planWhole(s *selection) {
	n := s.keys.Len()
	room := max(candidateRoom(n, s.k), p.kernels.Unsampled())
	p.cutSlots(divideUp(n, max(p.resident, room/p.kernels.BlockRoom())))
	p.firstSlots, p.args.SlotRoom = 1, uint32(divideUp(room, p.slots))
}

// planLongSegments has a long segment span at least two slots, whose room is then
// enough. Slots are long enough for all that room to be a small part of the keys.
func (p *selectionPlan) planLongSegments(s *selection, leastLong int) {
	n := s.keys.Len()
	longFrom := 2 * p.cutSlots(max(divideUp(n, p.resident), leastLong/2, 24*s.k))
	if p.args.LongFrom = uint64(longFrom); n < longFrom {
		p.slots = 0
	}
	p.firstSlots, p.args.SlotRoom = p.slots, uint32(divideUp(candidateRoom(longFrom, s.k), 2))
}

// cutSlots rounds a slot's length up to whole tiles, and returns that.
func (p *selectionPlan) cutSlots(length int) int {
	tile := p.kernels.Tile()
	tiles := divideUp(length, tile)
	p.args.SlotTiles, p.slots = uint32(tiles), divideUp(int(p.args.Count), tiles*tile)
	return tiles * tile
}

// room is how many candidates all slots have room for.
func (p *selectionPlan) room() int { return p.slots * int(p.args.SlotRoom) }

// planCandidateSorts sorts by position first, because the filter keeps no order.
func (p *selectionPlan) planCandidateSorts(e *engine.Engine) error {
	by := func(keyBytes, valueBytes int) deviceSort {
		return deviceSort{n: p.room(), order: keybits.Order{Bytes: keyBytes, Hi: 8 * keyBytes}, values: []deviceArray{{size: valueBytes}}}
	}
	return p.planSorts(e, by(candidatePositionBytes, p.ordinalBytes), by(p.ordinalBytes, candidatePositionBytes))
}

func (p *selectionPlan) planArgsort(e *engine.Engine, s *selection) error {
	if s.order.Lo == s.order.Hi {
		return nil // the keys are in order as they stand
	}
	n := s.keys.Len()
	sort := deviceSort{n: n, order: s.order, keys: p.args.Keys.At, index: deviceArray{size: positionBytes(n)}}
	if !s.offsets.given() {
		return p.planSorts(e, sort)
	}
	segmented, err := planSegments(e, sort, s.offsets.buffer.Len())
	if err == nil {
		p.segmented, p.sortBytes = &segmented, segmented.scratchBytes()
	}
	return err
}

func (p *selectionPlan) planSorts(e *engine.Engine, sorts ...deviceSort) error {
	for _, s := range sorts {
		sort, err := planSort(e, s)
		if err != nil {
			return err
		}
		p.sorts, p.sortBytes = append(p.sorts, sort), max(p.sortBytes, sort.scratchBytes())
	}
	return nil
}

// layOut gives the kernels and the sorts their addresses in scratch.
func (p *selectionPlan) layOut(a *arena) {
	args := &p.args
	if args.ShareLength > 0 {
		args.Shares, args.Refused = a.take(8*p.kernels.PlaceThreads()), a.take(1)
	}
	if args.SlotRoom > 0 {
		args.Minima, args.Tallies = a.take(p.firstSlots*p.kernels.MinimaBytes()), a.take(4*p.firstSlots)
		args.Ordinals, args.Positions = a.take(p.room()*p.ordinalBytes), a.take(p.room()*candidatePositionBytes)
	}
	index := func(argsort *plan) {
		argsort.index.addr = a.take(argsort.n * argsort.index.size)
		args.Sorted = integersOf(argsort.index)
	}
	switch {
	case p.method == sortCandidates:
		byPosition, byOrdinal := &p.sorts[0], &p.sorts[1]
		byPosition.keys, byPosition.values[0].addr = args.Positions, args.Ordinals
		byOrdinal.keys, byOrdinal.values[0].addr = args.Ordinals, args.Positions
		args.Sorted = integersOf(byOrdinal.values[0])
	case p.segmented != nil:
		index(&p.segmented.plan)
	case len(p.sorts) > 0:
		index(&p.sorts[0])
	}
	p.sortScratch = a.take(p.sortBytes)
}
