package conformance_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/radix"
)

// shuffled returns a permutation of 0 to n-1.
func shuffled(n int) []uint32 {
	keys := sortcase.Iota[uint32](n)
	rand.New(rand.NewPCG(1, 2)).Shuffle(n, func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys
}

func convert[T radix.Key](numbers []int) []T {
	converted := make([]T, len(numbers))
	for i, x := range numbers {
		converted[i] = T(x)
	}
	return converted
}

func rawBytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// stableOrder returns the positions of input in its stable order.
func stableOrder[T any](input []T, compare func(a, b T) int, descending bool) []int {
	order := sortcase.Iota[int](len(input))
	slices.SortFunc(order, func(i, j int) int {
		if descending {
			return cmp.Or(compare(input[j], input[i]), i-j)
		}
		return cmp.Or(compare(input[i], input[j]), i-j)
	})
	return order
}

func isPermutation[T any](a, b []T) bool {
	surplus := make(map[string]int, len(a))
	for i := range a {
		surplus[string(rawBytes(a[i:i+1]))]++
	}
	for i := range b {
		element := string(rawBytes(b[i : i+1]))
		if surplus[element]--; surplus[element] < 0 {
			return false
		}
	}
	return len(a) == len(b)
}

func diffBits[T any](want, got []T) error {
	for i := range want {
		if !bytes.Equal(rawBytes(want[i:i+1]), rawBytes(got[i:i+1])) {
			return fmt.Errorf("element %d is %.16x, not %.16x", i, rawBytes(got[i:i+1]), rawBytes(want[i:i+1]))
		}
	}
	return nil
}

// hasEachPosition reports whether origins is a permutation of its own indices.
func hasEachPosition(origins []int) bool {
	seen := make([]bool, len(origins))
	for _, at := range origins {
		if at < 0 || at >= len(seen) || seen[at] {
			return false
		}
		seen[at] = true
	}
	return true
}
