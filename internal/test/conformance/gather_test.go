package conformance_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// checkGather takes n of the first so many sources as the index can reach.
func checkGather[I radix.Integer, E comparable](t *testing.T, b testkit.Backend, sources, reach, n int, element func(i int) E) {
	random, src, index, want := rand.New(rand.NewPCG(1, 2)), make([]E, sources), make([]I, n), make([]E, n)
	for i := range src {
		src[i] = element(i)
	}
	for i := range index {
		index[i] = I(random.IntN(reach))
		want[i] = src[index[i]]
	}
	got := make([]E, n)
	require.NoError(t, radix.Gather(t.Context(), got, src, index, radix.On(b.Engine)))
	assert.True(t, slices.Equal(want, got), "slices of %T", want)
	clear(got)
	require.NoError(t, radix.GatherBuffer(t.Context(), module.Host(got), module.Host(src), module.Host(index), radix.On(b.Engine)))
	assert.True(t, slices.Equal(want, got), "host buffers of %T", want)
	if _, pointers := any(want).([]string); !pointers {
		before, dst := b.Engine.Stats().CPUCalls, uploaded(t, b.Engine, make([]E, n))
		require.NoError(t, radix.GatherBuffer(t.Context(), dst, uploaded(t, b.Engine, src), uploaded(t, b.Engine, index)))
		assert.True(t, slices.Equal(want, downloaded(t, dst)), "buffers of %T", want)
		assert.True(t, !b.Device || b.Engine.Stats().CPUCalls == before)
	}
}

func TestGather(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkGather[int8](t, b, 1000, 128, 300, func(i int) [3]byte { return [3]byte{byte(i), 1, byte(-i)} })
		checkGather[uint16](t, b, 1000, 1000, 1, func(i int) [4]float64 { return [4]float64{3: float64(i)} })
		checkGather[int32](t, b, b.MaxN/2, b.MaxN/2, b.MaxN/2+1, func(i int) uint32 { return uint32(i) })
		checkGather[int](t, b, 100, 100, 1000, strconv.Itoa)
		checkGather[uint64](t, b, 5, 5, 9, func(int) struct{} { return struct{}{} })
		checkGather[int](t, b, 0, 0, 0, func(i int) int { return i })
	})
}

func TestGatherRefusesBadArguments(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		src, dst, on := make([]int, 300), []int{7, 7}, radix.On(b.Engine)
		for cause, err := range map[string]error{
			"index[1] is -1, and src has 300":   radix.Gather(t.Context(), dst, src, []int8{0, -1}, on),
			"index[0] is 300, and src has 300":  radix.GatherBuffer(t.Context(), module.Host(dst), module.Host(src), module.Host([]uint{300, 301}), on),
			"index[0] is 0, and src has 0":      radix.Gather(t.Context(), dst, nil, []int{0, 0}, on),
			"dst has 2 elements, and index has": radix.Gather(t.Context(), dst, src, []int{0}, on),
			"src and dst overlap":               radix.Gather(t.Context(), dst, dst, []int{1, 0}, on),
			"dst and index overlap":             radix.Gather(t.Context(), src[:2], dst, src[:2], on),
			"option Descending does not apply":  radix.Gather(t.Context(), dst, src, []int{0, 0}, radix.Descending()),
			"radix.GatherBuffer: invalid":       radix.GatherBuffer(t.Context(), module.Host(dst), module.Host(src), uploaded(t, b.Engine, []int8{0, -1})),
			"invalid argument: ":                radix.GatherBuffer(t.Context(), module.Host(make([]struct{}, 1)), module.Host([]struct{}{}), uploaded(t, b.Engine, []int{0})),
		} {
			assert.ErrorIs(t, err, module.ErrInvalid, cause)
			assert.ErrorContains(t, err, cause)
		}
		assert.Equal(t, []int{7, 7}, dst)
	})
}

func TestGatherChecksOnlyThePositionsWithinItsLength(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		dst, src, index := []int{7, 7, 7}, module.Host([]int{10, 11, 12}), module.Host([]int{2, 1, -1})
		require.NoError(t, radix.GatherBuffer(t.Context(), module.Host(dst), src, index, radix.Length(uploaded(t, b.Engine, []int{2}))))
		assert.Equal(t, []int{12, 11, 7}, dst)
		assert.ErrorIs(t, radix.GatherBuffer(t.Context(), module.Host(dst), src, index, radix.Length(uploaded(t, b.Engine, []int{3}))), module.ErrInvalid)

		long := make([]int, 10_000)
		require.NoError(t, radix.GatherBuffer(t.Context(), module.Host(long), src, module.Host(make([]int, len(long))), radix.On(withLimit(t, b, 4096).Engine)))
		assert.Equal(t, 10, long[len(long)-1], "too large for the device")
	})
}
