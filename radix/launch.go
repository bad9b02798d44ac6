package radix

import (
	"cmp"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/kernels"
)

func init() {
	engine.WarmWith(kernels.RadixFamilies...)
	engine.WarmWith(kernels.GatherFamilies...)
}

// laterChunks is how many chunks a multiprocessor gets below the first level.
// Segments cut them unevenly there, so they are smaller than one for each block.
const laterChunks = 16

// gatherBlocks fills a multiprocessor with the gather's threads.
const gatherBlocks = 8

func (p *plan) spans() int { return divideUp(p.n, p.span) }

// firstChunks gives each resident block one chunk of the first level.
func (p *plan) firstChunks() int { return p.processors * p.kernels.PartitionBlocks() }

// launch enqueues the sort. The caller's arrays hold all their elements again
// only once every step has run.
func (p *plan) launch(stream *engine.Stream, scratch driver.DevicePtr) error {
	args := p.layOut(&arena{scratch})
	if p.levels > 0 {
		if err := p.partition(stream, &args.sort); err != nil {
			return err
		}
	}
	if err := p.finish(stream, &args.sort); err != nil {
		return err
	}
	if p.gather != nil {
		return p.gatherValues(stream, &args)
	}
	return nil
}

// partition enqueues the passes of the levels that even keys need, and then the
// drain, for whatever skewed keys leave over.
func (p *plan) partition(stream *engine.Stream, s *kernels.RadixSort) error {
	k, resident := p.kernels, p.firstChunks()
	scatter := k.ScatterUnstable
	if p.stable {
		scatter = k.ScatterStable
	}
	if err := k.Begin(stream, 1, *s, uint32(p.firstBins), uint32(divideUp(p.spans(), resident))); err != nil {
		return err
	}
	var level uint32
	if p.n >= cmp.Or(testLimits.passesFrom, separatePassesFrom) {
		for segments, chunks := 1, resident; int(level) < p.levels; level++ {
			spans := p.spans() + segments - 1
			if err := k.Histogram(stream, min(chunks, spans), *s, level); err != nil {
				return err
			}
			if err := k.Scan(stream, segments, *s, level); err != nil {
				return err
			}
			if err := scatter(stream, spans, *s, level); err != nil {
				return err
			}
			segments *= p.firstBins
			chunks = laterChunks*p.processors + segments
		}
	}
	return k.Drain(stream, min(resident, 2*p.spans()), *s, level)
}

func (p *plan) finish(stream *engine.Stream, s *kernels.RadixSort) error {
	blocks := 1
	if p.levels > 0 {
		blocks = min(2*divideUp(p.n, p.bucket), p.processors*p.kernels.FinishBlocks())
	}
	if p.stable {
		return p.kernels.FinishStable(stream, blocks, *s)
	}
	return p.kernels.FinishUnstable(stream, blocks, *s)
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
