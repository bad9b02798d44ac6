package conformance_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestProgress(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		n := 6001
		if !b.Device {
			n = 200_001
		}
		e := withLimit(t, b, manyPairsLimit).Engine

		p, seen := newManyPairs(n), []float64(nil)
		require.NoError(t, p.sort(t.Context(), e, radix.Progress(func(done float64) { seen = append(seen, done) })))
		p.requireSorted(t)
		assert.IsIncreasing(t, seen)
		assert.Equal(t, []float64{0, 1}, []float64{seen[0], seen[len(seen)-1]})

		// The sort runs on meanwhile, so it may end before it is stopped.
		for _, from := range []float64{0, 0.1, 0.6} {
			ctx, cancel := context.WithCancel(t.Context())
			p = newManyPairs(n)
			err := p.sort(ctx, e, radix.Progress(func(done float64) {
				if done >= from {
					cancel()
				}
			}))
			cancel()
			if p.requireWhole(t); err != nil || from == 0 {
				require.ErrorIs(t, err, context.Canceled)
			}

			p = newManyPairs(n)
			assert.PanicsWithValue(t, "stop", func() {
				_ = p.sort(t.Context(), e, radix.Progress(func(done float64) {
					if done >= from {
						panic("stop")
					}
				}))
			})
			p.requireWhole(t)
		}
	})
}

func TestProgressIsRefusedWhereNothingIsWaitedFor(t *testing.T) {
	e := testkit.Open(t, engine.Config{Backend: engine.CPU})
	stream, err := e.NewStream()
	require.NoError(t, err)
	keys, never := allocOf[int](t, e, 3), radix.Progress(func(float64) { t.Error("reported") })
	for _, options := range [][]radix.Option{{radix.Progress(nil)}, {never, never}, {never, radix.Async(stream)}, {never, radix.MeasureScratch(new(int))}} {
		err := radix.SortBuffer(t.Context(), keys, options...)
		require.ErrorIs(t, err, module.ErrInvalid)
		require.ErrorContains(t, err, "Progress")
	}
}

func TestSegmentsReportProgressAndCancel(t *testing.T) {
	cut := evenCut(100, 10_000)
	p := newManyPairs(cut.n)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e, offsets := testkit.Open(t, engine.Config{Backend: engine.CPU}), radix.Segments(module.Host(cut.offsets))
	require.ErrorIs(t, p.sort(ctx, e, offsets, radix.Progress(func(float64) { cancel() })), context.Canceled)
	p.requireWhole(t)

	var reports []float64
	require.NoError(t, p.sort(t.Context(), e, offsets, radix.Progress(func(done float64) { reports = append(reports, done) })))
	assert.IsIncreasing(t, reports)
	assert.InDelta(t, 1, reports[len(reports)-1], 0)
	require.NoError(t, sortcase.Diff(segmentedArgsort(p.input, cut.offsets, radixCall{op: opPairs}), p.positions))
}
