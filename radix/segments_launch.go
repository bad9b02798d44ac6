package radix

import (
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

func init() {
	engine.WarmWith(kernels.SegmentsFamilies...)
	engine.WarmWith(kernels.SegmentsMediumFamilies...)
}

// launchSegments enqueues s, cut by offsets.
func launchSegments(call *engine.Call, s deviceSort, offsets kernels.SegmentsOffsets) error {
	if s.n == 0 { // nothing moves, but the offsets may be wrong
		k, err := loadSegments(call.Engine, s)
		if err != nil {
			return err
		}
		return checkOffsets(call.Stream, k, &kernels.SegmentsBatch{Offsets: offsets})
	}
	p, err := planSegments(call.Engine, s, int(offsets.Length))
	if err != nil {
		return err
	}
	scratch, err := call.Scratch(p.scratchBytes())
	if err != nil {
		return err
	}
	return p.launch(call.Stream, scratch, offsets)
}

// launch enqueues the sort. If the offsets are refused, the rows stay as they are,
// and an index is 0, 1, 2, ...
func (p *segmentedPlan) launch(stream *engine.Stream, scratch driver.DevicePtr, offsets kernels.SegmentsOffsets) error {
	args := p.layOut(&arena{scratch})
	args.batch.Offsets = offsets
	if err := stream.Memset(args.sort.Progress, 0, args.zeroBytes); err != nil {
		return err
	}
	if err := checkOffsets(stream, p.short, &args.batch); err != nil {
		return err
	}
	if err := p.sortShort(stream, &args); err != nil {
		return err
	}
	if err := p.sortMedium(stream, &args); err != nil {
		return err
	}
	if err := p.sortReferred(stream, &args.sort); err != nil || p.gather == nil {
		return err
	}
	return p.gatherValues(stream, &args.arguments)
}

func checkOffsets(stream *engine.Stream, k *kernels.Segments, batch *kernels.SegmentsBatch) error {
	return k.Check(stream, int(batch.Offsets.Length)/(k.CheckThreads()*k.CheckItems())+1, *batch)
}

func (p *segmentedPlan) sortShort(stream *engine.Stream, args *segmentedArguments) error {
	s := sortAs[kernels.SegmentsSort](&args.sort)
	if p.stable {
		return p.short.ShortStable(stream, p.shortTiles(), s, args.batch)
	}
	return p.short.ShortUnstable(stream, p.shortTiles(), s, args.batch)
}

func (p *segmentedPlan) sortMedium(stream *engine.Stream, args *segmentedArguments) error {
	if p.medium == nil || p.referred == 0 {
		return nil
	}
	narrow, wide := p.medium.NarrowUnstable, p.medium.WideUnstable
	if p.stable {
		narrow, wide = p.medium.NarrowStable, p.medium.WideStable
	}
	s, b := sortAs[kernels.SegmentsMediumSort](&args.sort), &args.batch
	if err := narrow(stream, p.blocks(p.referred, 96), s, b.Narrow.Jobs, b.Narrow.Count); err != nil || p.most(p.largeJob) == 0 {
		return err
	}
	return wide(stream, p.blocks(p.most(p.largeJob), 8), s, b.Wide.Jobs, b.Wide.Count)
}

// sortReferred enqueues the radix sort's own kernels, for the segments in its lists.
func (p *segmentedPlan) sortReferred(stream *engine.Stream, s *kernels.RadixSort) error {
	if p.most(max(p.short.ShortLength(), p.narrowJob)) == 0 {
		return nil
	}
	if segments := p.most(p.longestJob()); segments > 0 {
		for level := 1; level <= p.launched; level++ {
			if err := p.partition(stream, s, level, segments); err != nil {
				return err
			}
			segments = min(segments*p.binLimit, p.mostSegments())
		}
		if err := p.kernels.Drain(stream, min(p.resident(), 2*p.tiles()), *s, uint32(1+p.launched)); err != nil {
			return err
		}
	}
	jobs := divideUp(p.n, p.bucket)
	blocks := jobs // a block for each job is faster, if there will be that many
	if p.launched == 0 {
		blocks = p.blocks(jobs+p.referred, 20)
	}
	if err := p.finish(stream, blocks, s, false); err != nil || p.jobLimit == p.largeJob {
		return err
	}
	return p.finish(stream, p.blocks(jobs, 6), s, true)
}

// blocks is the grid for a list of at most so many items. The list is often empty,
// so it gets only a few waves of blocks, which loop.
func (p *segmentedPlan) blocks(items, perProcessor int) int {
	return min(items, perProcessor*p.processors)
}

// sortAs converts between the types that the generator gives one C struct.
func sortAs[S kernels.SegmentsSort | kernels.SegmentsMediumSort](s *kernels.RadixSort) S {
	return *(*S)(unsafe.Pointer(s))
}
