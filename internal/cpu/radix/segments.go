package cpuradix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// sortSegments sorts each segment of rows that are at home.
func (j job[W, P]) sortSegments(ctx context.Context, offsets *segments.Offsets, workers int, meter *progress.Meter) {
	n := len(j.home.ranks)
	alone := func(_, first, last int) {
		begin := offsets.At(first)
		spare := j.spare.slice(begin, n) // its start serves every segment, and stays in the cache
		for i, lo := first, begin; i < last; i++ {
			hi := offsets.At(i + 1)
			if home := j.home.slice(lo, hi); hi-lo <= insertionLimit {
				insertionSort(home, j.mask)
			} else {
				job[W, P]{home: home, spare: spare.slice(0, hi-lo), mask: j.mask}.sort(ctx, 1, nil)
			}
			lo = hi
		}
		meter.Add(2 * (offsets.At(last) - begin))
	}
	offsets.Share(ctx, n, grain, workers, alone, func(i, workers int) {
		lo, hi := offsets.At(i), offsets.At(i+1)
		job[W, P]{home: j.home.slice(lo, hi), spare: j.spare.slice(lo, hi), mask: j.mask}.sort(ctx, workers, meter)
	})
}
