package cpumerge

import (
	"context"
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

const (
	insertionRun = 4       // sorted by insertion
	blockRun     = minTask // sorted by one core, in its cache
)

// sortStably sorts s. If the context ends or the order panics, s keeps all its
// elements, in some order.
func sortStably[T any](ctx context.Context, s []T, o order[T], meter *progress.Meter) error {
	rounds := 1 + bits.Len(uint(max(len(s)-1, 0)/blockRun))
	spare, workers := make([]T, len(s)), parallel.Workers(len(s), minTask)
	err := each(ctx, workers, (len(s)+blockRun-1)/blockRun, func(block int) {
		lo, hi := block*blockRun, min((block+1)*blockRun, len(s))
		sortBlock(s[lo:hi], spare[lo:hi], o)
		meter.Add(2 * (hi - lo) / rounds)
	})
	doubleRuns(s, spare, blockRun, func(dst, src []T, run int) bool {
		if err == nil {
			var tasks []task[T]
			for lo := 0; lo < len(src); lo += 2 * run {
				middle, hi := min(lo+run, len(src)), min(lo+2*run, len(src))
				tasks = task[T]{dst[lo:hi], src[lo:middle], src[middle:hi]}.cut(tasks, len(src)/workers, o)
			}
			err = mergeAll(ctx, workers, tasks, o)
			meter.Add(2 * len(src) / rounds)
		}
		return err == nil
	})
	return err
}

func sortBlock[T any](s, spare []T, o order[T]) {
	for i := range s {
		for j := i; j%insertionRun > 0 && o.less(s[j], s[j-1]); j-- {
			s[j], s[j-1] = s[j-1], s[j]
		}
	}
	doubleRuns(s, spare, insertionRun, func(dst, src []T, run int) bool {
		for lo := 0; lo < len(src); lo += 2 * run {
			middle, hi := min(lo+run, len(src)), min(lo+2*run, len(src))
			o.merge(dst[lo:hi], src[lo:middle], src[middle:hi])
		}
		return true
	})
}

// doubleRuns has pass merge the runs of s, back and forth with spare, until one
// is left or pass fails. However it ends, s holds the last complete result.
func doubleRuns[T any](s, spare []T, run int, pass func(dst, src []T, run int) bool) {
	sides, whole := [2][]T{s, spare}, 0
	defer func() {
		if whole != 0 {
			gather.Copy(s, spare)
		}
	}()
	for ; run < len(s) && pass(sides[1-whole], sides[whole], run); run *= 2 {
		whole = 1 - whole
	}
}
