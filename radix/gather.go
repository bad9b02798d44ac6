package radix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	cpugather "github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/engine"
	gpugather "github.com/ptxsort/ptxsort/internal/gpu/gather"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Gather sets dst[i] to src[index[i]], as one does after an argsort or a top-k. Positions
// may repeat. dst must be as long as index, and overlap neither it nor src.
//
// A position outside src is an error, and nothing is written then. It runs on all the
// CPU's cores, whatever the engine, and takes only the options [On] and [Length].
// E is any type, with or without pointers.
func Gather[E any, I Integer](ctx context.Context, dst, src []E, index []I, options ...Option) error {
	return gather(ctx, gatheringOnCPU.Begin("radix.Gather"), op.Slice(dst), op.Slice(src), op.Slice(index), options)
}

// GatherBuffer is [Gather] for buffers, and also takes [Async]. Positions on the GPU are
// checked there, as they are followed: after a bad one dst is unspecified, and with Async
// the error comes from [module.Stream.Sync].
func GatherBuffer[E any, I Integer](ctx context.Context, dst, src *module.Buffer[E], index *module.Buffer[I], options ...Option) error {
	from, operation := op.Buffer(src), &gathering
	if from.Pointers {
		operation = &gatheringOnCPU
	}
	return gather(ctx, operation.Begin("radix.GatherBuffer"), op.Buffer(dst), from, op.Buffer(index), options)
}

var (
	gathering = op.Operation{
		Options: op.Length | op.ForBuffers, Bound: op.BoundsIndex, Check: checkGather, Idle: gathersNothing, CPU: cpugather.Run,
		Threshold: gpugather.Threshold, Plan: op.Planner(gpugather.NewPlan), OversizeOnCPU: true,
	}
	gatheringOnCPU = op.Operation{Options: op.Length, Bound: op.BoundsIndex, Check: checkGather, Idle: gathersNothing, CPU: cpugather.Run}
)

func gather(ctx context.Context, c *op.Call, dst, src, index call.Operand, options []Option) error {
	c.Result, c.Keys, c.Index = op.Out("dst", dst), op.In("src", src), op.In("index", index)
	return run(ctx, c, options)
}

func gathersNothing(a *call.Args) bool { return a.Index.Len == 0 }

func checkGather(a *call.Args) error {
	if err := op.SameLength(&a.Result, &a.Index, call.Own); err != nil || a.Index.OnDevice() || a.Length.OnDevice() {
		return err
	}
	followed := a.Index
	if length := &a.Length; length.Len == 1 {
		followed.Len = min(max(length.At(0), 0), followed.Len)
	}
	if i := cpugather.FirstOutside(&followed, a.Keys.Len); i >= 0 {
		return engine.Invalidf("index[%d] is %s, and src has %d elements", i, a.Index.Format(i), a.Keys.Len)
	}
	return nil
}
