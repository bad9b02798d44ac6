package conformance_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// TestSegmentsAsyncCopiesOffsets reuses one pinned array for calls that are all
// still queued.
func TestSegmentsAsyncCopiesOffsets(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		offsets, err := module.Pinned[int](t.Context(), b.Engine, 2)
		require.NoError(t, err)
		s.open = append(s.open, stream, offsets)
		keys := placeArray(s, []int{9, 8, 7, 6, 5, 4})
		for at := 0; at < 6; at += 2 {
			copy(offsets.Elements(), []int{at, at + 2})
			require.NoError(t, radix.SortBuffer(background, keys.buffer, radix.Segments(offsets), radix.Async(stream)))
		}
		clear(offsets.Elements())
		require.NoError(t, stream.Sync(background))
		assert.Equal(t, []int{8, 9, 6, 7, 4, 5}, keys.read())
	})
}

// TestSegmentsPlannerPaths shrinks the planner's thresholds, so that small inputs
// get every size of block, and long segments take several levels.
func TestSegmentsPlannerPaths(t *testing.T) {
	t.Parallel()
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.Limits = engine.Limits{PassesFrom: 1, FewSegments: -1, Seed: 1}
		b.Engine = testkit.Open(t, b.Config)
		edges := cutOf("medium", 2, 513, 1440, 1441, 7, 3841, 4320, 7681, 8640)
		segmentedTrial[float32](nthCall(0), sortcase.Specials, edges, 0).run(t, b)
		segmentedTrial[int16](nthCall(1), sortcase.Zipf, edges, 1).run(t, b)
		segmentedTrial[uint8](nthCall(2), sortcase.Uniform, cutOf("medium", 0, 8641, 600, 4000, 8000), 2).run(t, b)
		for i, longest := range []int{1440, 2400, 5760, 8640, 15_360} { // the mean length chooses the block
			full := cutOf("full", 0, longest, longest-99, longest+1)
			segmentedTrial[int32](nthCall(0), sortcase.Zipf, full, i).run(t, b)
			segmentedTrial[uint16](nthCall(1+i%2), sortcase.Uniform, full, i).run(t, b)
		}

		b.Config.Limits = engine.Limits{Job: 150, Bins: 16, PassesFrom: 1, Seed: 1}
		b.Engine = testkit.Open(t, b.Config)
		for i, shape := range []sortcase.Shape{sortcase.Uniform, sortcase.Zipf, sortcase.FewUnique} {
			segmentedTrials[i*5%7](nthCall(i), shape, cutOf("long", 1, 9001, 2000, 17_000), i).run(t, b)
		}

		// The margins give a mean that suits a medium block, and the segment suits none.
		b.Config.Limits.FewSegments = -1
		b.Engine = testkit.Open(t, b.Config)
		segmentedTrial[uint32](nthCall(0), sortcase.Uniform, cutOf("between blocks", 1000, 3000), 0).run(t, b)
	})
}

// TestSegmentsIgnoreOldScratch gives two launched levels scratch that is full of
// small numbers, which could pass for what an earlier sort recorded.
func TestSegmentsIgnoreOldScratch(t *testing.T) {
	t.Parallel()
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.Limits = engine.Limits{Job: 150, Bins: 16, PassesFrom: 1, Seed: 1}
		b.Engine = testkit.Open(t, b.Config)
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		cut := evenCut(9001, 1)
		input := sortcase.Keys[uint32](sortcase.Uniform, cut.n, 1)
		keys, offsets := placeArray(s, input), radix.Segments(module.Host(cut.offsets))
		var size int
		require.NoError(t, radix.SortBuffer(background, keys.buffer, offsets, radix.MeasureScratch(&size)))
		scratch := placeArray(s, slices.Repeat([]byte{0, 4}, size/2+1)) // it starts at an odd address
		require.NoError(t, radix.SortBuffer(background, keys.buffer, offsets, radix.Scratch(scratch.buffer)))
		require.NoError(t, sortcase.Diff(slices.Sorted(slices.Values(input)), keys.read()))
	})
}

func TestSegmentsInPieces(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		scale := sizeFor(b, 100, 1)
		short := slices.Repeat([]int{0, 7, 1, 92}, 50*scale)
		cut := cutOf("short and long", 11, slices.Concat(short, []int{0, 7000 * scale}, short, []int{0})...)
		for i, op := range radixOps {
			limit := 12 * cut.n
			b := withLimit(t, b, limit)
			segmentedTrial[float64](radixCall{op: op, form: formSlices, descending: i == 1}, sortcase.Specials, cut, i).run(t, b)
			stats := b.Engine.Stats()
			assert.LessOrEqual(t, stats.PeakDeviceBytes, limit)
			assert.EqualValues(t, 1, stats.GPUCalls+stats.CPUCalls)
			requireRanOnBackend(t, b)
		}
	})
}
