// Package cpumerge is the CPU back end of package merge: a stable, parallel merge
// and merge sort whose output is the GPU's, bit for bit.
//
// Whatever an order answers, the result is a permutation of the input, and the
// order is asked only about the input's elements.
package cpumerge

import (
	"cmp"
	"context"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
)

// Run carries out a merge, or a merge sort.
func Run(ctx context.Context, a *call.Args) error { return a.Comparison.OnCPU(ctx, a) }

// Func is the [call.Comparison] of a three-way comparison.
type Func[T any] func(a, b T) int

// Less compares two keys.
func (f Func[T]) Less(a, b unsafe.Pointer) bool { return f(*(*T)(a), *(*T)(b)) < 0 }

// OnCPU merges, or sorts in place.
func (f Func[T]) OnCPU(ctx context.Context, a *call.Args) error {
	return run(ctx, a, byLess(f.less(a.Order.Descending)))
}

func (f Func[T]) less(descending bool) func(a, b T) bool {
	if descending {
		return func(a, b T) bool { return f(b, a) < 0 }
	}
	return func(a, b T) bool { return f(a, b) < 0 }
}

// Natural is the Func of cmp.Compare, without a call for each element.
type Natural[K cmp.Ordered] struct{}

// Less compares two keys.
func (Natural[K]) Less(a, b unsafe.Pointer) bool { return cmp.Less(*(*K)(a), *(*K)(b)) }

// OnCPU merges.
func (Natural[K]) OnCPU(ctx context.Context, a *call.Args) error {
	descending := a.Order.Descending
	return run(ctx, a, order[K]{Func[K](cmp.Compare[K]).less(descending), func(dst, a, b []K) { mergeNatural(dst, a, b, descending) }})
}

// An order says which of two elements goes first.
type order[T any] struct {
	less  func(a, b T) bool
	merge func(dst, a, b []T) // stably, on one goroutine
}

func byLess[T any](less func(a, b T) bool) order[T] {
	return order[T]{less, func(dst, a, b []T) {
		i, j := 0, 0
		for i < len(a) && j < len(b) {
			second := oneIf(less(b[j], a[i]))
			dst[i+j] = *[2]*T{&a[i], &b[j]}[second]
			i, j = i+1-second, j+second
		}
		copyRest(dst[i+j:], a[i:], b[j:])
	}}
}

func mergeNatural[K cmp.Ordered](dst, a, b []K, descending bool) {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		x, y := a[i], b[j]
		second := oneIf(cmp.Less(y, x))
		if descending {
			second = oneIf(cmp.Less(x, y))
		}
		dst[i+j] = [2]K{x, y}[second]
		i, j = i+1-second, j+second
	}
	copyRest(dst[i+j:], a[i:], b[j:])
}

// oneIf compiles without a branch, which in a merge would be mispredicted half the time.
func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func copyRest[T any](dst, a, b []T) { copy(dst[copy(dst, a):], b) }
