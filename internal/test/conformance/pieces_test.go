package conformance_test

import (
	"context"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestPieces(t *testing.T) {
	onSlices := func(op radixOp, descending bool, bits []int, values ...valueArray) radixCall {
		return radixCall{op: op, form: formSlices, descending: descending, bits: bits, values: values}
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		n := sizeFor(b, 400_009, 6007)
		b.Config.ChunkBytes = n / 50 &^ 7 // some arrays of a piece are staged, and some are too short
		for _, trial := range []radixTrial{
			trialOf[uint32](onSlices(opSort, false, nil), sortcase.Uniform, n),
			trialOf[float32](onSlices(opSort, true, nil), sortcase.Specials, n),
			trialOf[float64](onSlices(opPairs, false, nil), sortcase.Specials, n),
			trialOf[float32](onSlices(opArgsort, true, nil), sortcase.Specials, n),
			trialOf[int64](onSlices(opSort, false, []int{3, 7}), sortcase.Uniform, n),
			trialOf[uint8](onSlices(opPairs, true, nil), sortcase.Equal, n),
			trialOf[int16](onSlices(opArgsort, false, []int{5, 5}), sortcase.Uniform, n),
			trialOf[int32](onSlices(opPairs, false, nil, plainValues[struct{}]("empty"), plainValues[[3]byte]("3B"), hostValues("text", strconv.Itoa)), sortcase.Zipf, n),
		} {
			t.Run(trial.name, func(t *testing.T) {
				limit := 3 * n // less than any of these needs
				b := withLimit(t, b, limit)
				trial.run(t, b)
				stats := b.Engine.Stats()
				assert.LessOrEqual(t, stats.PeakDeviceBytes, limit)
				assert.EqualValues(t, 1, stats.GPUCalls+stats.CPUCalls)
				requireRanOnBackend(t, b)
			})
		}
	})
}

// A manyPairs is keys with many ties, beside their first positions.
type manyPairs struct {
	input, keys []uint16
	positions   []int
}

const manyPairsLimit = 60_000 // cuts 6,000 of them into a few pieces

func newManyPairs(n int) manyPairs {
	input := sortcase.Keys[uint16](sortcase.FewUnique, n, 1)
	return manyPairs{input, slices.Clone(input), sortcase.Iota[int](n)}
}

func (p manyPairs) sort(ctx context.Context, e *module.Engine, options ...radix.Option) error {
	return radix.SortPairs(ctx, p.keys, p.positions, append(options, radix.On(e))...)
}

func (p manyPairs) requireWhole(t *testing.T) {
	require.True(t, hasEachPosition(p.positions), "pairs were lost")
	require.NoError(t, sortcase.Diff(sortcase.Gather(p.input, p.positions), p.keys))
}

func (p manyPairs) requireSorted(t *testing.T) {
	p.requireWhole(t)
	require.NoError(t, sortcase.Diff(sortcase.Argsort(p.input, keybits.Of[uint16]()), p.positions))
}

func TestPiecesOnAnAutomaticEngine(t *testing.T) {
	for name, test := range map[string]struct {
		device standin.Config
		limit  int
		onGPU  bool
	}{
		"limit":          {limit: manyPairsLimit, onGPU: true},
		"small device":   {device: standin.Config{Memory: manyPairsLimit - 1}, onGPU: true},
		"hopeless limit": {limit: 10},
	} {
		t.Run(name, func(t *testing.T) {
			e := testkit.StandIn(t, test.device, engine.Config{Backend: engine.Automatic, MemoryLimit: test.limit}).Engine
			p := newManyPairs(6001)
			require.NoError(t, p.sort(t.Context(), e))
			p.requireSorted(t)
			assert.Equal(t, test.onGPU, e.Stats().GPUCalls == 1)
			assert.Equal(t, test.onGPU, e.Stats().Fallbacks == 0)
		})
	}
}

func TestPiecesFitBesideAnotherUserOfTheDevice(t *testing.T) {
	const memory = 1 << 20
	b := testkit.StandIn(t, standin.Config{Memory: memory}, engine.Config{Backend: engine.Automatic})
	allocOf[byte](t, testkit.Open(t, b.Config), memory-manyPairsLimit)
	p := newManyPairs(6001)
	require.NoError(t, p.sort(t.Context(), b.Engine))
	p.requireSorted(t)
	requireRanOnBackend(t, b)
}

func TestTooManyPiecesAreRefused(t *testing.T) {
	e := testkit.StandIn(t, standin.Config{}, engine.Config{MemoryLimit: 10}).Engine
	p := newManyPairs(6001)
	err := p.sort(t.Context(), e)
	require.ErrorIs(t, err, module.ErrOutOfMemory)
	require.ErrorContains(t, err, "even in 1024 pieces")
	require.Equal(t, p.input, p.keys)
}

// Even a write-back that cannot be finished loses nothing of a sort in pieces.
func TestPiecesSurviveALostDevice(t *testing.T) {
	open := func(t *testing.T, backend engine.Backend) testkit.Backend {
		return testkit.StandIn(t, standin.Config{}, engine.Config{Backend: backend, MemoryLimit: manyPairsLimit})
	}
	const download = "cuMemcpyDtoHAsync_v2"
	healthy := open(t, engine.GPU)
	require.NoError(t, newManyPairs(6001).sort(t.Context(), healthy.Engine))
	downloads := len(slices.DeleteFunc(slices.Clone(healthy.StandIn.Calls()), func(call string) bool { return call != download }))
	require.Greater(t, downloads, 8)

	for _, after := range []int{0, downloads/2 - 1, downloads/2 + 1, downloads - 1} {
		for _, backend := range []engine.Backend{engine.GPU, engine.Automatic} {
			b, p := open(t, backend), newManyPairs(6001)
			b.StandIn.Fail(standin.Failure{Call: download, After: after, Code: driver.IllegalAddress})
			err := p.sort(t.Context(), b.Engine)
			if backend == engine.Automatic {
				require.NoError(t, err)
				p.requireSorted(t)
				continue
			}
			require.ErrorIs(t, err, module.ErrDeviceLost)
			require.NotErrorIs(t, err, module.ErrWriteBack)
			p.requireWhole(t)
		}
	}
}

func TestPiecesBeyond32Bits(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		if !b.Large || math.MaxInt == math.MaxInt32 {
			t.Skip("needs a GPU, PTXSORT_TEST_LARGE=1 and 9 GiB of host memory")
		}
		const limit = 1 << 30
		b = withLimit(t, b, limit)
		keys := sortcase.Keys[uint8](sortcase.Uniform, min(1<<32+256, math.MaxInt), 1)
		before := hashOf(keys)
		require.NoError(t, radix.Sort(t.Context(), keys, radix.On(b.Engine)))
		require.Zero(t, sumOver(len(keys)-1, func(lo, hi int) uint64 {
			if slices.IsSorted(keys[lo : hi+1]) {
				return 0
			}
			return 1
		}))
		require.Equal(t, before, hashOf(keys))
		require.LessOrEqual(t, b.Engine.Stats().PeakDeviceBytes, limit)
		requireRanOnBackend(t, b)
	})
}
