package cputopk

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/engine"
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
		require.NoError(t, Run(t.Context(), &call.Args{Keys: operand(keys), Result: operand(top), Index: operand(index), K: k, Order: order}))
		require.Equal(t, want, index)
		require.Equal(t, sortcase.Gather(keys, want), top)
	}
}

func operand[T any](s []T) call.Operand {
	return call.Operand{Operand: engine.Operand{Array: engine.ArrayOf(s), Size: int(unsafe.Sizeof(s[0]))}, Element: gather.Element[T]{}}
}
