package conformance_test

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// BenchmarkCancellation cancels calls on ten million elements at several points of their
// work on the CPU, and reports the longest that one then takes to return.
func BenchmarkCancellation(b *testing.B) {
	const n, points = 10_000_000, 6
	e := testkit.Open(b, engine.Config{Backend: engine.CPU})
	input := sortcase.Keys[int64](sortcase.Uniform, n, 1)
	keys, index, merged := make([]int64, n), make([]int, n), make([]int64, n)
	names, mergedNames := make([]string, n), make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	halves := slices.Clone(input)
	require.NoError(b, radix.Sort(b.Context(), halves, radix.On(e), radix.Segments(module.Host([]int{0, n / 2, n}))))
	for _, c := range []struct {
		name string
		call func(context.Context) error
	}{
		{"Sort", func(ctx context.Context) error { return radix.Sort(ctx, keys, radix.On(e)) }},
		{"SortPairs", func(ctx context.Context) error { return radix.SortPairs(ctx, keys, index, radix.On(e)) }},
		{"SortPairs-strings", func(ctx context.Context) error { return radix.SortPairs(ctx, keys, names, radix.On(e)) }},
		{"Argsort", func(ctx context.Context) error { return radix.Argsort(ctx, index, keys, radix.On(e)) }},
		{"SortStrings", func(ctx context.Context) error { return radix.SortStrings(ctx, mergedNames, radix.On(e)) }},
		{"SortFunc", func(ctx context.Context) error { return merge.SortFunc(ctx, keys, cmp.Compare, merge.On(e)) }},
		{"Slices-strings", func(ctx context.Context) error {
			values := merge.Values(module.Host(mergedNames), module.Host(names[:n/2]), module.Host(names[n/2:]))
			return merge.Slices(ctx, merged, halves[:n/2], halves[n/2:], values, merge.On(e))
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			run := func(patience time.Duration) time.Duration {
				copy(keys, input)
				copy(mergedNames, names)
				runtime.GC()
				start := time.Now()
				ctx, cancel := context.WithTimeout(b.Context(), patience)
				defer cancel()
				if err := c.call(ctx); err != nil {
					require.ErrorIs(b, err, context.DeadlineExceeded)
				}
				return time.Since(start)
			}
			whole, longest := run(time.Hour), time.Duration(0)
			for b.Loop() {
				whole = min(whole, run(time.Hour))
				for point := range time.Duration(points) {
					patience := whole * (2*point + 1) / (2 * points)
					longest = max(longest, run(patience)-patience)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(whole.Seconds()*1000, "ms-whole")
			b.ReportMetric(longest.Seconds()*1000, "ms-to-return")
		})
	}
}
