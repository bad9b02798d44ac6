package conformance_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestRadixRouting(t *testing.T) { t.Run("standin", testRouting) }

func testRouting(t *testing.T) {
	e := testkit.Open(t, engine.Config{Backend: engine.Automatic, DriverPath: standin.New(t, standin.Config{SourceDirs: []string{rowSources}}).Path()})
	b := testkit.Backend{Engine: e}
	sort := func(form callForm, n int) module.Stats {
		checkCall(t, b, radixCall{op: opPairs, form: form}, sortcase.Iota[uint32](n), sortcase.Iota[int](n))
		return e.Stats()
	}
	require.Equal(t, module.Stats{CPUCalls: 1, SmallCalls: 1}, sort(formSlices, 1000), "a small slice does not start CUDA")
	const medium = 1 << 15
	for range 1<<22/medium - 1 {
		require.NoError(t, radix.SortPairs(t.Context(), make([]uint32, medium), make([]uint32, medium), radix.On(e)))
		require.Empty(t, e.Stats().GPU, "nor do a few larger ones")
	}
	require.Zero(t, sort(formSlices, medium).GPUCalls, "once they add up, it starts, but no call waits for that")
	require.Eventually(t, func() bool { return (*engine.Engine)(e).StartDelay() == 0 }, 5*time.Minute, time.Millisecond)
	require.EqualValues(t, 1, sort(formSlices, medium).GPUCalls, "from then on, each repays the trip")
	require.EqualValues(t, 1, sort(formSlices, 1000).GPUCalls, "but a small one does not")
	require.EqualValues(t, 2, sort(formBuffers, 3).GPUCalls, "a buffer that is there already")

	if simd.Has[uint32]() { // which keeps bare keys for longer
		require.NoError(t, radix.Sort(t.Context(), make([]uint32, 29_000), radix.On(e)))
		require.EqualValues(t, 2, e.Stats().GPUCalls)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	require.NoError(t, radix.Sort(t.Context(), make([]uint32, 60_000), radix.On(e)))
	require.EqualValues(t, 3, e.Stats().GPUCalls)
}

func TestTopKRouting(t *testing.T) {
	t.Parallel()
	e := testkit.Open(t, engine.Config{Backend: engine.Automatic, DriverPath: standin.New(t, standin.Config{}).Path()})
	gpuCalls := func(form callForm, n, k int) int64 {
		checkTopK[int](t, testkit.Backend{Engine: e}, radixCall{form: form}, sortcase.Iota[uint32](n), sortcase.Iota[int](k))
		return e.Stats().GPUCalls
	}
	require.EqualValues(t, 1, gpuCalls(formBuffers, 3, 1), "a buffer that is there already")
	require.EqualValues(t, 1, gpuCalls(formSlices, 1000, 1000), "a small slice")
	require.EqualValues(t, 1, gpuCalls(formSlices, 10_000, 10), "a few of a larger one")
	require.EqualValues(t, 2, gpuCalls(formSlices, 10_000, 500), "many of them")
	if cores := runtime.GOMAXPROCS(0); cores <= 4 { // or else the stand-in would take long
		require.EqualValues(t, 3, gpuCalls(formSlices, 130_000*cores, 10), "a few of a large one")
	}
}

func TestMergeRouting(t *testing.T) { t.Run("standin", testMergeRouting) }

func testMergeRouting(t *testing.T) {
	d := standin.New(t, standin.Config{SourceDirs: []string{rowSources}})
	e := testkit.Open(t, engine.Config{Backend: engine.Automatic, DriverPath: d.Path()})
	sortRows := func(n int) error {
		return merge.Sort(t.Context(), randomRows[rows.Small](rows.Lawful, n), rows.SmallOrder, merge.On(e))
	}
	mergeRuns := func(runs, n int) error {
		return merge.Runs(t.Context(), make([]uint32, n), slices.Collect(slices.Chunk(make([]uint32, n), n/runs)), merge.On(e))
	}
	require.NoError(t, errors.Join(sortRows(1000), mergeRuns(2, 12_000)))
	assert.Empty(t, d.Calls(), "a little work must not start CUDA")

	allocOf[byte](t, e, 1) // which does
	onGPU := func(err error) bool {
		require.NoError(t, err)
		return e.Stats().GPUCalls > 0
	}
	wide := randomRows[rows.Huge](rows.Lawful, 6000)
	assert.False(t, onGPU(errors.Join(sortRows(200), mergeRuns(1, 12_000), mergeRuns(2, 10_000), mergeRuns(4, 4000))))
	assert.False(t, onGPU(merge.SlicesBy(t.Context(), make([]rows.Huge, 12_000), wide, wide, rows.HugeOrder, merge.On(e))))
	require.NoError(t, errors.Join(sortRows(400), mergeRuns(2, 12_000), mergeRuns(4, 6000)))
	assert.Equal(t, []string{"order3.sort_tiles", "merge32.merge_two", "merge32.merge_four"}, d.Launches())
}
