package conformance_test

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

// limited returns a call that wants the first k of n elements.
func limited(c mergeCall, k, n int) mergeCall {
	c.dropped = n - k
	return c
}

func TestMergeLimit(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		small, turn := withSmallTiles(t, b), 0
		for _, runs := range []int{1, 2, 4, 5, 32, 70} {
			for _, k := range []int{0, 1, 100, 699} {
				turn++
				c := limited(nthMergeCall(turn+turn/4), k, 700)
				numberChecks[turn%len(numberChecks)](t, small, c, sortcase.Shapes[turn%len(sortcase.Shapes)], 700, runs)
				if turn%3 == 0 {
					pairRows.check(t, small, c, randomRows[rows.Pair](rows.Lawful, 700), unevenRuns(700, runs))
				}
			}
		}
		n := sizeFor(b, 1_000_003, 9001) // from which runs on the host are cut beforehand
		for i, runs := range []int{2, 9, 3, 40} {
			checkNumbers[float32](t, b, limited(nthMergeCall(3*i), n/3, n), sortcase.Specials, n, runs)
			checkNumbers[int64](t, b, limited(nthMergeCall(3*i+1), n/4, n), sortcase.Zipf, n, runs)
		}
	})
}

func TestMergeLimitOfUnsortedInputInventsNothing(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		for i, k := range []int{50, 50, 50, 3000} { // run checks that no element comes twice, or without its value
			c := limited(mergeCall{place: mergePlace(i) % mergePlaces, values: oneValue}, k, 5000)
			numberAPI[uint32]().run(t, b, c, shuffled(5000), unevenRuns(5000, 6))
			pairRows.run(t, b, c, randomRows[rows.Pair](rows.Erratic, 5000), unevenRuns(5000, 6))
		}
	})
}

func TestMergeLimitLeavesItsOptionsAlone(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		keys, names := make([]int, 2), make([]string, 2)
		values := merge.Values(module.Host(names), module.Host([]string{"a", "b", "c"}), module.Host([]string{"x"}))
		for range 2 {
			require.NoError(t, merge.Slices(t.Context(), keys, []int{1, 5, 6}, []int{2}, values, merge.Limit(2), merge.On(b.Engine)))
			assert.Equal(t, []string{"a", "x"}, names)
		}
		require.NoError(t, merge.Slices(t.Context(), keys, []int{7}, []int{3}, merge.Limit(100), merge.On(b.Engine)))
		assert.Equal(t, []int{3, 7}, keys, "a limit may exceed the inputs")
	})
}

func TestMergeRunsFunc(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		api := mergeAPI[rows.Pair]{compare: rows.Compare[rows.Pair]}
		api.runs = func(ctx context.Context, dst []rows.Pair, runs [][]rows.Pair, o ...merge.Option) error {
			return merge.RunsFunc(ctx, dst, runs, api.compare, o...)
		}
		for i, runs := range []int{1, 3, 32, 100} {
			for _, k := range []int{100, 5000, 10_000} {
				c := limited(nthMergeCall(3*(i+k/5000)), k, 10_000)
				api.check(t, b, c, randomRows[rows.Pair](rows.Lawful, 10_000), unevenRuns(10_000, runs))
			}
		}

		var words [][]string
		for run := range 5 {
			words = append(words, []string{"a" + strconv.Itoa(run), "b" + strconv.Itoa(run)})
		}
		byLetter := func(a, b string) int { return cmp.Compare(a[0], b[0]) }
		for _, k := range []int{7, 10} {
			dst := make([]string, k)
			require.NoError(t, merge.RunsFunc(t.Context(), dst, words, byLetter, merge.Limit(k), merge.On(b.Engine)))
			assert.Equal(t, slices.SortedFunc(slices.Values(slices.Concat(words...)), strings.Compare)[:k], dst)
		}
		assert.Zero(t, b.Engine.Stats().GPUCalls)
	})
}

func TestAComparisonThatNeverSaysEqualMergesStably(t *testing.T) {
	lessOrMore := func(a, b [2]int) int {
		if a[0] < b[0] {
			return -1
		}
		return 1
	}
	for _, direction := range []merge.Option{{}, merge.Descending()} {
		dst := make([][2]int, 3)
		require.NoError(t, merge.RunsFunc(t.Context(), dst, [][][2]int{{{7, 0}}, {{7, 1}}, {{7, 2}, {7, 3}}}, lessOrMore, direction, merge.Limit(3)))
		assert.Equal(t, [][2]int{{7, 0}, {7, 1}, {7, 2}}, dst)
	}
}
