package conformance_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

var (
	smallRows = rowAPI(rows.SmallOrder)
	pairRows  = rowAPI(rows.PairOrder)
	hugeRows  = rowAPI(rows.HugeOrder)
)

func checkNumbers[K merge.Key](t require.TestingT, b testkit.Backend, c mergeCall, shape sortcase.Shape, n, k int) {
	numberAPI[K]().check(t, b, c, sortcase.Keys[K](shape, n, uint64(k)), unevenRuns(n, k))
}

type celsius32 float32

var numberChecks = []func(require.TestingT, testkit.Backend, mergeCall, sortcase.Shape, int, int){
	checkNumbers[uint8], checkNumbers[int8], checkNumbers[uint16], checkNumbers[int16],
	checkNumbers[uint32], checkNumbers[int32], checkNumbers[uint64], checkNumbers[int64],
	checkNumbers[float32], checkNumbers[float64], checkNumbers[int], checkNumbers[celsius32],
}

func TestMergePrefersItsEarlierInput(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		c := mergeCall{values: oneValue}
		got, origins := numberAPI[int]().run(t, b, c, []int{1, 2, 2, 2, 3}, []int{3, 2})
		assert.Equal(t, []int{1, 2, 2, 2, 3}, got)
		assert.Equal(t, []int{0, 1, 2, 3, 4}, origins)

		c.descending = true
		_, origins = numberAPI[int]().run(t, b, c, []int{2, 2, 1, 3, 2}, []int{3, 2})
		assert.Equal(t, []int{3, 0, 1, 4, 2}, origins)

		for i, lengths := range [][]int{{3, 0}, {0, 3}, {3}, {0, 0, 3, 0, 0, 0}, {0, 0}, {}} {
			n := slices.Max(append(lengths, 0))
			numberAPI[int]().check(t, b, nthMergeCall(i), []int{1, 2, 3}[:n], lengths)
		}
	})
}

func TestMergeNaNsAndZeros(t *testing.T) {
	negativeNaN, nan := math.Float32frombits(0xFFC00000), math.Float32frombits(0x7FC00000)
	specials := []float32{1, negativeNaN, float32(math.Inf(-1)), nan, 0}
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		_, origins := numberAPI[float32]().run(t, b, mergeCall{values: oneValue}, specials, []int{1, 1, 1, 1, 1})
		assert.Equal(t, []int{1, 3, 2, 4, 0}, origins)

		mixed := append(slices.Clone(specials), math.Float32frombits(1<<31), math.SmallestNonzeroFloat32)
		for i, n := range []int{32, 33, 128, 129, 8193} {
			for turn := range 2 {
				numberAPI[float32]().check(t, b, nthMergeCall(i+5*turn), slices.Repeat(mixed, n)[:n], []int{n / 2, n - n/2})
			}
		}
	})
}

// Each type meets both directions, with and without values, two ways and four.
func TestMergeTypes(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		small := withSmallTiles(t, b)
		for i, check := range numberChecks {
			for turn := range 8 {
				c := nthMergeCall(8*i + turn)
				check(t, small, c, []sortcase.Shape{sortcase.Specials, sortcase.RandomBits}[i%2^turn%2], 700, 2+turn/2%2*2)
			}
			check(t, b, nthMergeCall(i), sortcase.RandomBits, 20_000, 2+i%3)
		}
		require.Equal(t, b.Device, small.Engine.Stats().GPUCalls > 0)
	})
}

func TestMergeShapes(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		small := withSmallTiles(t, b)
		for i, shape := range sortcase.Shapes {
			checkNumbers[uint32](t, small, nthMergeCall(i), shape, 1500, 2)
			checkNumbers[uint64](t, small, nthMergeCall(i+1), shape, 1500, 4)
		}
	})
}

func TestMergeTileEdges(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		for i, n := range sortcase.Sizes(33, 2048, 4096, 8192) {
			checkNumbers[uint32](t, b, nthMergeCall(i), sortcase.FewUnique, n, 2)
			checkNumbers[uint8](t, b, nthMergeCall(i+2), sortcase.Uniform, n, 4)
		}
		// A full tile whose runs all start and end at the worst alignment.
		for offset := range 4 {
			numberAPI[uint16]().check(t, b, mergeCall{place: inBuffers, offset: offset},
				sortcase.Keys[uint16](sortcase.Uniform, 8192, 1), []int{1, 4095, 4095, 1})
		}
	})
}

func TestMergeManyRuns(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		small := withSmallTiles(t, b)
		for i, k := range []int{1, 3, 5, 8, 9, 16, 17, 32, 33, 65, 130} {
			checkNumbers[int32](t, small, nthMergeCall(i), sortcase.FewUnique, 1500, k)
		}
		checkNumbers[float64](t, b, mergeCall{place: onAStream}, sortcase.Specials, 40_000, 16)
	})
}

func TestMergeAndSortRows(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		small := withSmallTiles(t, b)
		// With small tiles, a sort of these takes from none to three passes.
		for i, n := range []int{0, 1, 2, 63, 64, 65, 129, 256, 257, 513, 1025, 2049} {
			for _, c := range []mergeCall{nthMergeCall(i), nthMergeCall(i + 13)} {
				smallRows.check(t, small, c, randomRows[rows.Small](rows.Lawful, n), nil)
				pairRows.check(t, small, c, randomRows[rows.Pair](rows.Lawful, n), nil)
				hugeRows.check(t, small, c, randomRows[rows.Huge](rows.Lawful, n/4), nil)
			}
			c, k := nthMergeCall(i), 2+i%4
			smallRows.check(t, small, c, randomRows[rows.Small](rows.Lawful, n), unevenRuns(n, k))
			pairRows.check(t, small, c, randomRows[rows.Pair](rows.Lawful, n), unevenRuns(n, k))
			hugeRows.check(t, small, c, randomRows[rows.Huge](rows.Lawful, n/4), unevenRuns(n/4, k))
		}
	})
}

// Descending keys also show that the order sees only real rows: it traps on any other.
func TestMergeSortTileEdges(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		for i, n := range sortcase.Sizes(17, 2048, 4096) {
			input := make([]rows.Pair, n)
			for j := range input {
				input[j] = rows.New[rows.Pair](rows.Lawful, uint16(1000+n-1-j), j)
			}
			pairRows.check(t, b, nthMergeCall(i), input, nil)
		}
		for i, n := range []int{33, 34, 8191, 8193, 16383, 16384, 16385, 40_000} {
			smallRows.check(t, b, nthMergeCall(2*i), randomRows[rows.Small](rows.Lawful, n), nil)
		}
		smallRows.check(t, b, mergeCall{values: oneValue}, randomRows[rows.Small](rows.Lawful, 16385), nil)
		hugeRows.check(t, b, mergeCall{}, randomRows[rows.Huge](rows.Lawful, 300), nil)
	})
}

func TestMergeUnsortedInputLosesNothing(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		small := withSmallTiles(t, b)
		numberAPI[int]().checkWhole(t, b, mergeCall{}, []int{1, 3, 4, 2}, []int{2, 2})
		for i, k := range []int{2, 2, 3, 4, 4, 16, 2, 4} {
			c := nthMergeCall(i)
			numberAPI[uint32]().checkWhole(t, b, c, shuffled(30_000), unevenRuns(30_000, k))
			for _, n := range []int{400, 3000} {
				numberAPI[uint32]().checkWhole(t, small, c, shuffled(n), unevenRuns(n, k))
				// Sorted but for a few keys, so that only some splits cross.
				nearly, lengths := sortcase.Iota[uint32](n), unevenRuns(n, k)
				for j, key := range nearly {
					nearly[j] = key * uint32(k) % uint32(n)
				}
				numberAPI[uint32]().checkWhole(t, small, c, nearly, lengths)
			}
			hugeRows.checkWhole(t, small, c, randomRows[rows.Huge](rows.Lawful, 400), unevenRuns(400, k))
		}
	})
}

func TestMergeInconsistentOrderLosesNothing(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		small := withSmallTiles(t, b)
		for i, rule := range []rows.Rule{rows.OrEqual, rows.Always, rows.Erratic} {
			pairRows.checkWhole(t, b, mergeCall{}, randomRows[rows.Pair](rule, 4), nil)
			pairRows.checkWhole(t, b, nthMergeCall(2*i), randomRows[rows.Pair](rule, sizeFor(b, 1_000_000, 100_000)), nil)
			for turn := range 4 {
				c, n := nthMergeCall(4*i+turn), []int{500, 1500}[turn/2]
				smallRows.checkWhole(t, small, c, randomRows[rows.Small](rule, n), nil)
				pairRows.checkWhole(t, small, c, randomRows[rows.Pair](rule, n), unevenRuns(n, 2+turn))
				hugeRows.checkWhole(t, small, c, randomRows[rows.Huge](rule, n/4), nil)
			}
		}
	})
}

func TestMergeProperty(t *testing.T) {
	seedRapid(t)
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		small := withSmallTiles(t, b)
		rapid.Check(t, func(t *rapid.T) {
			c := nthMergeCall(rapid.IntRange(0, 119).Draw(t, "call"))
			n, k := rapid.IntRange(0, 2000).Draw(t, "n"), rapid.IntRange(1, 9).Draw(t, "runs")
			if kind := rapid.IntRange(0, len(numberChecks)).Draw(t, "type"); kind < len(numberChecks) {
				numberChecks[kind](t, small, c, rapid.SampledFrom(sortcase.Shapes).Draw(t, "shape"), n, k)
			} else {
				pairRows.check(t, small, c, randomRows[rows.Pair](rows.Lawful, n), nil)
			}
		})
	})
}

func TestMergeSortFuncRunsOnTheCPU(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		numbers, names := []int{21, 11, 32, 1}, []string{"a", "b", "c", "d"}
		byLastDigit := func(a, b int) int { return cmp.Compare(a%10, b%10) }
		require.NoError(t, merge.SortFunc(t.Context(), numbers, byLastDigit, merge.On(b.Engine)))
		assert.Equal(t, []int{21, 11, 1, 32}, numbers)

		require.NoError(t, merge.SortFunc(t.Context(), numbers, byLastDigit, merge.On(b.Engine), merge.Descending(), merge.Values(module.Host(names))))
		assert.Equal(t, []int{32, 21, 11, 1}, numbers)
		assert.Equal(t, []string{"d", "a", "b", "c"}, names)
		assert.EqualValues(t, 2, b.Engine.Stats().CPUCalls)
		assert.Zero(t, b.Engine.Stats().GPUCalls)
	})
}

func TestMergeWarmCallsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	testkit.Devices(t, standin.Config{SourceDirs: []string{rowSources}}, func(t *testing.T, b testkit.Backend) {
		e := withSmallTiles(t, b).Engine
		stream, err := e.NewStream()
		require.NoError(t, err)
		dst, run, pairs := allocOf[uint32](t, e, 1000), allocOf[uint32](t, e, 500), allocOf[rows.Pair](t, e, 200)
		require.NoError(t, pairs.Upload(t.Context(), randomRows[rows.Pair](rows.Lawful, 200)))
		var failure error
		allocations := testing.AllocsPerRun(20, func() {
			failure = cmp.Or(failure,
				merge.Buffers(background, dst, run, run, merge.Async(stream)),
				merge.SortBuffer(background, pairs, rows.PairOrder, merge.Async(stream)))
		})
		require.NoError(t, cmp.Or(failure, stream.Sync(t.Context())))
		assert.Zero(t, allocations)
	})
}
