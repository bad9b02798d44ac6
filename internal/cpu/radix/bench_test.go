package cpuradix

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
)

func BenchmarkSort(b *testing.B) {
	b.Run("u32", benchmarkSort[uint32])
	b.Run("u64", benchmarkSort[uint64])
	b.Run("f32", benchmarkSort[float32])
	b.Run("f64", benchmarkSort[float64])
}

func benchmarkSort[K keybits.Number](b *testing.B) {
	order := keybits.Of[K]()
	order.ByBits = true
	for _, shape := range sortcase.Shapes {
		for logN := 8; logN <= 24; logN += 2 {
			b.Run(fmt.Sprintf("%s/%d/radix", shape, logN), func(b *testing.B) {
				measure(b, shape, 1<<logN, func(keys []K) { require.NoError(b, Sort(b.Context(), keysOf(keys, order), nil)) })
			})
			b.Run(fmt.Sprintf("%s/%d/slices", shape, logN), func(b *testing.B) {
				measure(b, shape, 1<<logN, slices.Sort[[]K])
			})
		}
	}
}

// measure gives every trial new keys, which the branch predictor cannot learn.
func measure[K keybits.Number](b *testing.B, shape sortcase.Shape, n int, sort func([]K)) {
	keys := sortcase.Keys[K](shape, n, 0)
	sort(keys)
	var spent time.Duration
	for seed := uint64(1); b.Loop(); seed++ {
		sortcase.Fill(keys, shape, seed)
		start := time.Now()
		sort(keys)
		spent += time.Since(start)
	}
	b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(float64(spent.Nanoseconds())/float64(b.N*n), "ns/key")
}
