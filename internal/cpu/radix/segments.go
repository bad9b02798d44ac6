package cpuradix

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// sortSegments sorts each segment of rows that are at home.
func (j job[W, P]) sortSegments(ctx context.Context, offsets *segments.Offsets, workers int, meter *progress.Meter) {
	n := len(j.home.ranks)
	alone := func(_, first, last int) {
		begin := offsets.At(first)
		spare := j.spare.slice(begin, n) // its start serves every segment, and stays in the cache
		plain := j.isPlain()
		for i, lo := first, begin; i < last; i++ {
			hi := offsets.At(i + 1)
			switch home := j.home.slice(lo, hi); {
			case plain && hi-lo <= max(maxShort, simd.Leaf[W]()):
				sortShort(home.ranks)
			case hi-lo <= insertionLimit:
				insertionSort(home, j.mask)
			default:
				job[W, P]{home: home, spare: spare.slice(0, hi-lo), mask: j.mask}.sort(ctx, nil, nil)
			}
			lo = hi
		}
		meter.Add(2 * (offsets.At(last) - begin))
	}
	offsets.Share(ctx, n, grain, workers, alone, func(i, workers int) {
		team := parallel.NewTeam(workers)
		defer team.Close()
		lo, hi := offsets.At(i), offsets.At(i+1)
		job[W, P]{home: j.home.slice(lo, hi), spare: j.spare.slice(lo, hi), mask: j.mask}.sort(ctx, team, meter)
	})
}
