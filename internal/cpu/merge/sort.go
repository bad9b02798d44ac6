package cpumerge

import (
	"context"
	"slices"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

const (
	insertionRun = 4       // sorted by insertion
	blockRun     = minTask // sorted by one core, in its cache
)

// Sort sorts s stably. If the context ends or the order panics, s keeps all its
// elements, in some order.
func Sort[T any](ctx context.Context, s []T, o Order[T]) error {
	spare := make([]T, len(s))
	err := each(ctx, parallel.Workers(len(s), blockRun), (len(s)+blockRun-1)/blockRun, func(block int) {
		lo, hi := block*blockRun, min((block+1)*blockRun, len(s))
		sortBlock(s[lo:hi], spare[lo:hi], o)
	})
	doubleRuns(s, spare, blockRun, func(dst, src []T, run int) bool {
		if err == nil {
			_, err = mergePairs(ctx, dst, slices.Collect(slices.Chunk(src, run)), o)
		}
		return err == nil
	})
	return err
}

func sortBlock[T any](s, spare []T, o Order[T]) {
	for i := range s {
		for j := i; j%insertionRun > 0 && o.Less(s[j], s[j-1]); j-- {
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
			spread(len(s), func(lo, hi int) { copy(s[lo:hi], spare[lo:hi]) })
		}
	}()
	for ; run < len(s) && pass(sides[1-whole], sides[whole], run); run *= 2 {
		whole = 1 - whole
	}
}

// spread divides light work on n elements among the cores.
func spread(n int, work func(lo, hi int)) {
	parallel.Ranges(parallel.Workers(n, 4*minTask), n, func(_, lo, hi int) { work(lo, hi) })
}
