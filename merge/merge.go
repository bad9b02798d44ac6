package merge

import (
	"context"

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
	return merge(ctx, "merge.Slices", natural[K]{}, module.Host(dst), hosts(a, b), options)
}

// Buffers is [Slices] for buffers.
func Buffers[K Key](ctx context.Context, dst, a, b *module.Buffer[K], options ...Option) error {
	return merge(ctx, "merge.Buffers", natural[K]{}, dst, []*module.Buffer[K]{a, b}, options)
}

// Runs merges any number of sorted runs into dst, which must be as long as all
// together and overlap none. Where they tie, the earlier run's elements come first.
func Runs[S ~[]K, K Key](ctx context.Context, dst []K, runs []S, options ...Option) error {
	return merge(ctx, "merge.Runs", natural[K]{}, module.Host(dst), hosts(runs...), options)
}

// RunBuffers is [Runs] for buffers.
func RunBuffers[K Key](ctx context.Context, dst *module.Buffer[K], runs []*module.Buffer[K], options ...Option) error {
	return merge(ctx, "merge.RunBuffers", natural[K]{}, dst, runs, options)
}

// SlicesBy is [Slices] for elements that are sorted in a generated order.
func SlicesBy[T any](ctx context.Context, dst, a, b []T, order *Order[T], options ...Option) error {
	return merge(ctx, "merge.SlicesBy", order, module.Host(dst), hosts(a, b), options)
}

// BuffersBy is [SlicesBy] for buffers.
func BuffersBy[T any](ctx context.Context, dst, a, b *module.Buffer[T], order *Order[T], options ...Option) error {
	return merge(ctx, "merge.BuffersBy", order, dst, []*module.Buffer[T]{a, b}, options)
}

// RunsBy is [Runs] for elements that are sorted in a generated order.
func RunsBy[S ~[]T, T any](ctx context.Context, dst []T, runs []S, order *Order[T], options ...Option) error {
	return merge(ctx, "merge.RunsBy", order, module.Host(dst), hosts(runs...), options)
}

// RunBuffersBy is [RunsBy] for buffers.
func RunBuffersBy[T any](ctx context.Context, dst *module.Buffer[T], runs []*module.Buffer[T], order *Order[T], options ...Option) error {
	return merge(ctx, "merge.RunBuffersBy", order, dst, runs, options)
}

// Sort sorts s stably, in place, in a generated order.
func Sort[T any](ctx context.Context, s []T, order *Order[T], options ...Option) error {
	return sort(ctx, "merge.Sort", order, module.Host(s), options)
}

// SortBuffer is [Sort] for a buffer.
func SortBuffer[T any](ctx context.Context, buffer *module.Buffer[T], order *Order[T], options ...Option) error {
	return sort(ctx, "merge.SortBuffer", order, buffer, options)
}

// SortFunc sorts s stably, in place, like [slices.SortStableFunc] but on all the
// CPU's cores, whatever the engine. It calls compare from several goroutines at once.
// Its [Values] must be on the host.
func SortFunc[T any](ctx context.Context, s []T, compare func(a, b T) int, options ...Option) error {
	return sort(ctx, "merge.SortFunc", &Order[T]{compare: compare}, module.Host(s), options)
}

func hosts[S ~[]T, T any](slices ...S) []*module.Buffer[T] {
	buffers := make([]*module.Buffer[T], len(slices))
	for i, s := range slices {
		buffers[i] = module.Host([]T(s))
	}
	return buffers
}
