package cpumerge

import (
	"context"
	"math/bits"
	"sort"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// A task has between these many elements: enough to repay a goroutine, and few
// enough for a cancellation to be noticed soon.
const (
	minTask = 1 << 12
	maxTask = 1 << 16
)

// mergeGrain is the fewest elements of a merge that repay another core.
const mergeGrain = 2 * minTask

// A merger merges runs as the leaves of a binary tree.
type merger[T any] struct {
	order[T]
	ctx    context.Context
	meter  *progress.Meter
	rounds int // the tree's height
}

// mergeRuns fills dst, which is as long as all the runs together, with their stable
// merge. The only error is the context's; dst is then partly written.
func mergeRuns[T any](ctx context.Context, a *call.Args, dst []T, runs []engine.Array, o order[T]) error {
	if len(runs) == 1 {
		gather.Copy(dst, call.Elements[T](runs[0]))
		return nil
	}
	spare := dst // which two runs never touch
	if len(runs) > 2 {
		var memory *scratch.Memory
		spare, memory = scratch.Of[T](len(dst), a.Keys.Pointers)
		defer memory.Release()
	}
	m := merger[T]{o, ctx, a.Meter, bits.Len(uint(len(runs) - 1))}
	m.subtree(dst, spare, runs, parallel.Workers(len(dst), mergeGrain))
	return ctx.Err()
}

// subtree returns the merge of the runs: in dst, unless there is only one.
func (m merger[T]) subtree(dst, spare []T, runs []engine.Array, workers int) []T {
	if len(runs) == 1 {
		return call.Elements[T](runs[0])
	}
	left, right, n := runs[:len(runs)/2], runs[len(runs)/2:], 0
	for _, run := range left {
		n += run.Len
	}
	if workers == 1 && len(dst) <= maxTask {
		m.merge(dst, m.subtree(spare[:n], dst[:n], left, 1), m.subtree(spare[n:], dst[n:], right, 1))
	} else if m.ctx.Err() == nil {
		m.inParallel(dst, spare, runs, n, workers)
	}
	m.meter.Add(2 * len(dst) / m.rounds)
	return dst
}

// inParallel is subtree for several cores, or for long enough to be cancelled. The first
// half of the runs has n elements.
func (m merger[T]) inParallel(dst, spare []T, runs []engine.Array, n, workers int) {
	t, share := task[T]{dst: dst}, workers*n/max(len(dst), 1)
	parallel.Tasks(workers, 2, func(_, side int) {
		if side == 0 {
			t.a = m.subtree(spare[:n], dst[:n], runs[:len(runs)/2], max(share, 1))
		} else {
			t.b = m.subtree(spare[n:], dst[n:], runs[len(runs)/2:], max(workers-share, 1))
		}
	})
	if m.ctx.Err() == nil { // or else the halves may hold what is no element
		_ = mergeAll(m.ctx, workers, t.cut(len(dst)/workers, m.order), m.order) // mergeRuns asks the context
	}
}

// A task merges a and b into dst.
type task[T any] struct{ dst, a, b []T }

// cut returns t as several tasks for each worker's share of the elements. Each
// cut is sought in what the last one left, so that no two can cross.
func (t task[T]) cut(share int, o order[T]) (tasks []task[T]) {
	const tasksPerWorker = 4
	for size := min(max(share/tasksPerWorker, minTask), maxTask); len(t.dst) > 0; {
		n := min(size, len(t.dst))
		i := mergePath(t.a, t.b, n, o.less)
		tasks = append(tasks, task[T]{t.dst[:n], t.a[:i], t.b[:n-i]})
		t = task[T]{t.dst[n:], t.a[i:], t.b[n-i:]}
	}
	return tasks
}

// mergeAll runs the tasks in parallel. If it returns nil, it has skipped none.
func mergeAll[T any](ctx context.Context, workers int, tasks []task[T], o order[T]) error {
	parallel.Tasks(workers, len(tasks), func(_, i int) {
		if ctx.Err() == nil {
			o.merge(tasks[i].dst, tasks[i].a, tasks[i].b)
		}
	})
	return ctx.Err()
}

// mergePath returns how many of the first n elements of the merge come from a.
func mergePath[T any](a, b []T, n int, less func(a, b T) bool) int {
	lo, hi := max(0, n-len(b)), min(n, len(a))
	return lo + sort.Search(hi-lo, func(i int) bool { return less(b[n-1-lo-i], a[lo+i]) })
}
