package gpuradix

import (
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

func init() {
	engine.WarmWith(kernels.SegmentsFamilies()...)
	engine.WarmWith(kernels.SegmentsMediumFamilies()...)
}

// A list of segments is often empty, so its launch gets only a few waves of blocks, which
// loop. These are the most blocks for each multiprocessor.
const finishBlocks, oversizeBlocks = 20, 6

// Medium blocks differ in size, so a multiprocessor gets as many as hold mediumKeys together.
const mediumKeys = 1 << 17

// sortSegments enqueues a sort with segments. If the offsets are refused, the rows stay
// as they are, and an index is 0, 1, 2, ...
func (p *Plan) sortSegments(stream *engine.Stream, s *kernels.RadixSort, batch kernels.SegmentsBatch) error {
	if err := p.classify(stream, sortAs[kernels.SegmentsSort](s), &batch); err != nil {
		return err
	}
	if err := p.sortMedium(stream, sortAs[kernels.SegmentsMediumSort](s), &batch); err != nil {
		return err
	}
	return p.sortListed(stream, s)
}

// CheckOffsets enqueues the check of offsets on the device, of which none may pass limit.
func CheckOffsets(e *engine.Engine, stream *engine.Stream, o *call.Operand, limit int, cause *engine.Cause) error {
	p, err := Sort{Order: keybits.Of[uint64]()}.Plan(e)
	if err != nil {
		return err
	}
	offsets, err := gpu.Offsets(stream, o, limit, cause)
	if err != nil {
		return err
	}
	return p.checkOffsets(stream, &kernels.SegmentsBatch{Offsets: offsets})
}

func (p *Plan) checkOffsets(stream *engine.Stream, batch *kernels.SegmentsBatch) error {
	k := p.segmented.short
	return k.Check(stream, int(batch.Offsets.Length)/(k.CheckThreads()*k.CheckItems())+1, *batch)
}

// classify enqueues the check of the offsets, and the kernel that lists the segments by
// length. Unless they are few, that sorts the short ones itself.
func (p *Plan) classify(stream *engine.Stream, s kernels.SegmentsSort, batch *kernels.SegmentsBatch) error {
	k := p.segmented.short
	if p.segmented.shortLength == 0 {
		return k.List(stream, p.blocks(p.tiles(), 1), s, *batch)
	}
	if err := stream.Memset(s.State, 0, p.segmented.zeroBytes); err != nil {
		return err
	}
	if err := p.checkOffsets(stream, batch); err != nil {
		return err
	}
	if p.stable {
		return k.ShortStable(stream, p.shortTiles(), s, *batch)
	}
	return k.ShortUnstable(stream, p.shortTiles(), s, *batch)
}

func (p *Plan) sortMedium(stream *engine.Stream, s kernels.SegmentsMediumSort, b *kernels.SegmentsBatch) error {
	k := p.segmented.medium
	if k == nil {
		return nil
	}
	sort := p.segmented.block.unstable
	if p.stable {
		sort = p.segmented.block.stable
	}
	return sort(k, stream, p.blocks(p.listed, mediumKeys/p.segmented.mediumUpTo), s, b.Medium.Jobs, b.Medium.Count)
}

// sortListed enqueues the radix sort's own kernels, for the segments in its lists.
func (p *Plan) sortListed(stream *engine.Stream, s *kernels.RadixSort) error {
	if p.most(p.segmented.shortLength) == 0 {
		return nil
	}
	if segments := p.most(p.longestJob()); segments > 0 {
		for level := 1; level <= p.launched; level++ {
			if err := p.partition(stream, s, level, segments); err != nil {
				return err
			}
			segments = min(segments*p.binLimit, p.mostBuckets())
		}
		if err := p.kernels.Drain(stream, p.drainBlocks(), *s, uint32(1+p.launched)); err != nil {
			return err
		}
	}
	jobs := gpu.DivideUp(p.N, p.meanBucket)
	blocks := jobs // a block for each job is faster, if there will be that many
	if p.launched == 0 {
		blocks = p.blocks(jobs+p.listed, finishBlocks)
	}
	if err := p.finish(stream, blocks, s, false); err != nil || p.jobLimit == p.oversizeLimit {
		return err
	}
	return p.finish(stream, p.blocks(jobs, oversizeBlocks), s, true)
}

// blocks is the grid for a list of at most so many items.
func (p *Plan) blocks(items, perProcessor int) int {
	return min(items, perProcessor*p.processors)
}

// sortAs converts between the types that the generator gives one C struct.
func sortAs[S kernels.SegmentsSort | kernels.SegmentsMediumSort](s *kernels.RadixSort) S {
	return *(*S)(unsafe.Pointer(s))
}
