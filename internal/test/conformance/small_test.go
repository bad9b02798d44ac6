package conformance_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

func TestSmallCallsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	t.Run("cpu", func(t *testing.T) {
		e := testkit.CPU(t).Engine
		for _, n := range []int{4, 100, 1000, 10_000} {
			input, floats := sortcase.Keys[int](sortcase.Uniform, n, 1), sortcase.Keys[float32](sortcase.Specials, n, 1)
			keys, scores, shorts := make([]int, n), make([]float32, n), make([]int16, n)
			index, names, run := make([]int, n), make([]string, n), slices.Sorted(slices.Values(input[:n/2]))
			for name, call := range map[string]func() error{
				"Sort":                   func() error { return radix.Sort(background, keys, radix.On(e)) },
				"Sort of floats":         func() error { return radix.Sort(background, scores, radix.On(e), radix.Descending()) },
				"Sort of int16":          func() error { return radix.Sort(background, shorts, radix.On(e)) },
				"SortPairs":              func() error { return radix.SortPairs(background, keys, index, radix.On(e)) },
				"SortPairs with strings": func() error { return radix.SortPairs(background, scores, names, radix.On(e)) },
				"Argsort":                func() error { return radix.Argsort(background, index, keys, radix.On(e)) },
				"Argsort of floats":      func() error { return radix.Argsort(background, index, scores, radix.On(e)) },
				"SortStrings in order":   func() error { return radix.SortStrings(background, names, radix.On(e)) },
				"merge.Slices":           func() error { return merge.Slices(background, keys, run, run, merge.On(e)) },
				"merge.RunsFunc": func() error {
					return merge.RunsFunc(background, keys[:2], [][]int{run, run, run}, cmp.Compare, merge.Limit(2), merge.On(e))
				},
			} {
				var err error
				assert.Zero(t, testing.AllocsPerRun(5, func() {
					for i, key := range input {
						keys[i], scores[i], shorts[i] = key, floats[i], int16(key)
					}
					err = cmp.Or(err, call())
				}), "%s of %d", name, n)
				require.NoError(t, err)
			}
		}
	})
}

// shortcuts makes each call that can take an op.Shortcut.
func shortcuts(ctx context.Context, e *module.Engine) []error {
	two := []int{1, 2}
	return []error{
		radix.Sort(ctx, []int{2, 1}, radix.On(e)),
		radix.SortBy(ctx, []int{2, 1}, byItself, radix.On(e)),
		radix.SortStrings(ctx, []string{"b", "a"}, radix.On(e)),
		merge.SortFunc(ctx, []int{2, 1}, cmp.Compare, merge.On(e)),
		errorOf(sorted.Unique(ctx, two, sorted.On(e))),
		errorOf(sorted.Until(ctx, two, sorted.On(e))),
		errorOf(sorted.LowerBound(ctx, two, two, sorted.On(e))),
		errorOf(sorted.Union(ctx, two, two, sorted.On(e))),
		errorOf(sorted.Sum(ctx, two, two, sorted.On(e))),
	}
}

// TestSortedShortcutsAgreeWithBuffers holds each to the form that cannot take it.
func TestSortedShortcutsAgreeWithBuffers(t *testing.T) {
	e := testkit.CPU(t).Engine
	for seed := range uint64(60) {
		descending, options := seed%2 == 1, []sorted.Option{sorted.On(e)}
		input := func(n, seed uint64) []float32 {
			keys := sortcase.Keys[float32](sortcase.Specials, int(n), seed)
			return sortcase.Gather(keys, stableOrder(keys, cmp.Compare, descending))
		}
		a, b := input(seed, seed), input(seed%9, seed+100)
		if descending {
			options = append(options, sorted.Descending())
		}
		room, count := make([]float32, 100), []int{0}
		lefts, rights := make([]int, 1000), make([]int, 1000)
		dst, n, inA, inB := module.Host(room), module.Host(count), module.Host(a), module.Host(b)

		distinct, offsets, err := sorted.Groups(background, a, options...)
		require.NoError(t, errors.Join(err, sorted.GroupsBuffer(background, dst, module.Host(lefts), n, inA, options...)))
		require.NoError(t, errors.Join(sortcase.Diff(room[:count[0]], distinct), sortcase.Diff(lefts[:count[0]+1], offsets)))

		for _, f := range []struct {
			slices  func(context.Context, []float32, []float32, ...sorted.Option) ([]float32, error)
			buffers func(context.Context, *module.Buffer[float32], *module.Buffer[int], *module.Buffer[float32], *module.Buffer[float32], ...sorted.Option) error
		}{
			{sorted.Union[float32], sorted.UnionBuffer[float32]},
			{sorted.Intersection[float32], sorted.IntersectionBuffer[float32]},
			{sorted.Difference[float32], sorted.DifferenceBuffer[float32]},
			{sorted.SymmetricDifference[float32], sorted.SymmetricDifferenceBuffer[float32]},
		} {
			got, err := f.slices(background, a, b, options...)
			require.NoError(t, errors.Join(err, f.buffers(background, dst, n, inA, inB, options...)))
			require.NoError(t, sortcase.Diff(room[:count[0]], got))
		}

		left, right, err := sorted.Join(background, a, b, options...)
		require.NoError(t, errors.Join(err, sorted.JoinBuffer(background, module.Host(lefts), module.Host(rights), n, inA, inB, options...)))
		require.NoError(t, errors.Join(sortcase.Diff(lefts[:count[0]], left), sortcase.Diff(rights[:count[0]], right)))

		lower, lowerErr := sorted.LowerBound(background, a, b, options...)
		upper, upperErr := sorted.UpperBound(background, a, b, options...)
		require.NoError(t, errors.Join(lowerErr, upperErr,
			sorted.LowerBoundBuffer(background, module.Host(lefts[:len(b)]), inA, inB, options...),
			sorted.UpperBoundBuffer(background, module.Host(rights[:len(b)]), inA, inB, options...)))
		require.NoError(t, errors.Join(sortcase.Diff(lefts[:len(b)], lower), sortcase.Diff(rights[:len(b)], upper)))

		both := slices.Concat(a, b)
		until, err := sorted.Until(background, both, options...)
		require.NoError(t, errors.Join(err, sorted.UntilBuffer(background, n, module.Host(both), options...)))
		require.Equal(t, count[0], until)

		values, cuts := sortcase.Keys[float32](sortcase.Normal, len(a), seed), []int{0, 0, len(a) / 5, len(a)}
		sums, err := sorted.Sum(background, values, cuts, sorted.On(e))
		require.NoError(t, errors.Join(err, sorted.SumBuffer(background, module.Host(room[:3]), module.Host(values), module.Host(cuts), sorted.On(e))))
		require.NoError(t, sortcase.Diff(room[:3], sums))
	}
}

func TestShortcutsAreCallsLikeAnyOther(t *testing.T) {
	var log bytes.Buffer
	observed := 0
	configs := []engine.Config{
		{},
		{Observer: func(context.Context, engine.Call) { observed++ }},
		{Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))},
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, backend := range []engine.Backend{engine.Automatic, engine.CPU} {
		var stats []module.Stats
		for _, config := range configs {
			config.Backend, observed = backend, 0
			log.Reset()
			e := testkit.Open(t, config)
			errs := shortcuts(t.Context(), e)
			require.NoError(t, errors.Join(errs...))
			assert.Equal(t, config.Observer != nil, observed == len(errs))
			assert.Equal(t, config.Logger != nil, bytes.Count(log.Bytes(), []byte("running")) == len(errs))
			require.NoError(t, radix.Sort(t.Context(), []int{}, radix.On(e)))
			stats = append(stats, e.Stats())
			assert.EqualValues(t, len(errs), e.Stats().CPUCalls)

			refused := func(want error, errs []error) {
				for _, err := range errs {
					assert.ErrorIs(t, err, want)
				}
			}
			refused(context.Canceled, shortcuts(cancelled, e))
			refused(module.ErrInvalid, shortcuts(nil, e)) //nolint:staticcheck // a nil context is the case
			refused(module.ErrInvalid, shortcuts(t.Context(), nil))
			refused(module.ErrInvalid, shortcuts(t.Context(), new(module.Engine)))
			require.NoError(t, e.Close())
			refused(module.ErrClosed, shortcuts(t.Context(), e))
		}
		assert.Equal(t, slices.Repeat(stats[:1], len(stats)), stats)
	}
}

func TestSortsOfFewOrOrderedRows(t *testing.T) {
	type row struct {
		class uint8
		name  string
		score float32
		id    int
	}
	compare := func(a, b row) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(b.name, a.name), cmp.Compare(a.score, b.score))
	}
	order := radix.By(
		radix.Asc(func(r row) uint8 { return r.class }),
		radix.Desc(func(r row) string { return r.name }),
		radix.Asc(func(r row) float32 { return r.score }))
	e := testkit.CPU(t).Engine
	for _, n := range []int{0, 1, 5, 20, 21, 70, op.MaxShortcut, op.MaxShortcut + 1, 1000, 9000} {
		scores := sortcase.Keys[float32](sortcase.Specials, n, 1)
		for i, shape := range []sortcase.Shape{sortcase.Uniform, sortcase.Zipf, sortcase.Equal} {
			var input []row
			for id, key := range sortcase.Keys[uint16](shape, n, 1) {
				input = append(input, row{uint8(key >> 13), strconv.Itoa(int(key % 12)), scores[id], id})
			}
			descending := (i+n)%2 == 1
			inOrder := sortcase.Gather(input, stableOrder(input, compare, descending))
			inputs := [][]row{input, inOrder}
			for _, at := range []int{1, 255, 256, n - 1} { // the ends of the batches in which order is checked
				if 0 < at && at < n {
					inputs = append(inputs, slices.Concat(inOrder[1:at+1], inOrder[:1], inOrder[at+1:]))
				}
			}
			byOption, mergeOption := map[bool]radix.Option{true: radix.Descending()}[descending], map[bool]merge.Option{true: merge.Descending()}[descending]
			for _, input := range inputs {
				want := sortcase.Gather(input, stableOrder(input, compare, descending))
				sameRows := func(a, b row) bool { return a.id == b.id }

				got := slices.Clone(input)
				require.NoError(t, merge.SortFunc(t.Context(), got, compare, merge.On(e), mergeOption))
				require.True(t, slices.EqualFunc(want, got, sameRows), "SortFunc of %d %s", n, shape)

				names := make([]string, n)
				for i, r := range input {
					names[i] = "a prefix of " + r.name + strconv.Itoa(int(r.class))
				}
				wantNames := sortcase.Gather(names, stableOrder(names, cmp.Compare, descending))
				require.NoError(t, radix.SortStrings(t.Context(), names, radix.On(e), byOption))
				require.True(t, slices.Equal(wantNames, names), "SortStrings of %d %s", n, shape)

				got = slices.Clone(input)
				require.NoError(t, radix.SortBy(t.Context(), got, order, radix.On(e), byOption))
				require.True(t, slices.EqualFunc(want, got, sameRows), "SortBy of %d %s", n, shape)
			}
		}
	}
}
