// Package cpumerge is the CPU back end of package merge: a stable, parallel merge
// and merge sort whose output is the GPU's, bit for bit.
//
// Whatever an order answers, the result is a permutation of the input, and the
// order is asked only about the input's elements.
package cpumerge

import "cmp"

// An Order says which of two elements goes first.
type Order[T any] struct {
	Less  func(a, b T) bool
	merge func(dst, a, b []T) // stably, on one goroutine
}

// Func returns the order of a three-way comparison, or its opposite.
func Func[T any](compare func(a, b T) int, descending bool) Order[T] {
	if descending {
		return byLess(func(a, b T) bool { return compare(b, a) < 0 })
	}
	return byLess(func(a, b T) bool { return compare(a, b) < 0 })
}

func byLess[T any](less func(a, b T) bool) Order[T] {
	return Order[T]{less, func(dst, a, b []T) {
		i, j := 0, 0
		for i < len(a) && j < len(b) {
			second := oneIf(less(b[j], a[i]))
			dst[i+j] = *[2]*T{&a[i], &b[j]}[second]
			i, j = i+1-second, j+second
		}
		drain(dst[i+j:], a[i:], b[j:])
	}}
}

// Natural is Func(cmp.Compare, descending), without a call for each element.
func Natural[K cmp.Ordered](descending bool) Order[K] {
	return Order[K]{Func(cmp.Compare[K], descending).Less, func(dst, a, b []K) { mergeNatural(dst, a, b, descending) }}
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
	drain(dst[i+j:], a[i:], b[j:])
}

// oneIf compiles without a branch, which in a merge would be mispredicted half the time.
func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func drain[T any](dst, a, b []T) { copy(dst[copy(dst, a):], b) }
