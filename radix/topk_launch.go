package radix

import (
	"math"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

func init() { engine.WarmWith(kernels.TopkFamilies...) }

func (s *selection) onGPU(call *engine.Call) error {
	p, err := s.plan(call)
	if err != nil {
		return err
	}
	var size arena
	p.layOut(&size)
	scratch, err := call.Scratch(int(size.next))
	if err != nil {
		return err
	}
	p.layOut(&arena{scratch})
	if s.offsets.given() {
		offsets, err := s.offsets.onDevice(call, selectionOffsets, s.keys.Len())
		if err != nil {
			return err
		}
		p.args.Offsets = kernels.TopkOffsets(offsets)
	}
	return p.launch(call.Stream)
}

// launch enqueues the selection.
func (p *selectionPlan) launch(stream *engine.Stream) (err error) {
	type topk = *kernels.Topk
	// run leaves out a kernel without blocks, and all after an error.
	run := func(kernel func(topk, *engine.Stream, int, kernels.TopkSelection) error, blocks int) {
		if err == nil && blocks > 0 {
			err = kernel(p.kernels, stream, blocks, p.args)
		}
	}
	if offsets := int(p.args.Offsets.Length); offsets > 0 {
		shares := divideUp(offsets, int(p.args.ShareLength))
		if shares > 1 {
			run(topk.Measure, shares)
		}
		run(topk.Place, shares)
	}
	run(topk.Sample, p.slots)
	run(topk.Filter, p.slots)
	if p.method == finishSegments {
		run(topk.Finish, int(min(p.args.Segments, math.MaxInt32)))
		return err
	}
	run(topk.Settle, min(divideUp(p.room(), p.kernels.LeastBucket()), p.resident))
	if p.method == rankCandidates {
		return err
	}
	for i := 0; i < len(p.sorts) && err == nil; i++ {
		err = p.sorts[i].launch(stream, p.sortScratch)
	}
	if p.segmented != nil && err == nil {
		err = p.segmented.launch(stream, p.sortScratch, kernels.SegmentsOffsets(p.args.Offsets))
	}
	const waves = 8
	run(topk.Take, min(divideUp(p.results, p.kernels.TakeThreads()), waves*p.resident))
	return err
}
