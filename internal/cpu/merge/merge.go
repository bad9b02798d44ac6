package cpumerge

import (
	"context"
	"math/bits"
	"slices"
	"sort"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// A task has between these many elements: enough to repay a goroutine, and few
// enough for a cancellation to be noticed soon.
const (
	minTask = 1 << 12
	maxTask = 1 << 18
)

// Merge fills dst, which is as long as all the runs together, with their stable
// merge. The only error is the context's; dst is then partly written.
func Merge[T any](ctx context.Context, dst []T, runs [][]T, o Order[T]) error {
	rounds := bits.Len(uint(max(len(runs), 2) - 1))
	targets := [2][]T{dst}
	if rounds > 1 {
		targets[1] = make([]T, len(dst))
	}
	var err error
	for ; rounds > 0 && err == nil; rounds-- {
		runs, err = mergePairs(ctx, targets[(rounds-1)%2], runs, o)
	}
	return err
}

// A task merges a and b into dst.
type task[T any] struct{ dst, a, b []T }

// mergePairs merges the runs two by two into dst, and returns its runs.
func mergePairs[T any](ctx context.Context, dst []T, runs [][]T, o Order[T]) (merged [][]T, err error) {
	workers := parallel.Workers(len(dst), minTask)
	size := min(max(len(dst)/(4*workers), minTask), maxTask)
	var tasks []task[T]
	for pair := range slices.Chunk(runs, 2) {
		a, b := pair[0], []T(nil)
		if len(pair) == 2 {
			b = pair[1]
		}
		merged = append(merged, dst[:len(a)+len(b)])
		// Each cut is sought in what the last one left, so that no two can cross.
		for len(a)+len(b) > 0 {
			n := min(size, len(a)+len(b))
			i := mergePath(a, b, n, o.Less)
			tasks = append(tasks, task[T]{dst[:n], a[:i], b[:n-i]})
			dst, a, b = dst[n:], a[i:], b[n-i:]
		}
	}
	return merged, each(ctx, workers, len(tasks), func(i int) { o.merge(tasks[i].dst, tasks[i].a, tasks[i].b) })
}

// mergePath returns how many of the first n elements of the merge come from a.
func mergePath[T any](a, b []T, n int, less func(a, b T) bool) int {
	lo, hi := max(0, n-len(b)), min(n, len(a))
	return lo + sort.Search(hi-lo, func(i int) bool { return less(b[n-1-lo-i], a[lo+i]) })
}

// each runs the tasks in parallel. If it returns nil, it has skipped none.
func each(ctx context.Context, workers, tasks int, work func(task int)) error {
	parallel.Tasks(workers, tasks, func(_, task int) {
		if ctx.Err() == nil {
			work(task)
		}
	})
	return ctx.Err()
}
