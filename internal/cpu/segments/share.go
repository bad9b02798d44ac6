package segments

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Share spreads the segments of n elements over workers, of which each is worth
// at least grain elements. It requires that Check has passed, and starts nothing
// more once ctx is done.
//
// A worker calls alone for the segments from first up to last, which begin in one
// stretch of the elements. The last of a stretch may be long enough to keep its
// worker busy after the others. Such segments are left until all have finished,
// and together is then called for one after another, with the workers it repays.
func (o *Offsets) Share(ctx context.Context, n, grain, workers int, alone func(worker, first, last int), together func(segment, workers int)) {
	tasks := max(n/grain, 1)
	ends := make([]int, tasks) // 1 + a task's long segment, or 0
	parallel.Tasks(workers, tasks, func(worker, task int) {
		begin, end := parallel.Part(n, tasks, task)
		first, last := o.from(begin), o.from(end)
		if first < last && workers > 1 && o.Length(last-1) > max(n/(2*workers), 2*grain) {
			ends[task] = last
			last--
		}
		if first < last && ctx.Err() == nil {
			alone(worker, first, last)
		}
	})
	for _, end := range ends {
		if end > 0 && ctx.Err() == nil {
			together(end-1, min(parallel.Workers(o.Length(end-1), grain), workers))
		}
	}
}
