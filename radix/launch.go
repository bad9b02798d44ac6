package radix

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/kernels"
)

func init() {
	engine.WarmWith(kernels.RadixFamilies...)
	engine.WarmWith(kernels.GatherFamilies...)
}

// gatherBlocks fills a multiprocessor with the gather's threads.
const gatherBlocks = 8

func (p *plan) tiles() int { return divideUp(p.n, p.tile) }

// resident is how many blocks of a level's pass run at once.
func (p *plan) resident() int { return p.processors * p.kernels.PartitionBlocks() }

// chunks is how many a level cuts the input into. The first level has one
// for each block. Later ones need more, because segments cut them unevenly.
func (p *plan) chunks(level int) int {
	if level == 0 {
		return min(p.resident(), p.tiles())
	}
	return min(8*p.resident(), p.tiles())
}

// launch enqueues the sort.
func (p *plan) launch(stream *engine.Stream, scratch driver.DevicePtr) error {
	args := p.layOut(&arena{scratch})
	k, s := p.kernels, &args.sort
	jobs := p.runs
	if p.runs == 0 {
		if err := p.partition(stream, s); err != nil {
			return err
		}
		// A block for each job is faster than fewer that loop.
		jobs = divideUp(p.n, p.bucket)
	}
	if err := p.finish(stream, jobs, s); err != nil {
		return err
	}
	if p.runs > 1 {
		if err := k.Interleave(stream, divideUp(p.n, k.InterleaveKeys()), *s); err != nil {
			return err
		}
	}
	if p.gather != nil {
		return p.gatherValues(stream, &args)
	}
	return nil
}

// partition enqueues the passes of the planned levels, and then the drain, for
// whatever they leave too large for a job.
func (p *plan) partition(stream *engine.Stream, s *kernels.RadixSort) error {
	k := p.kernels
	scatter := k.ScatterUnstable
	if p.stable {
		scatter = k.ScatterStable
	}
	if err := k.Sample(stream, 1, *s, 0); err != nil {
		return err
	}
	segments := 1 // the most that the level can have
	for i := range p.levels {
		level, chunks := uint32(i), p.chunks(i)+segments-1
		if level > 0 {
			if err := k.Sample(stream, segments, *s, level); err != nil {
				return err
			}
		}
		if err := k.Histogram(stream, chunks, *s, level); err != nil {
			return err
		}
		if err := k.Scan(stream, segments, *s, level); err != nil {
			return err
		}
		if err := scatter(stream, chunks, *s, level); err != nil {
			return err
		}
		segments = min(segments*p.binLimit, p.mostSegments())
	}
	return k.Drain(stream, min(p.resident(), 2*p.tiles()), *s, uint32(p.levels))
}

func (p *plan) finish(stream *engine.Stream, blocks int, s *kernels.RadixSort) error {
	switch k := p.kernels; {
	case p.largeJobs && p.stable:
		return k.FinishLargeStable(stream, blocks, *s)
	case p.largeJobs:
		return k.FinishLargeUnstable(stream, blocks, *s)
	case p.stable:
		return k.FinishSmallStable(stream, blocks, *s)
	default:
		return k.FinishSmallUnstable(stream, blocks, *s)
	}
}

func (p *plan) gatherValues(stream *engine.Stream, args *arguments) error {
	for _, v := range p.values {
		blocks := min(divideUp(p.n*v.size, p.gather.GatherThreads()), gatherBlocks*p.processors)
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
