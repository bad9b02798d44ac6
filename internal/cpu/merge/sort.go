package cpumerge

import (
	"context"
	"math/bits"
	"reflect"
	"sort"

	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

const (
	insertionRun = 20 // the longest run that starts a merge sort
	trimFrom     = 64 // the fewest elements of a merge that repay searching them
)

// SortFew sorts s stably on the calling goroutine. If compare panics, s keeps all its elements.
func SortFew[T any](s []T, compare func(a, b T) int, descending bool) {
	o := order[T]{compare: compare, descending: descending}
	if len(s) <= insertionRun {
		o.insertionSort(s, 0)
	} else if sorted := o.sortedPrefix(s); sorted < len(s) {
		spare, memory := scratch.Of[T](len(s), engine.HasPointers(reflect.TypeFor[T]()))
		defer memory.Release()
		o.sortHere(s, spare, sorted)
	}
}

// sortStably sorts s. If the context ends or the order panics, s keeps all its
// elements, in some order.
func sortStably[T any](ctx context.Context, s []T, pointers bool, o order[T], meter *progress.Meter) error {
	sorted := 0
	for ; sorted < len(s) && ctx.Err() == nil; sorted-- {
		end := min(sorted+maxTask, len(s))
		if sorted += o.sortedPrefix(s[sorted:end]); sorted < end || end == len(s) {
			break
		}
	}
	if sorted < len(s) && ctx.Err() == nil {
		spare, memory := scratch.Of[T](len(s), pointers)
		defer memory.Release()
		m := merger[T]{o, ctx, meter, 1 + bits.Len(uint((len(s)-1)/minTask))}
		m.sort(s, spare, sorted, parallel.Workers(len(s), minTask))
	}
	return ctx.Err()
}

// sort sorts s, of which so many elements at the start are in order already.
func (m merger[T]) sort(s, spare []T, sorted, workers int) {
	if sorted >= len(s) || m.ctx.Err() != nil {
		return
	}
	if len(s) <= minTask {
		m.sortHere(s, spare, sorted)
		m.meter.Add(2 * len(s) / m.rounds)
		return
	}
	share := max(workers/2, 1)
	middle := len(s) / max(workers, 2) * share
	parallel.Tasks(workers, 2, func(_, side int) {
		if side == 0 {
			m.sort(s[:middle], spare[:middle], sorted, share)
		} else {
			m.sort(s[middle:], spare[middle:], sorted-middle, max(workers-share, 1))
		}
	})
	defer m.meter.Add(2 * len(s) / m.rounds)
	if m.ctx.Err() != nil {
		return
	}
	lo, hi := m.overlap(s, middle)
	t, merged := task[T]{s[lo:hi], spare[lo:middle], spare[middle:hi]}, false
	gather.Copy(spare[lo:hi], t.dst)
	defer func() {
		if !merged {
			gather.Copy(t.dst, spare[lo:hi])
		}
	}()
	merged = mergeAll(m.ctx, workers, t.cut(len(t.dst)/workers, m.order), m.order) == nil
}

// sortHere is sort on one goroutine.
func (o order[T]) sortHere(s, spare []T, sorted int) {
	if sorted >= len(s) {
		return
	}
	if len(s) <= insertionRun {
		o.insertionSort(s, sorted)
		return
	}
	middle := len(s) / 2
	o.sortHere(s[:middle], spare, sorted)
	o.sortHere(s[middle:], spare, sorted-middle)
	lo, hi := o.overlap(s, middle)
	if lo == hi {
		return
	}
	s, spare, middle = s[lo:hi], spare[:hi-lo], middle-lo
	copy(spare, s)
	merged := false
	defer func() {
		if !merged {
			copy(s, spare)
		}
	}()
	if a, b := spare[:middle], spare[middle:]; o.less(b[len(b)-1], a[0]) {
		copyRest(s, b, a)
	} else {
		o.merge(s, a, b)
	}
	merged = true
}

// overlap returns a range of s outside which the merge of its two runs moves nothing.
// Unless it is empty, it has elements of both.
func (o order[T]) overlap(s []T, middle int) (lo, hi int) {
	switch {
	case !o.less(s[middle], s[middle-1]):
		return middle, middle
	case len(s) < trimFrom:
		return 0, len(s)
	}
	lo = sort.Search(middle-1, func(i int) bool { return o.less(s[middle], s[i]) })
	return lo, middle + 1 + sort.Search(len(s)-middle-1, func(i int) bool { return !o.less(s[middle+1+i], s[middle-1]) })
}

// sortedPrefix returns how many elements at the start of s are in order. Only an order
// with a comparison sorts, so this and insertionSort call that directly.
func (o order[T]) sortedPrefix(s []T) int {
	swap := o.swap()
	for i := 1; i < len(s); i++ {
		if o.compare(s[i-swap], s[i-1+swap]) < 0 {
			return i
		}
	}
	return len(s)
}

func (o order[T]) insertionSort(s []T, sorted int) {
	swap := o.swap()
	for i := max(sorted, 1); i < len(s); i++ {
		for j := i; j > 0 && o.compare(s[j-swap], s[j-1+swap]) < 0; j-- {
			s[j], s[j-1] = s[j-1], s[j]
		}
	}
}

// swap is 1 if the comparison takes two neighbours in their input order, and 0 if reversed.
func (o order[T]) swap() int {
	if o.descending {
		return 1
	}
	return 0
}
