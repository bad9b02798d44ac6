package merge

import (
	"context"
	"math"

	"github.com/ptxsort/ptxsort/internal/call"
	cpumerge "github.com/ptxsort/ptxsort/internal/cpu/merge"
	"github.com/ptxsort/ptxsort/internal/engine"
	gpumerge "github.com/ptxsort/ptxsort/internal/gpu/merge"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
	"github.com/ptxsort/ptxsort/module"
)

// Key is any type that has an order of its own.
type Key interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// Slices merges the sorted slices a and b into dst, which must be as long as both
// together and overlap neither. Where they tie, a's elements come first.
func Slices[K Key](ctx context.Context, dst, a, b []K, options ...Option) error {
	return mergeSlices(ctx, merging.Begin("merge.Slices"), natural[K](), dst, [][]K{a, b}, options)
}

// Buffers is [Slices] for buffers.
func Buffers[K Key](ctx context.Context, dst, a, b *module.Buffer[K], options ...Option) error {
	return mergeBuffers(ctx, "merge.Buffers", natural[K](), dst, []*module.Buffer[K]{a, b}, options)
}

// Runs merges any number of sorted runs into dst, which must be as long as all
// together, bar a [Limit], and overlap none. Where they tie, the earlier run's
// elements come first.
func Runs[S ~[]K, K Key](ctx context.Context, dst []K, runs []S, options ...Option) error {
	return mergeSlices(ctx, merging.Begin("merge.Runs"), natural[K](), dst, runs, options)
}

// RunBuffers is [Runs] for buffers.
func RunBuffers[K Key](ctx context.Context, dst *module.Buffer[K], runs []*module.Buffer[K], options ...Option) error {
	return mergeBuffers(ctx, "merge.RunBuffers", natural[K](), dst, runs, options)
}

// SlicesBy is [Slices] for elements that are sorted in a generated order.
func SlicesBy[T any](ctx context.Context, dst, a, b []T, order *Order[T], options ...Option) error {
	return mergeSlices(ctx, merging.Begin("merge.SlicesBy"), order.untyped(), dst, [][]T{a, b}, options)
}

// BuffersBy is [SlicesBy] for buffers.
func BuffersBy[T any](ctx context.Context, dst, a, b *module.Buffer[T], order *Order[T], options ...Option) error {
	return mergeBuffers(ctx, "merge.BuffersBy", order.untyped(), dst, []*module.Buffer[T]{a, b}, options)
}

// RunsBy is [Runs] for elements that are sorted in a generated order.
func RunsBy[S ~[]T, T any](ctx context.Context, dst []T, runs []S, order *Order[T], options ...Option) error {
	return mergeSlices(ctx, merging.Begin("merge.RunsBy"), order.untyped(), dst, runs, options)
}

// RunBuffersBy is [RunsBy] for buffers.
func RunBuffersBy[T any](ctx context.Context, dst *module.Buffer[T], runs []*module.Buffer[T], order *Order[T], options ...Option) error {
	return mergeBuffers(ctx, "merge.RunBuffersBy", order.untyped(), dst, runs, options)
}

// RunsFunc is [Runs] for elements of any type that are sorted by compare. It runs on
// the CPU, whatever the engine, and may call compare from several goroutines at once.
// Its [Values] must be on the host.
func RunsFunc[S ~[]T, T any](ctx context.Context, dst []T, runs []S, compare func(a, b T) int, options ...Option) error {
	return mergeSlices(ctx, mergingByFunc.Begin("merge.RunsFunc"), byFunc(compare), dst, runs, options)
}

// Sort sorts s stably, in place, in a generated order.
func Sort[T any](ctx context.Context, s []T, order *Order[T], options ...Option) error {
	return sort(ctx, sorting.Begin("merge.Sort"), order.untyped(), op.Slice(s), options)
}

// SortBuffer is [Sort] for a buffer.
func SortBuffer[T any](ctx context.Context, buffer *module.Buffer[T], order *Order[T], options ...Option) error {
	return sort(ctx, sorting.Begin("merge.SortBuffer"), order.untyped(), op.Buffer(buffer), options)
}

// SortFunc sorts s stably, in place, like [slices.SortStableFunc] but on all the
// CPU's cores, whatever the engine. It calls compare from several goroutines at once.
// Its [Values] must be on the host.
func SortFunc[T any](ctx context.Context, s []T, compare func(a, b T) int, options ...Option) error {
	var short op.Shortcut
	for i := range options {
		short.Apply(&options[i].option)
	}
	if compare != nil && len(s) <= op.MaxShortcut && short.Begin(ctx, &sortingByFunc) {
		cpumerge.SortFew(s, compare, short.Descending())
		return short.End(ctx, "merge.SortFunc", len(s))
	}
	return sort(ctx, sortingByFunc.Begin("merge.SortFunc"), byFunc(compare), op.Slice(s), options)
}

const everyOption = op.Descending | op.Values | op.Progress | op.ForBuffers

var (
	merging = op.Operation{
		Options: everyOption | op.Limit | op.Halves, Check: check, CPU: cpumerge.Run,
		Threshold: gpumerge.Threshold, Saving: gpumerge.Saving, Plan: op.Planner(gpumerge.NewPlan), Pieces: pieces.Merge,
	}
	sorting = op.Operation{
		Options: everyOption, Check: check, CPU: cpumerge.Run,
		Threshold: gpumerge.Threshold, Saving: gpumerge.Saving, Plan: op.Planner(gpumerge.NewPlan), Pieces: pieces.Sort,
	}
	mergingByFunc = op.Operation{Options: everyOption | op.Limit, Check: check, CPU: cpumerge.Run}
	sortingByFunc = op.Operation{Options: everyOption, Check: check, CPU: cpumerge.Run}
)

func mergeSlices[S ~[]T, T any](ctx context.Context, c *op.Call, order ordering, dst []T, runs []S, options []Option) error {
	c.Keys = op.Out("dst", op.Slice(dst))
	for i := range c.AddRuns(len(runs)) {
		c.Keys.Runs[i] = engine.ArrayOf(runs[i])
	}
	return run(ctx, c, order, options)
}

func mergeBuffers[T any](ctx context.Context, name string, order ordering, dst *module.Buffer[T], runs []*module.Buffer[T], options []Option) error {
	c := merging.Begin(name)
	c.Keys = op.Out("dst", op.Buffer(dst))
	for i := range c.AddRuns(len(runs)) {
		c.Keys.Runs[i] = engine.Untyped(runs[i]).Array()
	}
	return run(ctx, c, order, options)
}

func sort(ctx context.Context, c *op.Call, order ordering, keys call.Operand, options []Option) error {
	c.Keys = op.InOut("keys", keys)
	return run(ctx, c, order, options)
}

func run(ctx context.Context, c *op.Call, order ordering, options []Option) error {
	c.Comparison, c.Family, c.Order, c.K = order.comparison, order.family, order.bits, math.MaxInt
	for i := range options {
		c.Apply(&options[i].option)
	}
	if c.Order.IsHalf() {
		c.Comparison = cpumerge.Halves(c.Order.Kind)
	}
	for i := range c.Values {
		c.Values[i].Name, c.Values[i].Access = c.Keys.Name, c.Keys.Access
	}
	return c.Run(ctx)
}

func check(a *call.Args) error {
	if a.Comparison == nil {
		return engine.Invalidf("the order or comparison is nil, or was not generated")
	}
	for o := range a.Columns {
		if uint64(o.Size) > math.MaxUint32 {
			return engine.Invalidf("an element of %s has 4 GiB or more", o.NameOf(call.Own))
		}
	}
	total := 0
	for i := range a.Keys.Runs {
		total += a.Keys.Runs[i].Len
	}
	switch {
	case a.InPlace() || a.Keys.Len == min(total, a.K):
		return nil
	case a.K < total:
		return engine.Invalidf("lengths differ: dst has %d elements, and the limit is %d", a.Keys.Len, a.K)
	}
	return engine.Invalidf("lengths differ: dst has %d elements, and the inputs together have %d", a.Keys.Len, total)
}
