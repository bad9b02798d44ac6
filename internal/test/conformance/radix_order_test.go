package conformance_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/radix"
)

// The answers in this file are written out, so they hold the reference sort to
// the contracts too.

// checkAnswer requires the order want of each operation, on slices and buffers.
func checkAnswer[K radix.Key](t *testing.T, b testkit.Backend, ops []radixOp, c radixCall, keys []K, want ...int) {
	t.Helper()
	for _, c.op = range ops {
		require.Equal(t, want, sortcase.Argsort(keys, orderOf[K](c)), "the reference, for %v", c)
		for _, c.form = range callForms[:2] {
			checkCall(t, b, c, keys, want)
		}
	}
}

func float32sOf(bits ...uint32) []float32 {
	floats := make([]float32, len(bits))
	for i := range bits {
		floats[i] = math.Float32frombits(bits[i])
	}
	return floats
}

var (
	upward, downward  = radixCall{}, radixCall{descending: true}
	keysOnly, withTag = radixOps[:1], radixOps[1:]
)

func TestRadixSignedZeros(t *testing.T) {
	keys := []float64{0, math.Copysign(0, -1), 0, -1}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkAnswer(t, b, withTag, upward, keys, 3, 0, 1, 2)
		checkAnswer(t, b, withTag, downward, keys, 0, 1, 2, 3)
		checkAnswer(t, b, keysOnly, upward, keys, 3, 1, 0, 2)
		checkAnswer(t, b, keysOnly, downward, keys, 0, 2, 1, 3)

		// Even values of size zero make the sort stable.
		pairs := slices.Clone(keys)
		require.NoError(t, radix.SortPairs(t.Context(), pairs, make([]struct{}, 4), radix.On(b.Engine)))
		require.NoError(t, sortcase.Diff(sortcase.Gather(keys, []int{3, 0, 1, 2}), pairs))
	})
}

func TestRadixNaNs(t *testing.T) {
	keys := float32sOf(0x3F800000, 0xFFC00000, 0xFF800000, 0x7FC00000, 0)
	byBits := float32sOf(
		0x7F800001, 0x7FC00000, 0x7FFFFFFF, 0xFFFFFFFF, 0xFFC00000, 0xFF800001, // NaNs
		0xFF800000, 0x80000001, 0x80000000, 0x00000000, 0x00000001, 0x7F800000,
	)
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkAnswer(t, b, withTag, upward, keys, 1, 3, 2, 4, 0)
		checkAnswer(t, b, withTag, downward, keys, 0, 4, 2, 1, 3)
		checkAnswer(t, b, keysOnly, upward, keys, 3, 1, 2, 4, 0)
		checkAnswer(t, b, keysOnly, upward, byBits, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
		checkAnswer(t, b, keysOnly, downward, byBits, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
		checkAnswer(t, b, withTag, downward, byBits, 11, 10, 8, 9, 7, 6, 0, 1, 2, 3, 4, 5)

		for i, n := range []int{32, 33, 128, 129, 4097, 8193} {
			repeated := slices.Repeat(keys, n)[:n]
			for j := range radixOps {
				c := nthCall(3*i + j)
				checkCall(t, b, c, repeated, sortcase.Argsort(repeated, orderOf[float32](c)))
			}
		}
	})
}

func TestRadixSignedKeys(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkAnswer(t, b, radixOps, downward, []int32{0, 1, 0, math.MinInt32}, 1, 0, 2, 3)
		checkAnswer(t, b, radixOps, downward, []int16{-1, 32767, -32768, 0}, 1, 3, 0, 2)
		checkAnswer(t, b, radixOps, upward, []int8{127, -128, 0, -1}, 1, 3, 2, 0)
		checkAnswer(t, b, radixOps, radixCall{bits: []int{0, 2}}, []int64{0, 1, -1, -4}, 0, 3, 1, 2)
		checkAnswer(t, b, radixOps, radixCall{bits: []int{31, 32}}, []int32{1, -1, 0, -2}, 1, 3, 0, 2)
	})
}

func TestRadixEmptyBitRange(t *testing.T) {
	many := sortcase.Keys[uint32](sortcase.Uniform, 100_000, 1)
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for i, bit := range []int{0, 5, 32} {
			c := radixCall{bits: []int{bit, bit}, descending: i == 1}
			checkAnswer(t, b, radixOps, c, []uint32{3, 1, 2}, 0, 1, 2)
			c.op, c.form = radixOps[i], callForms[1+i]
			checkCall(t, b, c, many, sortcase.Iota[int](len(many)))
		}
	})
}
