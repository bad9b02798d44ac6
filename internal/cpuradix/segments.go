package cpuradix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
	"github.com/ptxsort/ptxsort/internal/segments"
)

// sortSegments sorts each segment of rows that are at home. A task is the
// segments that begin in one stretch of the rows. Its last may be long enough to
// keep one worker busy after the others, and is then shared among all.
func (j job[W, P]) sortSegments(ctx context.Context, offsets segments.Offsets, workers int, meter *progress.Meter) {
	n := len(j.home.ranks)
	tasks := max(n/grain, 1)
	long := make([]job[W, P], tasks)
	parallel.Tasks(workers, tasks, func(_, task int) {
		begin, end := parallel.Part(n, tasks, task)
		first, last := offsets.From(begin), offsets.From(end)
		if first == last || ctx.Err() != nil {
			return
		}
		begin = offsets.At(first)
		spare, done := j.spare.slice(begin, n), 0 // its start serves every segment, and stays in the cache
		for i, lo := first, begin; i < last; i++ {
			hi := offsets.At(i + 1)
			home, length := j.home.slice(lo, hi), hi-lo
			switch lo = hi; {
			case length <= insertionLimit:
				insertionSort(home, j.mask)
			case workers > 1 && length > max(n/(2*workers), 2*grain):
				long[task] = job[W, P]{home: home, spare: spare.slice(0, length), mask: j.mask}
				continue
			default:
				job[W, P]{home: home, spare: spare.slice(0, length), mask: j.mask}.sort(ctx, 1, nil)
			}
			done += length
		}
		meter.Add(2 * done)
	})
	for _, part := range long {
		if length := len(part.home.ranks); length > 0 {
			part.sort(ctx, min(parallel.Workers(length, grain), workers), meter)
		}
	}
}
