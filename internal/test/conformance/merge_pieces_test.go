package conformance_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

func TestMergeSortInPieces(t *testing.T) {
	testkit.Devices(t, standin.Config{SourceDirs: []string{rowSources}}, func(t *testing.T, b testkit.Backend) {
		n := sizeFor(b, 400_009, 3001)
		limit := 14 * n // less than the rows alone
		b.Config.Backend, b.Config.IgnoreThresholds = engine.Automatic, true
		b = withLimit(t, b, limit)

		pairRows.check(t, b, mergeCall{}, randomRows[rows.Pair](rows.Lawful, n), nil)
		pairRows.check(t, b, mergeCall{descending: true, values: manyValues}, randomRows[rows.Pair](rows.Lawful, n/2), nil)
		smallRows.check(t, b, mergeCall{values: oneValue, offset: 1}, randomRows[rows.Small](rows.Lawful, 2*n), nil)
		pairRows.checkWhole(t, b, mergeCall{values: oneValue}, randomRows[rows.Pair](rows.Erratic, n), nil)
		stats := b.Engine.Stats()
		assert.LessOrEqual(t, stats.PeakDeviceBytes, limit)
		assert.EqualValues(t, 4, stats.GPUCalls)
		assert.Zero(t, stats.CPUCalls)
	})
}

func TestMergeInPieces(t *testing.T) {
	testkit.Devices(t, standin.Config{SourceDirs: []string{rowSources}}, func(t *testing.T, b testkit.Backend) {
		n := sizeFor(b, 400_009, 3001)
		limit := 7 * n // less than the keys and their output
		b.Config.ChunkBytes = n / 50 &^ 7
		b = withLimit(t, b, limit)

		numberAPI[uint32]().check(t, b, mergeCall{}, sortcase.Keys[uint32](sortcase.Uniform, n, 1), []int{n / 3, n - n/3})
		numberAPI[float32]().check(t, b, mergeCall{descending: true, values: manyValues}, sortcase.Keys[float32](sortcase.Specials, n, 2), unevenRuns(n, 9))
		numberAPI[uint8]().check(t, b, mergeCall{values: oneValue}, sortcase.Keys[uint8](sortcase.Equal, n, 3), unevenRuns(n, 70))
		pairRows.check(t, b, mergeCall{values: oneValue, offset: 1}, randomRows[rows.Pair](rows.Lawful, n), unevenRuns(n, 3))
		pairRows.checkWhole(t, b, mergeCall{}, randomRows[rows.Pair](rows.Erratic, n), unevenRuns(n, 5))
		assert.LessOrEqual(t, b.Engine.Stats().PeakDeviceBytes, limit)
		assert.EqualValues(t, 5, b.Engine.Stats().GPUCalls)
		requireRanOnBackend(t, b)
	})
}

func TestAMergeOfTooManyPiecesIsRefused(t *testing.T) {
	run, dst := make([]uint32, 1000), make([]uint32, 2000)
	strict := testkit.StandIn(t, standin.Config{}, engine.Config{MemoryLimit: 10}).Engine
	assert.ErrorIs(t, merge.Slices(t.Context(), dst, run, run, merge.On(strict)), module.ErrOutOfMemory)

	automatic := testkit.StandIn(t, standin.Config{}, engine.Config{Backend: engine.Automatic, MemoryLimit: 10}).Engine
	assert.NoError(t, merge.Slices(t.Context(), dst, run, run, merge.On(automatic)))
	assert.EqualValues(t, 1, automatic.Stats().Fallbacks)
}
