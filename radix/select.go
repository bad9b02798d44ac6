package radix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	cpuselect "github.com/ptxsort/ptxsort/internal/cpu/select"
	gpuselect "github.com/ptxsort/ptxsort/internal/gpu/select"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Select returns the keys that [Sort] would leave at the given positions, such as
// len(keys)/2 for a median. Ranks may repeat, and come in any order. The keys are only
// read: for a few ranks, about once on the GPU and twice on the CPU.
//
// It is an error unless 0 <= rank < len(keys). [On] and [Descending] are the options
// that apply.
func Select[K Key](ctx context.Context, keys []K, ranks []int, options ...Option) (picked []K, err error) {
	if err := pick(ctx, "radix.Select", op.New(&picked, len(ranks)), op.Slice(keys), ranks, options); err != nil {
		return nil, err
	}
	return picked, nil
}

// SelectBuffer is [Select] for buffers. It fills picked, which must be as long as ranks.
// [Length], [Async], [Scratch] and [MeasureScratch] apply too. The ranks are copied
// before the call returns.
func SelectBuffer[K Key](ctx context.Context, picked, keys *module.Buffer[K], ranks []int, options ...Option) error {
	return pick(ctx, "radix.SelectBuffer", op.Buffer(picked), op.Buffer(keys), ranks, options)
}

var picking = op.Operation{
	Options: op.Descending | op.Halves | op.Length | op.ForBuffers,
	Bound:   op.BoundsAsSegment,
	Check: func(a *call.Args) error {
		a.Order.ByBits = true // as Sort says of floats
		if err := op.SameLength(&a.Index, &a.Result, call.Own); err != nil {
			return err
		}
		return call.CheckRanks(call.Elements[int](a.Index.Array), a.Keys.Len)
	},
	Idle:          func(a *call.Args) bool { return a.Index.Len == 0 },
	Threshold:     gpuselect.Threshold,
	Saving:        gpuselect.Saving,
	Plan:          op.Planner(gpuselect.NewPlan),
	OversizeOnCPU: true,
	CPU:           cpuselect.Run,
}

func pick(ctx context.Context, name string, picked, keys call.Operand, ranks []int, options []Option) error {
	c := picking.Begin(name)
	c.Keys, c.Result, c.Index = op.In("keys", keys), op.Out("the result", picked), op.In("ranks", op.Slice(ranks))
	c.Index.Small, c.Order = true, keybits.OfType(keys.Type())
	return run(ctx, c, options)
}
