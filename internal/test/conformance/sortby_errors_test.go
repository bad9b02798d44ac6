package conformance_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

var byItself = radix.Asc(func(i int) int { return i })

func TestSortByRefusesBadArguments(t *testing.T) {
	e := testkit.Open(t, engine.Config{Backend: engine.CPU})
	stream, err := e.NewStream()
	require.NoError(t, err)
	closed := testkit.Open(t, engine.Config{Backend: engine.CPU})
	require.NoError(t, closed.Close())

	for _, rows := range [][]int{nil, {2, 1}} {
		input := slices.Clone(rows)
		refused := func(err error, cause string) {
			t.Helper()
			assert.ErrorIs(t, err, module.ErrInvalid)
			assert.EqualError(t, err, "radix.SortBy: invalid argument: "+cause)
		}
		for name, option := range map[string]radix.Option{
			"Bits":           radix.Bits(0, 1),
			"Segments":       radix.Segments(module.Host([]int{0})),
			"Async":          radix.Async(stream),
			"Scratch":        radix.Scratch(module.Host([]byte{0})),
			"MeasureScratch": radix.MeasureScratch(new(int)),
			"Progress":       radix.Progress(func(float64) {}),
		} {
			refused(radix.SortBy(t.Context(), rows, byItself, option), "option "+name+" does not apply")
			assert.ErrorIs(t, radix.SortStrings(t.Context(), []string{}, option), module.ErrInvalid)
		}
		refused(radix.SortBy(t.Context(), rows, byItself, radix.On(e), radix.On(e)), "option On is given twice")
		refused(radix.SortBy(t.Context(), rows, byItself, radix.On(nil)), "the argument of option On is nil")
		refused(radix.SortBy(t.Context(), rows, radix.Order[int]{}), "the order has no keys")
		refused(radix.SortBy(t.Context(), rows, radix.By[int]()), "the order has no keys")
		refused(radix.SortBy(t.Context(), rows, radix.Desc[int, string](nil)), "key 1 of the order has no function")
		refused(radix.SortBy(t.Context(), rows, radix.By(byItself, radix.Order[int]{}, radix.Asc[int, bool](nil))), "key 2 of the order has no function")
		refused(radix.SortBy(nil, rows, byItself), "the context is nil") //nolint:staticcheck // the nil is the test
		assert.ErrorIs(t, radix.SortBy(t.Context(), rows, byItself, radix.On(closed)), module.ErrClosed)
		refused(radix.SortBy(t.Context(), rows, byItself, radix.Values(allocOf[int](t, e, len(rows)))), "value array 1 must be on the host, as the rows are")
		assert.ErrorContains(t, radix.SortBy(t.Context(), rows, byItself, radix.Values(module.Host(make([]int, 3)))), "lengths differ")
		assert.ErrorContains(t, radix.ArgsortBy(t.Context(), make([]int, 3), rows, byItself), "lengths differ")
		assert.Equal(t, input, rows)
	}
}

// interrupted sorts by a string key and then a number, and calls interrupt from
// a key function at several points of the sort, each of which must leave the
// rows as they were.
func interrupted(t *testing.T, try func(sort func(ctx context.Context, interrupt func()) error)) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		input := rand.New(rand.NewPCG(1, 2)).Perm(manyRows(b))
		for _, after := range []int{1, len(input) - 1, len(input) + 100, 2 * len(input)} {
			rows := slices.Clone(input)
			try(func(ctx context.Context, interrupt func()) error {
				var calls atomic.Int64
				count := func(i int) int {
					if calls.Add(1) == int64(after) {
						interrupt()
					}
					return i
				}
				order := radix.By(radix.Asc(func(i int) string { return strconv.Itoa(count(i) % 3) }), radix.Asc(count))
				return radix.SortBy(ctx, rows, order, radix.On(b.Engine))
			})
			assert.True(t, slices.Equal(input, rows), "the rows moved")
		}
	})
}

func TestSortByCancellation(t *testing.T) {
	t.Parallel()
	interrupted(t, func(sort func(context.Context, func()) error) {
		err := sort(context.WithCancel(t.Context()))
		assert.ErrorIs(t, err, context.Canceled)
		assert.EqualError(t, err, "radix.SortBy: context canceled")
	})
}

func TestSortByRaisesAPanicAgain(t *testing.T) {
	t.Parallel()
	interrupted(t, func(sort func(context.Context, func()) error) {
		assert.PanicsWithValue(t, "no key", func() { _ = sort(t.Context(), func() { panic("no key") }) })
	})
}

func TestSortByWithInconsistentKeysLosesNoRow(t *testing.T) {
	t.Parallel()
	e := testkit.Open(t, engine.Config{Backend: engine.CPU})
	var calls atomic.Uint64
	order := radix.By(
		radix.Asc(func(int) uint64 { return -(calls.Add(1) % 3) }),
		radix.Desc(func(int) string { return strconv.FormatUint(calls.Add(1)%1000, 10) }),
	)
	for _, n := range []int{2, 40, 20_000} {
		rows := sortcase.Iota[int](n)
		require.NoError(t, radix.SortBy(t.Context(), rows, order, radix.On(e)))
		slices.Sort(rows)
		assert.Equal(t, sortcase.Iota[int](n), rows)
	}
}

func TestSortByWhenTheDeviceFails(t *testing.T) {
	t.Parallel()
	for _, call := range []string{"cuMemcpyHtoDAsync_v2", "cuLaunchKernel", "cuMemcpyDtoHAsync_v2"} {
		b := testkit.StandIn(t, standin.Config{}, engine.Config{})
		b.StandIn.Fail(standin.Failure{Call: call, Code: driver.IllegalAddress})
		rows := []int{3, 1, 2}
		assert.ErrorIs(t, radix.SortBy(t.Context(), rows, byItself, radix.On(b.Engine)), module.ErrDeviceLost, call)
		assert.Equal(t, []int{3, 1, 2}, rows)
	}
}

func TestStatsCountSortBy(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		require.NoError(t, radix.SortBy(t.Context(), []int{3, 1, 2}, byItself, radix.On(b.Engine)))
		stats := b.Engine.Stats()
		assert.EqualValues(t, 1, stats.CPUCalls+stats.GPUCalls)
		requireRanOnBackend(t, b)
	})
}
