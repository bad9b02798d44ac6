// Package gpugather is the scheduler of the gather, which is one launch.
package gpugather

import (
	"math"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

func init() { engine.WarmWith(kernels.GatherFamilies()...) }

// Threshold keeps host arrays on the host: the copies alone take as long as the CPU.
func Threshold(*call.Args) int { return math.MaxInt }

// A Plan is a [gpu.Plan] without scratch.
type Plan struct {
	gpu.Layout
	kernels    *kernels.Gather
	processors int
}

// NewPlan loads the kernel. The plan suits any arrays.
func NewPlan(e *engine.Engine, _ *call.Args) (p Plan, err error) {
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	p.processors = device.Multiprocessors
	p.kernels, err = kernels.LoadGather(e)
	return p, err
}

var badPosition engine.Cause = func(uint64) error {
	return engine.Invalidf("a position on the device is negative, or lies past the end of the source")
}

// Launch sets Result[i] to Keys[Index[i]]. The kernel checks an index that the host could not.
func (p *Plan) Launch(stream *engine.Stream, _ driver.DevicePtr, a *call.Args) error {
	count, err := gpu.LengthOf(stream, &a.Length, a.Index.Len)
	if err != nil {
		return err
	}
	arrays := kernels.GatherArrays{
		To: a.Result.Addr, From: a.Keys.Addr, Index: kernels.GatherIntegers{At: a.Index.Addr, Size: uint32(a.Index.Size)},
		Count: kernels.GatherLength(count), Size: uint64(a.Keys.Size), Limit: a.Index.Reach(a.Keys.Len),
	}
	if a.Index.OnDevice() || a.Length.OnDevice() {
		if arrays.ErrorFlag, err = stream.ErrorFlag(&badPosition); err != nil {
			return err
		}
	}
	return p.Enqueue(stream, arrays)
}

// Enqueue is Launch for a gather that is a step of another plan.
func (p *Plan) Enqueue(stream *engine.Stream, arrays kernels.GatherArrays) error {
	const blocksPerProcessor = 8 // enough to fill it with threads
	blocks := min(gpu.DivideUp(int(arrays.Count.Most*max(arrays.Size, 1)), p.kernels.GatherThreads()), blocksPerProcessor*p.processors)
	return p.kernels.Gather(stream, blocks, arrays)
}
