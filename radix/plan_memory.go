package radix

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// An arena hands out consecutive parts of a sort's scratch.
type arena struct{ next driver.DevicePtr }

func (a *arena) take(bytes int) driver.DevicePtr {
	part := a.next
	a.next += driver.DevicePtr(engine.Aligned(bytes))
	return part
}

// arguments are what a plan's kernels are launched with.
type arguments struct {
	sort     kernels.RadixSort
	index    deviceArray      // the order of values that go by index
	gathered driver.DevicePtr // room for the widest of those
}

// scratchBytes returns how much scratch the sort needs, whatever its keys.
func (p *plan) scratchBytes() int {
	var a arena
	p.layOut(&a)
	return int(a.next)
}

// layOut places everything that the sort needs besides the caller's arrays.
func (p *plan) layOut(a *arena) (args arguments) {
	s := &args.sort
	*s = kernels.RadixSort{
		Count:     uint64(p.n),
		Order:     orderOf(p.order),
		Injective: p.order.Injective(),
		KeepKeys:  p.index.size == 0,
		Start:     kernels.RadixPlaceInput,
		JobLimit:  uint32(p.jobLimit),
		Runs:      uint32(p.runs),
	}
	// spare takes room for a copy of an array, which a single run does without.
	spare := func(size int) driver.DevicePtr {
		if p.runs == 1 {
			return 0
		}
		return a.take(p.n * size)
	}
	column := func(input, output driver.DevicePtr, size int) kernels.RadixColumn {
		return kernels.RadixColumn{At: [...]driver.DevicePtr{input, spare(size), output}, Size: uint32(size)}
	}

	keysOut := p.keys
	switch {
	case p.index.size > 0:
		keysOut = spare(p.order.Bytes)
		s.Values = column(0, p.index.addr, p.index.size)
	case p.gather != nil:
		args.index = deviceArray{a.take(p.n * p.carried), p.carried}
		s.Values = column(0, args.index.addr, args.index.size)
		widest := 0
		for _, v := range p.values {
			widest = max(widest, v.size)
		}
		args.gathered = a.take(p.n * widest)
	default:
		s.Start = kernels.RadixPlaceOutput
		if len(p.values) > 0 {
			v := p.values[0]
			s.Values = column(v.addr, v.addr, v.size)
		}
	}
	s.Keys = column(p.keys, keysOut, p.order.Bytes)
	if p.runs == 0 {
		p.layOutLevels(a, s)
	}
	return args
}

// layOutLevels describes the levels, and sizes their work lists for the worst of
// inputs.
func (p *plan) layOutLevels(a *arena, s *kernels.RadixSort) {
	k := p.kernels
	s.Bucket, s.BinLimit, s.Seed = uint32(p.bucket), uint32(p.binLimit), p.seed
	s.OversizeLimit = uint32(p.oversizeLimit())
	s.Granule = uint32(p.tile()) // a chunk is whole tiles of the scatter
	if p.levels == 1 {
		s.Parts = uint32(k.MaxParts())
	}
	s.CensusLimit = uint32(p.censusCells())
	for level := range s.Chunks {
		s.Chunks[level] = uint32(p.chunks(level))
	}

	// A segment's table has a row of splitters, and a row of counts for each chunk
	// and for each group of chunks. Its first of each has MinBins entries for
	// every oversize job's worth of keys, at most. All segments together have no
	// more further chunks than the whole input would, and a census's.
	segments, moreChunks := p.mostSegments(), p.chunks(2)+p.chunks(0)
	const splitter, groupCount, chunkCount, rounding = 8, 8, 4, 4
	tableBytes := (p.binLimit+segments*k.MinBins())*(splitter+groupCount+chunkCount) +
		p.binLimit*(moreChunks*chunkCount+moreChunks/k.ChunkGroup()*groupCount) + segments*rounding
	// Two neighbouring jobs would not fit one, unless a larger bucket or the end
	// of a segment lies between them. Parts are at least half full.
	jobs := 3*divideUp(p.n, p.jobLimit) + 2*segments*k.MaxLevels() + p.referred

	s.Segments[0] = a.take(segments * k.SegmentBytes())
	s.Segments[1] = a.take(segments * k.SegmentBytes())
	s.Stretches = a.take((segments + moreChunks) * k.StretchBytes())
	s.Census = a.take(p.censusCells() * p.chunks(0))
	s.Tables = a.take(tableBytes)
	s.Jobs = a.take(jobs * k.JobBytes())
	s.OversizeJobs = a.take(p.n / p.jobLimit * k.JobBytes())
	s.Progress = a.take(k.ProgressBytes()) // last, so that a segmented sort clears it with what follows
}

// mostSegments bounds the segments of any one level.
func (p *plan) mostSegments() int {
	if p.referred == 0 && p.order.Mask()>>p.order.Lo < uint64(p.binLimit) {
		return 1 // the first level has a bin for each ordinal
	}
	return p.n / p.oversizeLimit() // each is too large for a job
}

// orderOf gives an order as ptx/radix/order.cuh takes it.
func orderOf(o keybits.Order) kernels.RadixOrder {
	order := kernels.RadixOrder{
		Mask:     o.Mask() >> o.Lo,
		Shift:    uint32(o.Lo),
		Floating: o.Kind == keybits.Float,
		Ties:     !o.Injective(),
	}
	if o.Kind == keybits.Signed {
		order.Flip = o.Sign()
	}
	if o.Descending {
		order.Flip ^= o.Sign()<<1 - 1
	}
	return order
}
