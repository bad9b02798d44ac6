package cpumerge

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// A tagged key remembers its position in the input.
type tagged[T any] struct {
	key    T
	origin uint64
}

// run merges, or sorts in place.
func run[T any](ctx context.Context, a *call.Args, o order[T]) error {
	switch keys := call.Elements[T](a.Keys.Array); {
	case len(a.Values) == 0 && a.InPlace():
		return sortStably(ctx, keys, a.Keys.Pointers, o, a.Meter)
	case a.InPlace():
		return sortTagged(ctx, a, keys, o)
	case a.Keys.SourceLen() > len(keys) || len(a.Values) > 0 && len(keys) <= minTask:
		mergeFirst(a, o)
		return nil
	case len(a.Values) > 0:
		return mergeTagged(ctx, a, keys, o)
	default:
		return mergeRuns(ctx, a, keys, a.Keys.Runs, o)
	}
}

func (o order[T]) ofTagged() func(a, b tagged[T]) int {
	if o.numbers != nil {
		return func(a, b tagged[T]) int { return o.numbers.Compare(a.key, b.key) }
	}
	return func(a, b tagged[T]) int { return o.compare(a.key, b.key) }
}

// sortTagged sorts a tagged copy of the keys, and moves nothing unless it succeeds.
func sortTagged[T any](ctx context.Context, a *call.Args, keys []T, o order[T]) error {
	rows, memory := scratch.Of[tagged[T]](len(keys), a.Keys.Pointers)
	defer memory.Release()
	tag(ctx, rows, keys, 0)
	if err := sortStably(ctx, rows, a.Keys.Pointers, order[tagged[T]]{compare: o.ofTagged(), descending: o.descending}, a.Meter); err != nil {
		return err
	}
	origins, originMemory := originsOf(rows)
	defer originMemory.Release()
	err := gather.Reorder(ctx, a.Values, origins)
	if err == nil {
		untag(keys, rows)
	}
	return err
}

// mergeTagged merges a tagged copy of the runs.
func mergeTagged[T any](ctx context.Context, a *call.Args, keys []T, o order[T]) error {
	n := len(keys)
	both, memory := scratch.Of[tagged[T]](2*n, a.Keys.Pointers)
	defer memory.Release()
	inputs, rows, runs, first := both[:n], both[n:], make([]engine.Array, len(a.Keys.Runs)), 0
	for i, run := range a.Keys.Runs {
		tag(ctx, inputs[first:], call.Elements[T](run), first)
		runs[i] = engine.ArrayOf(inputs[first:][:run.Len])
		first += run.Len
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := mergeRuns(ctx, a, rows, runs, order[tagged[T]]{compare: o.ofTagged(), descending: o.descending}); err != nil {
		return err
	}
	untag(keys, rows)
	origins, originMemory := originsOf(rows)
	defer originMemory.Release()
	return gather.Reorder(ctx, a.Values, origins)
}

func originsOf[T any](rows []tagged[T]) ([]uint64, *scratch.Memory) {
	origins, memory := scratch.Get[uint64](len(rows))
	spread(len(rows), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			origins[i] = rows[i].origin
		}
	})
	return origins, memory
}

func untag[T any](keys []T, rows []tagged[T]) {
	spread(len(keys), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			keys[i] = rows[i].key
		}
	})
}

// tag gives up once ctx is done.
func tag[T any](ctx context.Context, rows []tagged[T], keys []T, first int) {
	spread(len(keys), func(lo, hi int) {
		for i := lo; i < hi && (i%maxTask > 0 || ctx.Err() == nil); i++ {
			rows[i] = tagged[T]{keys[i], uint64(first + i)}
		}
	})
}

// spread divides light work on n elements among the cores.
func spread(n int, work func(lo, hi int)) {
	parallel.Ranges(parallel.Workers(n, 4*minTask), n, func(_, lo, hi int) { work(lo, hi) })
}
