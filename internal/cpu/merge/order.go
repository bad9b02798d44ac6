// Package cpumerge is the CPU back end of package merge: a stable, parallel merge
// and merge sort whose output is the GPU's, bit for bit.
//
// Whatever an order answers, the result is a permutation of the input, and the
// order is asked only about the input's elements.
package cpumerge

import (
	"cmp"
	"context"
	"sort"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Run carries out a merge, or a merge sort.
func Run(ctx context.Context, a *call.Args) error { return a.Comparison.OnCPU(ctx, a) }

// Func is the [call.Comparison] of a three-way comparison.
type Func[T any] func(a, b T) int

// Less compares two keys.
func (f Func[T]) Less(a, b unsafe.Pointer) bool { return f(*(*T)(a), *(*T)(b)) < 0 }

// OnCPU merges, or sorts in place.
func (f Func[T]) OnCPU(ctx context.Context, a *call.Args) error {
	return run(ctx, a, order[T]{compare: f, descending: a.Order.Descending})
}

// Natural is the Func of cmp.Compare, without a call for each element.
type Natural[K keybits.Number] struct{}

// Less compares two keys.
func (Natural[K]) Less(a, b unsafe.Pointer) bool { return cmp.Less(*(*K)(a), *(*K)(b)) }

// OnCPU merges.
func (n Natural[K]) OnCPU(ctx context.Context, a *call.Args) error {
	return run(ctx, a, order[K]{numbers: n, descending: a.Order.Descending})
}

// Compare is cmp.Compare.
func (Natural[K]) Compare(a, b K) int { return cmp.Compare(a, b) }

// Merge has no branch on the keys, which would be mispredicted half the time.
func (Natural[K]) Merge(dst, a, b []K, descending bool) {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		x, y, second := a[i], b[j], 0
		before := cmp.Less(y, x)
		if descending {
			before = cmp.Less(x, y)
		}
		if before {
			second = 1
		}
		dst[i+j] = [2]K{x, y}[second]
		i, j = i+1-second, j+second
	}
	copyRest(dst[i+j:], a[i:], b[j:])
}

// numbers is a Natural, where its type is not known to be ordered.
type numbers[T any] interface {
	Compare(a, b T) int
	Merge(dst, a, b []T, descending bool)
}

// An order says which of two elements goes first. It holds no closure of ours, which
// a small call would have to allocate.
type order[T any] struct {
	compare    func(a, b T) int // or else
	numbers    numbers[T]
	descending bool
}

func (o order[T]) less(a, b T) bool {
	if o.descending {
		a, b = b, a
	}
	if o.numbers != nil {
		return o.numbers.Compare(a, b) < 0
	}
	return o.compare(a, b) < 0
}

// merge merges stably, on one goroutine.
func (o order[T]) merge(dst, a, b []T) {
	switch {
	case len(a) == 0 || len(b) == 0:
		copyRest(dst, a, b)
	case o.numbers != nil:
		o.numbers.Merge(dst, a, b, o.descending)
	default:
		o.mergeByCalls(dst, a, b)
	}
}

// mergeByCalls branches on each comparison, whose own branches have just taught the
// predictor. Where one run keeps winning, it searches for the end of the streak.
func (o order[T]) mergeByCalls(dst, a, b []T) {
	streak := 16
	if len(dst) < trimFrom { // and so not worth counting
		streak = trimFrom
	}
	for len(a) > 0 && len(b) > 0 {
		i, j := 0, 0
		for i+j < streak && i < len(a) && j < len(b) {
			if o.descending && o.compare(a[i], b[j]) < 0 || !o.descending && o.compare(b[j], a[i]) < 0 {
				dst[i+j], j = b[j], j+1
			} else {
				dst[i+j], i = a[i], i+1
			}
		}
		switch {
		case i == streak:
			i += copy(dst[i:], a[i:][:gallop(len(a)-i, func(k int) bool { return o.less(b[0], a[streak+k]) })])
		case j == streak:
			j += copy(dst[j:], b[j:][:gallop(len(b)-j, func(k int) bool { return !o.less(b[streak+k], a[0]) })])
		}
		dst, a, b = dst[i+j:], a[i:], b[j:]
	}
	copyRest(dst, a, b)
}

// gallop is sort.Search for an answer that is likely to be small.
func gallop(n int, past func(int) bool) int {
	lo, step := 0, 4
	for ; lo+step <= n && !past(lo+step-1); step *= 4 {
		lo += step
	}
	return lo + sort.Search(min(step-1, n-lo), func(k int) bool { return past(lo + k) })
}

func copyRest[T any](dst, a, b []T) { copy(dst[copy(dst, a):], b) }
