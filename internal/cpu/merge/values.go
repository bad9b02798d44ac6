package cpumerge

import (
	"context"
	"slices"
)

// A tagged key remembers its position in the input.
type tagged[T any] struct {
	key    T
	origin int
}

// MergeOrigins is [Merge], and returns each element's position in the
// concatenation of the runs. It writes dst only if it succeeds.
func MergeOrigins[T any](ctx context.Context, dst []T, runs [][]T, o Order[T]) ([]int, error) {
	taggedRuns, first := make([][]tagged[T], len(runs)), 0
	for i, run := range runs {
		taggedRuns[i] = tag(run, first)
		first += len(run)
	}
	rows := make([]tagged[T], len(dst))
	if err := Merge(ctx, rows, taggedRuns, byKey(o)); err != nil {
		return nil, err
	}
	return untag(dst, rows), nil
}

// SortOrigins is [Sort], and returns each element's former position. It changes
// s only if it succeeds.
func SortOrigins[T any](ctx context.Context, s []T, o Order[T]) ([]int, error) {
	rows := tag(s, 0)
	if err := Sort(ctx, rows, byKey(o)); err != nil {
		return nil, err
	}
	return untag(s, rows), nil
}

// Gather sets dst[i] to element origins[i] of the concatenation of the runs, of
// which dst may be one.
func Gather[V any](dst []V, runs [][]V, origins []int) {
	all := slices.Concat(runs...)
	spread(len(dst), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			dst[i] = all[origins[i]]
		}
	})
}

func byKey[T any](o Order[T]) Order[tagged[T]] {
	return byLess(func(a, b tagged[T]) bool { return o.Less(a.key, b.key) })
}

func tag[T any](keys []T, first int) []tagged[T] {
	rows := make([]tagged[T], len(keys))
	spread(len(keys), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			rows[i] = tagged[T]{keys[i], first + i}
		}
	})
	return rows
}

func untag[T any](keys []T, rows []tagged[T]) []int {
	origins := make([]int, len(rows))
	spread(len(rows), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			keys[i], origins[i] = rows[i].key, rows[i].origin
		}
	})
	return origins
}
