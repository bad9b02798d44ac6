package conformance_test

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// allocated returns the bytes that f takes from the heap, with all pools empty.
func allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestManyRunsTakeLittleMemoryEach(t *testing.T) {
	skipUnderRace(t)
	const runs, length = 200_000, 8
	keys, dst := sortcase.Iota[int64](runs*length), make([]int64, runs*length)
	inputs, on := slices.Collect(slices.Chunk(keys, length)), merge.On(testkit.CPU(t).Engine)
	slices.Reverse(inputs)
	bytes := allocated(func() { require.NoError(t, merge.Runs(t.Context(), dst, inputs, on)) })
	assert.Less(t, bytes, 100*runs, "the copy of the keys included")
	assert.True(t, slices.Equal(keys, dst))
}

func TestACancelledCallTouchesNothing(t *testing.T) {
	const n = 1 << 18
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	keys, index, texts, e := make([]int, n), make([]int, n), make([]string, n), testkit.CPU(t).Engine
	for name, run := range map[string]func() error{
		"SortPairs":   func() error { return radix.SortPairs(ctx, keys, texts, radix.On(e)) },
		"Argsort":     func() error { return radix.Argsort(ctx, index, keys, radix.On(e)) },
		"SortStrings": func() error { return radix.SortStrings(ctx, texts, radix.On(e)) },
		"TopK":        func() error { _, _, err := radix.TopK(ctx, keys, n, radix.On(e)); return err },
		"SortFunc": func() error {
			return merge.SortFunc(ctx, keys, cmp.Compare, merge.On(e), merge.Values(module.Host(texts)))
		},
	} {
		assert.Less(t, allocated(func() { assert.ErrorIs(t, run(), context.Canceled) }), n, name)
	}
}
