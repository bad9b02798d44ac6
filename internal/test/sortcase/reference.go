package sortcase

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

// Compare returns the comparison that the contracts give to o.
func Compare[K keybits.Number](o keybits.Order) func(a, b K) int {
	ascending := cmp.Compare[K]
	switch {
	case o.Kind == keybits.Float && o.ByBits:
		ascending = compareByBits[K]
	case o.Hi-o.Lo < 8*o.Bytes:
		var flip uint64
		if o.Kind == keybits.Signed {
			flip = 1 << (8*o.Bytes - 1)
		}
		field := func(key K) uint64 { return (Bits(key) ^ flip) << (64 - o.Hi) >> (64 - o.Hi + o.Lo) }
		ascending = func(a, b K) int { return cmp.Compare(field(a), field(b)) }
	}
	if o.Descending {
		return func(a, b K) int { return ascending(b, a) }
	}
	return ascending
}

// compareByBits breaks the ties among floats: -0 before +0, and positive NaNs
// by rising payload before negative NaNs by falling payload.
func compareByBits[K keybits.Number](a, b K) int {
	if c := cmp.Compare(a, b); c != 0 || Bits(a) == Bits(b) {
		return c
	}
	sign := keybits.Of[K]().Sign()
	if !math.IsNaN(float64(a)) || Bits(a)&Bits(b)&sign != 0 {
		return cmp.Compare(Bits(b), Bits(a))
	}
	return cmp.Compare(Bits(a), Bits(b))
}

// Argsort returns the positions of keys in the stable order o.
func Argsort[K keybits.Number](keys []K, o keybits.Order) []int {
	compare := Compare[K](o)
	index := Iota[int](len(keys))
	slices.SortStableFunc(index, func(i, j int) int { return compare(keys[i], keys[j]) })
	return index
}

// Sort returns a copy of keys in the stable order o.
func Sort[K keybits.Number](keys []K, o keybits.Order) []K {
	return Gather(keys, Argsort(keys, o))
}

// Gather returns values[index[0]], values[index[1]], and so on.
func Gather[V any](values []V, index []int) []V {
	out := make([]V, len(index))
	for i, from := range index {
		out[i] = values[from]
	}
	return out
}

// Iota returns 0, 1, ..., n-1.
func Iota[K keybits.Number](n int) []K {
	out := make([]K, n)
	for i := range out {
		out[i] = K(i)
	}
	return out
}

// Diff describes the first place where got differs from want, bit for bit, or
// returns nil. It stays short however long the slices are.
func Diff[K keybits.Number](want, got []K) error {
	return diff(want, got, func(a, b K) bool { return Bits(a) == Bits(b) }, func(key K) string {
		return fmt.Sprintf("%v (%#x)", key, Bits(key))
	})
}

// DiffValues is [Diff] by the == operator.
func DiffValues[V comparable](want, got []V) error {
	return diff(want, got, func(a, b V) bool { return a == b }, func(v V) string { return fmt.Sprint(v) })
}

func diff[T any](want, got []T, same func(a, b T) bool, show func(T) string) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d elements, want %d", len(got), len(want))
	}
	for i := range want {
		if !same(want[i], got[i]) {
			return fmt.Errorf("element %d of %d is %s, want %s", i, len(want), show(got[i]), show(want[i]))
		}
	}
	return nil
}
