package gputopk

import (
	"math"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	gpuradix "github.com/ptxsort/ptxsort/internal/gpu/radix"
)

func init() { engine.WarmWith(kernels.TopkFamilies()...) }

// arguments returns what the kernels are launched with.
func (p *Plan) arguments(scratch driver.DevicePtr, a *call.Args) kernels.TopkSelection {
	integers := func(o *call.Operand) kernels.TopkIntegers {
		return kernels.TopkIntegers{At: o.Addr, Size: uint32(o.Size)}
	}
	s := p.args
	s.Keys, s.Top, s.Index, s.TopOffsets = integers(&a.Keys), integers(&a.Result), integers(&a.Index), integers(&a.ResultOffsets)
	s.BlockResults, s.Refused = p.blockResults.In(scratch), p.refused.In(scratch)
	s.Minima, s.Tallies, s.Ordinals, s.Positions = p.minima.In(scratch), p.tallies.In(scratch), p.ordinals.In(scratch), p.positions.In(scratch)
	s.Sorted = kernels.TopkIntegers{At: p.sorted.In(scratch), Size: uint32(p.argsort.IndexBytes)}
	if p.method == sortCandidates {
		s.Sorted = kernels.TopkIntegers{At: s.Positions, Size: candidatePositionBytes}
	}
	return s
}

// Launch enqueues the top-k.
func (p *Plan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	s := p.arguments(scratch, a)
	offsets, err := gpu.OffsetsOf(stream, a)
	s.Offsets = kernels.TopkOffsets(offsets)

	type topk = *kernels.Topk
	// run leaves out a kernel without blocks, and all after an error.
	run := func(kernel func(topk, *engine.Stream, int, kernels.TopkSelection) error, blocks int) {
		if err == nil && blocks > 0 {
			err = kernel(p.kernels, stream, blocks, s)
		}
	}
	sort := func(plan *gpuradix.Plan, keys, values driver.DevicePtr) {
		if err == nil && plan.N > 0 {
			err = plan.Enqueue(stream, p.sortScratch.In(scratch), gpuradix.Addresses{Keys: keys, Values: values, Offsets: offsets})
		}
	}

	if a.Offsets.Len > 0 {
		blocks := gpu.DivideUp(a.Offsets.Len, int(s.BlockOffsets))
		if blocks > 1 {
			run(topk.Measure, blocks)
		}
		run(topk.Place, blocks)
	}
	run(topk.Sample, p.chunks)
	run(topk.Filter, p.chunks)
	if p.method == finishSegments {
		run(topk.Finish, int(min(s.Segments, math.MaxInt32)))
		return err
	}
	run(topk.Settle, min(gpu.DivideUp(p.room(), p.kernels.LeastBucket()), p.resident))
	if p.method == rankCandidates {
		return err
	}
	sort(&p.byPosition, s.Positions, s.Ordinals)
	sort(&p.byOrdinal, s.Ordinals, s.Positions)
	sort(&p.argsort, s.Keys.At, s.Sorted.At)
	const waves = 8
	run(topk.Take, min(gpu.DivideUp(a.MostResults(), p.kernels.TakeThreads()), waves*p.resident))
	return err
}
