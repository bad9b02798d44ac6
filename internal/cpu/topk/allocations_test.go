//go:build !race

package cputopk

import (
	"fmt"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/call"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
)

// evenSegments returns a top-k of count segments of one length.
func evenSegments(count, length, k int) *call.Args {
	offsets, results := make([]int, count+1), count*min(k, length)
	for i := range offsets {
		offsets[i] = i * length
	}
	return &call.Args{
		Keys: operand(sortcase.Keys[float64](sortcase.Normal, count*length, 1)), Offsets: operand(offsets),
		Result: operand(make([]float64, results)), Index: operand(make([]int, results)), ResultOffsets: operand(make([]int, count+1)),
		K: k, Order: keybits.Of[float64](),
	}
}

// The race detector makes pools drop what they are given, so this is not built with it.
func TestSegmentsDoNotAllocateOneByOne(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection empties them too
	for _, c := range []struct{ count, length int }{{1000, 2}, {1000, 30}, {100, 2000}, {50, 20_000}} {
		for _, k := range []int{1, c.length/20 + 1, c.length} {
			a := evenSegments(c.count, c.length, k)
			assert.Less(t, testing.AllocsPerRun(1, func() { require.NoError(t, Run(t.Context(), a)) }), 40.0, "top %d of %+v", k, c)
		}
		a := evenSegments(c.count, c.length, c.length)
		assert.Less(t, testing.AllocsPerRun(1, func() { require.NoError(t, cpuradix.Run(t.Context(), a)) }), 40.0, "argsort of %+v", c)
	}
}

func BenchmarkSegments(b *testing.B) {
	for _, c := range []struct{ length, k int }{{2, 1}, {30, 10}, {2000, 10}, {20_000, 20_000}} {
		b.Run(fmt.Sprintf("top %d of %d", c.k, c.length), func(b *testing.B) {
			a := evenSegments(2_000_000/c.length, c.length, c.k)
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, Run(b.Context(), a))
			}
		})
	}
}
