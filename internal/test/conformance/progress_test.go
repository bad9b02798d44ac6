package conformance_test

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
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

func TestProgressOfMergesAndTopK(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		n := 30_000
		if !b.Device {
			n = 1 << 20
		}
		ctx, e := t.Context(), withLimit(t, b, 200_000).Engine
		keys := sortcase.Iota[int64](n)
		for name, run := range map[string]func(report func(float64)) error{
			"merge": func(report func(float64)) error {
				return merge.Runs(ctx, make([]int64, n), slices.Collect(slices.Chunk(keys, n/5)), merge.On(e), merge.Progress(report))
			},
			"sort": func(report func(float64)) error {
				return merge.SortFunc(ctx, shuffled(1<<17), cmp.Compare, merge.On(e), merge.Progress(report))
			},
			"top-k": func(report func(float64)) error {
				_, _, err := radix.TopK(ctx, keys, 5, radix.On(e), radix.Progress(report))
				return err
			},
		} {
			// The work does not wait for a report, so a quick call may have none between its ends.
			var seen []float64
			for tries := 0; len(seen) <= 2; tries++ {
				require.Less(t, tries, 1000, "%s reports only its ends", name)
				seen = nil
				require.NoError(t, run(func(done float64) { seen = append(seen, done) }), name)
				require.IsIncreasing(t, seen, name)
				require.Equal(t, []float64{0, 1}, []float64{seen[0], seen[len(seen)-1]}, name)
			}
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
