package radix

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

func init() {
	engine.WarmWith(kernels.RadixFamilies...)
	engine.WarmWith(kernels.GatherFamilies...)
}

// launch enqueues the sort.
func (p *plan) launch(stream *engine.Stream, scratch driver.DevicePtr) error {
	args := p.layOut(&arena{scratch})
	var err error
	switch {
	case p.runs > 0:
		err = p.sortRuns(stream, &args.sort)
	case p.lowBits > 0:
		err = p.sortDigits(stream, args.sort)
	default:
		err = p.sortBuckets(stream, &args.sort)
	}
	if err != nil || p.gather == nil {
		return err
	}
	return p.gatherValues(stream, &args)
}

// sortRuns sorts a small input: each run on its own, then all of them together.
func (p *plan) sortRuns(stream *engine.Stream, s *kernels.RadixSort) error {
	if err := p.finish(stream, p.runs, s, false); err != nil || p.runs == 1 {
		return err
	}
	return p.kernels.Interleave(stream, divideUp(p.n, p.kernels.InterleaveKeys()), *s)
}

// sortDigits sorts short keys stably by their low bits, then by the rest. A level
// moves Spare to Output, so the first is told that its input is the one, and the
// real Spare the other.
func (p *plan) sortDigits(stream *engine.Stream, s kernels.RadixSort) error {
	const spare, output = kernels.RadixPlaceSpare, kernels.RadixPlaceOutput
	input := s.Start
	s.Start, s.Injective = spare, false
	low, high := s, s
	low.KeepKeys, low.Order.Mask = true, 1<<p.lowBits-1
	low.Keys.At[spare], low.Keys.At[output] = s.Keys.At[input], s.Keys.At[spare]
	low.Values.At[spare], low.Values.At[output] = s.Values.At[input], s.Values.At[spare]
	high.Order.Mask >>= p.lowBits
	high.Order.Shift += uint32(p.lowBits)
	if err := p.sortBuckets(stream, &low); err != nil {
		return err
	}
	return p.sortBuckets(stream, &high)
}

// sortBuckets partitions the input until every bucket fits a block, and finishes
// the buckets.
func (p *plan) sortBuckets(stream *engine.Stream, s *kernels.RadixSort) error {
	if err := p.kernels.Sample(stream, 1, *s, 0); err != nil {
		return err
	}
	for level, segments := 0, 1; level < p.launched; level++ {
		if err := p.partition(stream, s, level, segments); err != nil {
			return err
		}
		segments = min(segments*p.binLimit, p.mostSegments())
	}
	// A level with a bin for each ordinal leaves none after it.
	if p.launched == 0 || s.Order.Mask >= uint64(p.binLimit) {
		if err := p.kernels.Drain(stream, min(p.firstBlocks(), 2*p.tiles()), *s, uint32(p.launched)); err != nil {
			return err
		}
	}

	// A block for each job is faster than fewer that loop, but a digit seldom leaves any.
	jobs := divideUp(p.n, p.bucket)
	if p.lowBits > 0 {
		jobs = min(jobs, 2*p.resident())
	}
	if err := p.finish(stream, jobs, s, false); err != nil || p.jobLimit == p.oversizeLimit() {
		return err
	}
	return p.finish(stream, min(jobs/2, 4*p.resident()), s, true)
}

// partition enqueues the passes of a level that has at most so many segments.
// The first level's sample has been taken.
func (p *plan) partition(stream *engine.Stream, s *kernels.RadixSort, level, segments int) error {
	k, chunks := p.kernels, p.chunks(level)+segments-1
	if level > 0 {
		if err := k.Sample(stream, segments, *s, uint32(level)); err != nil {
			return err
		}
	}
	var err error
	if level == 0 && s.CensusLimit > 0 {
		err = k.Census(stream, chunks, *s, 0)
	} else {
		err = k.Histogram(stream, chunks, *s, uint32(level))
	}
	if err != nil {
		return err
	}
	if err := k.Scan(stream, segments, *s, uint32(level)); err != nil {
		return err
	}
	switch {
	case p.carried == 8:
		return k.ScatterWide(stream, chunks, *s, uint32(level))
	case p.stable:
		return k.ScatterStable(stream, chunks, *s, uint32(level))
	default:
		return k.ScatterUnstable(stream, chunks, *s, uint32(level))
	}
}

// finish enqueues the finish of the ordinary jobs, or of the oversize ones.
func (p *plan) finish(stream *engine.Stream, blocks int, s *kernels.RadixSort, oversize bool) error {
	switch k, large := p.kernels, oversize || p.jobLimit == p.largeJob; {
	case large && p.stable:
		return k.FinishLargeStable(stream, blocks, *s, oversize)
	case large:
		return k.FinishLargeUnstable(stream, blocks, *s, oversize)
	case p.stable:
		return k.FinishSmallStable(stream, blocks, *s, oversize)
	default:
		return k.FinishSmallUnstable(stream, blocks, *s, oversize)
	}
}

// gatherValues puts each value array in the order of the sorted index.
func (p *plan) gatherValues(stream *engine.Stream, args *arguments) error {
	const blocksPerProcessor = 8 // enough to fill it with threads
	for _, v := range p.values {
		blocks := min(divideUp(p.n*v.size, p.gather.GatherThreads()), blocksPerProcessor*p.processors)
		err := p.gather.Gather(stream, blocks, args.gathered, v.addr, args.index.addr, uint32(args.index.size), uint64(p.n), uint64(v.size))
		if err != nil {
			return err
		}
		if err := stream.CopyOnDevice(v.addr, args.gathered, p.n*v.size); err != nil {
			return err
		}
	}
	return nil
}
