package cputopk

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
)

// Without a margin, about every other threshold lets too few keys through.
func TestAThresholdThatFallsShortIsDrawnAgain(t *testing.T) {
	defer func(usual float64) { margin = usual }(margin)
	margin = 0
	const k = 1000
	keys, order := sortcase.Keys[float32](sortcase.Normal, 10_000, 1), keybits.Of[float32]()
	want := sortcase.Argsort(keys, order)[:k]
	for range 40 {
		top, index := make([]float32, k), make([]int, k)
		require.NoError(t, Selection{
			Keys: unsafe.Pointer(&keys[0]), N: len(keys), K: k, Order: order,
			Top: unsafe.Pointer(&top[0]), Index: Integers{unsafe.Pointer(&index[0]), int(unsafe.Sizeof(k))},
		}.Run(t.Context()))
		require.Equal(t, want, index)
		require.Equal(t, sortcase.Gather(keys, want), top)
	}
}
