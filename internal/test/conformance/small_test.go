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
	return []error{
		radix.Sort(ctx, []int{2, 1}, radix.On(e)),
		merge.SortFunc(ctx, []int{2, 1}, cmp.Compare, merge.On(e)),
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

func TestSortFuncOfFewOrOrderedRows(t *testing.T) {
	type row struct {
		key  uint8
		name string
	}
	byKey := func(a, b row) int { return cmp.Compare(a.key, b.key) }
	on := merge.On(testkit.CPU(t).Engine)
	for _, n := range []int{0, 1, 20, 21, 70, op.MaxShortcut, op.MaxShortcut + 1, 9000} {
		for i, shape := range sortcase.Shapes {
			var input []row
			for at, key := range sortcase.Keys[uint8](shape, n, 1) {
				input = append(input, row{key, strconv.Itoa(at)})
			}
			descending := (i+n)%2 == 1
			want := sortcase.Gather(input, stableOrder(input, byKey, descending))
			require.NoError(t, merge.SortFunc(t.Context(), input, byKey, on, map[bool]merge.Option{true: merge.Descending()}[descending]))
			require.NoError(t, sortcase.DiffValues(want, input), "%d %s", n, shape)
		}
	}
}
