package cpumerge

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// A tagged key remembers its position in the input.
type tagged[T any] struct {
	key    T
	origin uint64
}

// run merges, or sorts in place. With values it orders a tagged copy of the keys, and
// writes nothing unless that succeeds.
func run[T any](ctx context.Context, a *call.Args, o order[T]) error {
	keys := call.Elements[T](a.Keys.Array)
	if len(a.Values) == 0 && a.InPlace() {
		return sortStably(ctx, keys, o, a.Meter)
	} else if len(a.Values) == 0 {
		return mergeRuns(ctx, a, keys, a.Keys.Runs, o)
	}

	var err error
	rows := make([]tagged[T], len(keys))
	byKey := byLess(func(a, b tagged[T]) bool { return o.less(a.key, b.key) })
	if a.InPlace() {
		tag(rows, keys, 0)
		err = sortStably(ctx, rows, byKey, a.Meter)
	} else {
		inputs, runs, first := make([]tagged[T], len(keys)), make([]engine.Array, len(a.Keys.Runs)), 0
		for i, run := range a.Keys.Runs {
			tag(inputs[first:], call.Elements[T](run), first)
			runs[i] = engine.ArrayOf(inputs[first:][:run.Len])
			first += run.Len
		}
		err = mergeRuns(ctx, a, rows, runs, byKey)
	}
	if err != nil {
		return err
	}
	origins := make([]uint64, len(keys))
	spread(len(keys), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			keys[i], origins[i] = rows[i].key, rows[i].origin
		}
	})
	gather.Permute(a.Values, origins)
	return nil
}

func tag[T any](rows []tagged[T], keys []T, first int) {
	spread(len(keys), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			rows[i] = tagged[T]{keys[i], uint64(first + i)}
		}
	})
}

// spread divides light work on n elements among the cores.
func spread(n int, work func(lo, hi int)) {
	parallel.Ranges(parallel.Workers(n, 4*minTask), n, func(_, lo, hi int) { work(lo, hi) })
}
