package conformance_test

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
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

// sweptKeys returns n keys with ties, and their stable order.
func sweptKeys(n int) (keys []uint32, order []int) {
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		keys = append(keys, random.Uint32N(uint32(n))*2654435761)
	}
	return keys, stableOrder(keys, cmp.Compare, false)
}

// sweptPairs sorts keys that carry their first positions, which from reads back
// out of a value.
func sweptPairs[V any](t *testing.T, n int, value func(uint32) V, from func(V) uint32) testkit.Operation {
	input, order := sweptKeys(n)
	return func(e *module.Engine) testkit.Outcome {
		keys, values := slices.Clone(input), make([]V, n)
		for i := range values {
			values[i] = value(uint32(i))
		}
		err := radix.SortPairs(t.Context(), keys, values, radix.On(e))
		origins := make([]int, n)
		for i, v := range values {
			origins[i] = int(from(v))
		}
		whole := hasEachPosition(origins) && slices.Equal(keys, sortcase.Gather(input, origins))
		return testkit.Outcome{Err: err, Whole: whole, Right: whole && slices.Equal(origins, order)}
	}
}

func TestRadixSurvivesEveryDriverFailure(t *testing.T) {
	const n = 300
	t.Run("keys, in several passes", func(t *testing.T) {
		input, _ := sweptKeys(1 << 15)
		sorted := slices.Sorted(slices.Values(input))
		testkit.Sweep(t, func(e *module.Engine) testkit.Outcome {
			keys := slices.Clone(input)
			err := radix.Sort(t.Context(), keys, radix.On(e))
			right := slices.Equal(keys, sorted)
			return testkit.Outcome{Err: err, Right: right, Whole: right || slices.Equal(keys, input)}
		})
	})
	t.Run("argsort", func(t *testing.T) {
		input, order := sweptKeys(n)
		testkit.Sweep(t, func(e *module.Engine) testkit.Outcome {
			keys, index := slices.Clone(input), make([]uint32, n)
			err := radix.Argsort(t.Context(), index, keys, radix.On(e))
			return testkit.Outcome{Err: err, Right: slices.Equal(index, convert[uint32](order)), Whole: slices.Equal(keys, input)}
		})
	})
	t.Run("pairs", func(t *testing.T) {
		same := func(i uint32) uint32 { return i }
		testkit.Sweep(t, sweptPairs(t, n, same, same))
	})
	t.Run("gathered values", func(t *testing.T) {
		testkit.Sweep(t, sweptPairs(t, n, func(i uint32) [3]uint32 { return [3]uint32{2: i} }, func(v [3]uint32) uint32 { return v[2] }))
	})
	t.Run("values with pointers", func(t *testing.T) {
		testkit.Sweep(t, sweptPairs(t, n, func(i uint32) *uint32 { return &i }, func(v *uint32) uint32 { return *v }))
	})
}

// sortThree sorts three keys, which must end sorted or else untouched.
func sortThree(t *testing.T, e *module.Engine) error {
	t.Helper()
	keys := []uint32{3, 1, 2}
	err := radix.Sort(t.Context(), keys, radix.On(e))
	if err != nil {
		assert.Equal(t, []uint32{3, 1, 2}, keys)
	} else {
		assert.Equal(t, []uint32{1, 2, 3}, keys)
	}
	return err
}

func TestAFullDeviceRefusesTheSortAndRecovers(t *testing.T) {
	const memory = 16 << 20
	e := testkit.StandIn(t, standin.Config{Memory: memory}, engine.Config{}).Engine
	hog, err := module.Alloc[byte](t.Context(), e, memory)
	require.NoError(t, err)
	assert.ErrorIs(t, sortThree(t, e), module.ErrOutOfMemory)
	require.NoError(t, hog.Close())
	assert.NoError(t, sortThree(t, e))
}

func TestALostDeviceKeepsItsFirstCause(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	b.StandIn.Fail(standin.Failure{Call: "cuStreamSynchronize", Code: driver.IllegalAddress})
	require.ErrorIs(t, sortThree(t, b.Engine), module.ErrDeviceLost)

	calls := len(b.StandIn.Calls())
	_, allocErr := module.Alloc[byte](t.Context(), b.Engine, 1)
	_, streamErr := b.Engine.NewStream()
	for _, err := range []error{sortThree(t, b.Engine), allocErr, streamErr} {
		assert.ErrorIs(t, err, module.ErrDeviceLost)
		cause, _ := errors.AsType[*driver.Error](err)
		assert.Equal(t, &driver.Error{Call: "cuStreamSynchronize", Code: driver.IllegalAddress}, cause)
	}
	assert.Len(t, b.StandIn.Calls(), calls, "a lost device is left alone")
}

func TestAWriteBackThatCannotFinishNeverFallsBack(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{Backend: engine.Automatic})
	b.StandIn.Fail(standin.Failure{Call: "cuMemcpyDtoHAsync_v2", Times: standin.Always, Code: driver.InvalidValue})
	assert.ErrorIs(t, sortThree(t, b.Engine), module.ErrWriteBack)
	assert.Zero(t, b.Engine.Stats().CPUCalls)
}

func TestTheOldestDriverRunsCubinsAndPTX(t *testing.T) {
	for _, forcePTX := range []bool{false, true} {
		assert.NoError(t, sortThree(t, testkit.StandIn(t, standin.Config{Version: 12000}, engine.Config{ForcePTX: forcePTX}).Engine))
	}
}

func TestEveryCapabilityFromTheMinimumOnSorts(t *testing.T) {
	for _, capability := range []int{75, 80, 86, 89, 90, 100, 103, 110, 120, 121, 150} {
		b := testkit.StandIn(t, standin.Config{Capability: capability}, engine.Config{})
		assert.NoError(t, sortThree(t, b.Engine), "capability %d", capability)
	}
}

func TestAnUnusableDriverIsNamed(t *testing.T) {
	for cause, path := range map[string]func(*testing.T) string{
		"capability 3.0, and the minimum is 7.5": func(t *testing.T) string {
			return standin.New(t, standin.Config{Capability: 30}).Path()
		},
		"stub": func(t *testing.T) string {
			d := standin.New(t, standin.Config{})
			d.Fail(standin.Failure{Times: standin.Always, Code: driver.StubLibrary})
			return d.Path()
		},
		"lacks cuMemAlloc_v2": func(t *testing.T) string {
			return standin.New(t, standin.Config{Omit: []string{"cuMemAlloc_v2"}}).Path()
		},
		"absent.so": func(t *testing.T) string { return filepath.Join(t.TempDir(), "absent.so") },
	} {
		t.Run("driver", func(t *testing.T) {
			config := engine.Config{Backend: engine.GPU, DriverPath: path(t), IgnoreThresholds: true}
			_, err := engine.Open(config)
			assert.ErrorIs(t, err, module.ErrNoGPU)
			assert.ErrorContains(t, err, cause)

			config.Backend = engine.Automatic
			e := testkit.Open(t, config)
			assert.NoError(t, sortThree(t, e))
			assert.ErrorContains(t, e.Stats().LastGPUError, cause)
		})
	}
}
