package conformance_test

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

func TestMergeBadArguments(t *testing.T) {
	mergeBackends(t, func(t *testing.T, b testkit.Backend) {
		ctx, on := t.Context(), merge.On(b.Engine)
		all, values := []int{1, 3, 2, 4, 0, 0, 0, 0}, make([]string, 8)
		x, y, dst := all[:2], all[2:4], all[4:]
		vx, vy, vdst := module.Host(values[:2]), module.Host(values[2:4]), module.Host(values[4:])
		device, scratch := allocOf[int](t, b.Engine, 8), allocOf[byte](t, b.Engine, 8)
		dx, dy, ddst := viewOf(t, device, 0, 2), viewOf(t, device, 2, 4), viewOf(t, device, 4, 8)
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		pairs := randomRows[rows.Pair](rows.Lawful, 2)

		for _, c := range []struct {
			cause string
			err   error
		}{
			{"merge.Slices: invalid argument: lengths differ: dst has 3 elements, and the inputs together have 4", merge.Slices(ctx, dst[:3], x, y, on)},
			{"dst has 4 elements, and the inputs together have 0", merge.Runs(ctx, dst, [][]int{}, on)},
			{"dst has 4 elements, and the limit is 3", merge.Slices(ctx, dst, x, y, on, merge.Limit(3))},
			{"dst has 3 elements, and the inputs together have 4", merge.Slices(ctx, dst[:3], x, y, on, merge.Limit(9))},
			{"the limit is -1, which is negative", merge.Slices(ctx, dst[:0], x, y, on, merge.Limit(-1))},
			{"option Limit does not apply", merge.SortFunc(ctx, x, cmp.Compare, on, merge.Limit(1))},
			{"dst and input 1 overlap", merge.Slices(ctx, all[3:4], x, y, on, merge.Limit(1))},
			{"order or comparison is nil", merge.RunsFunc(ctx, dst, [][]int{x, y}, nil, on)},
			{"dst and input 1 overlap", merge.Slices(ctx, all[3:7], x, y, on)},
			{"dst and input 0 overlap", merge.Buffers(ctx, viewOf(t, device, 0, 4), dx, viewOf(t, device, 6, 8))},
			{"dst and value array 1 of dst overlap", merge.Slices(ctx, dst, x, y, on, merge.Values(module.Host(dst), module.Host(x), module.Host(y)))},
			{"value array 1 of dst and value array 1 of input 0 overlap", merge.Slices(ctx, dst, x, y, on, merge.Values(module.Host(values[:4]), vx, vy))},
			{"Values has 1 sources, and needs 2", merge.Slices(ctx, dst, x, y, on, merge.Values(vdst, vx))},
			{"Values has 1 sources, and needs 0", merge.Sort(ctx, pairs, rows.PairOrder, on, merge.Values(vx, vy))},
			{"input 1 has 2 elements, and value array 1 of input 1 has 4", merge.Slices(ctx, dst, x, y, on, merge.Values(vdst, vx, vdst))},
			{"keys has 2 elements, and value array 1 of keys has 4", merge.Sort(ctx, pairs, rows.PairOrder, on, merge.Values(vdst))},
			{"dst is nil", merge.Buffers(ctx, nil, dx, dy)},
			{"input 1 is nil", merge.RunBuffers(ctx, ddst, []*module.Buffer[int]{dx, nil})},
			{"value array 1 of input 0 is nil", merge.Slices(ctx, dst, x, y, on, merge.Values(vdst, nil, vy))},
			{"order or comparison is nil", merge.Sort(ctx, pairs, nil, on)},
			{"order or comparison is nil", merge.Sort(ctx, pairs, new(merge.Order[rows.Pair]), on)},
			{"order or comparison is nil", merge.Sort(ctx, pairs, merge.NewOrder(rows.Compare[rows.Pair], nil), on)},
			{"order or comparison is nil", merge.SortFunc(ctx, x, nil, on)},
			{"value array 1 of keys must be on the host", merge.SortFunc(ctx, x, cmp.Compare, merge.Values(dx))},
			{"Descending is given twice", merge.Slices(ctx, dst, x, y, on, merge.Descending(), merge.Descending())},
			{"option On is nil", merge.Slices(ctx, dst, x, y, merge.On(nil))},
			{"asynchronous call needs dst", merge.Slices(ctx, dst, x, y, merge.Async(stream))},
			{"asynchronous call needs keys", merge.SortFunc(ctx, x, cmp.Compare, merge.Async(stream))},
			{"asynchronous call needs value array 1", merge.Buffers(ctx, ddst, dx, dy, merge.Async(stream), merge.Values(vdst, vx, vy))},
			{"scratch needs the output in a buffer", merge.Slices(ctx, dst, x, y, merge.Scratch(scratch))},
			{"Scratch does not apply with MeasureScratch", merge.Buffers(ctx, ddst, dx, dy, merge.Scratch(scratch), merge.MeasureScratch(new(int)))},
			{"belongs to another engine", merge.Buffers(ctx, ddst, dx, allocOf[int](t, testkit.Open(t, b.Config), 2))},
		} {
			assert.ErrorIs(t, c.err, module.ErrInvalid, c.cause)
			assert.ErrorContains(t, c.err, c.cause)
		}
		if b.Device {
			many := allocOf[int](t, b.Engine, 5)
			err := merge.RunBuffers(ctx, many, slices.Repeat([]*module.Buffer[int]{viewOf(t, device, 0, 1)}, 5), merge.Scratch(scratch))
			assert.ErrorContains(t, err, "scratch has 8 bytes")
			err = merge.Sort(ctx, pairs, rows.MistakenOrder, on)
			assert.ErrorContains(t, err, "do not compare elements of 16 bytes: run go generate")
		}
		require.NoError(t, device.Close())
		assert.ErrorIs(t, merge.Buffers(ctx, ddst, dx, dy), module.ErrClosed)
		assert.Equal(t, []int{1, 3, 2, 4, 0, 0, 0, 0}, all)

		require.NoError(t, merge.Slices(ctx, dst, x, x, on), "inputs may overlap")
		assert.Equal(t, []int{1, 1, 3, 3}, dst)
	})
}

func TestMergeRefusesAnOrderFromTheFuture(t *testing.T) { t.Run("standin", testFutureOrder) }

func testFutureOrder(t *testing.T) {
	source, err := os.ReadFile(filepath.Join(rowSources, "zorder_ptx.go"))
	require.NoError(t, err)
	manifest := regexp.MustCompile("(?s)order16Family = .*?`(.*?)`").FindSubmatch(source)[1]
	future := regexp.MustCompile(`(element_bytes": \d+,\s*"format": )1`).ReplaceAllString(string(manifest), "${1}99")
	order := merge.NewOrder(rows.Compare[rows.Pair], module.NewFamily(os.DirFS(rowSources), future))

	b := testkit.StandIn(t, standin.Config{SourceDirs: []string{rowSources}}, engine.Config{})
	err = merge.Sort(t.Context(), randomRows[rows.Pair](rows.Lawful, 2), order, merge.On(b.Engine))
	assert.ErrorIs(t, err, module.ErrInvalid)
	assert.ErrorContains(t, err, "format 99, and this library knows only up to 1: update ptxsort")
}

// An interruption comes at each stage of a sort in turn.
func TestMergeSortFuncInterrupted(t *testing.T) { t.Run("cpu", testInterruptions) }

func testInterruptions(t *testing.T) {
	const n = 20_000
	input := make([]string, n)
	for i, key := range shuffled(n) {
		input[i] = strconv.Itoa(int(key))
	}
	want := slices.Sorted(slices.Values(input))
	interrupted := func(ctx context.Context, after int64, interrupt func(), withValues bool) error {
		keys, values := slices.Clone(input), slices.Clone(input)
		var option merge.Option
		if withValues {
			option = merge.Values(module.Host(values))
		}
		defer func() {
			assert.True(t, slices.Equal(want, slices.Sorted(slices.Values(keys))), "lost after %d comparisons", after)
			assert.True(t, !withValues || slices.Equal(keys, values), "parted after %d comparisons", after)
		}()
		var calls atomic.Int64
		return merge.SortFunc(ctx, keys, func(a, b string) int {
			if calls.Add(1) == after {
				interrupt()
			}
			return strings.Compare(a, b)
		}, option)
	}
	for after := int64(1); after < 13*n; after += n * 9 / 10 {
		withValues := after%7 == 0
		assert.PanicsWithValue(t, "boom", func() { _ = interrupted(t.Context(), after, func() { panic("boom") }, withValues) })
		ctx, cancel := context.WithCancel(t.Context())
		assert.ErrorIs(t, interrupted(ctx, after, cancel, withValues), context.Canceled)
		cancel()
	}
}

func TestMergeSurvivesEveryDriverFailure(t *testing.T) {
	t.Run("runs", func(t *testing.T) {
		testkit.Sweep(t, func(e *module.Engine) testkit.Outcome {
			input, dst := []int32{5, 9, 1, 4, 2, 7, 3}, make([]int32, 7)
			before := slices.Clone(input)
			err := merge.Runs(t.Context(), dst, [][]int32{input[:2], input[2:3], input[3:4], input[4:6], input[6:]}, merge.On(e))
			return testkit.Outcome{Err: err, Right: slices.Equal(dst, []int32{1, 2, 3, 4, 5, 7, 9}), Whole: slices.Equal(input, before)}
		})
	})
	t.Run("sort with pointers", func(t *testing.T) {
		input := randomRows[rows.Pair](rows.Lawful, 100)
		want := sortcase.Gather(input, stableOrder(input, rows.Compare, false))
		testkit.Sweep(t, func(e *module.Engine) testkit.Outcome {
			keys, values := slices.Clone(input), make([]*rows.Pair, len(input))
			for i := range values {
				values[i] = &input[i]
			}
			err := merge.Sort(t.Context(), keys, rows.PairOrder, merge.On(e), merge.Values(module.Host(values)))
			beside := slices.EqualFunc(keys, values, func(key rows.Pair, value *rows.Pair) bool { return key == *value })
			return testkit.Outcome{Err: err, Right: beside && slices.Equal(want, keys), Whole: beside && isPermutation(input, keys)}
		}, rowSources)
	})
}
