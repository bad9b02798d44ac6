package conformance_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

var background = context.Background()

// sizeFor gives a real GPU enough work to overlap, and the others little.
func sizeFor(b testkit.Backend, onRealGPU, elsewhere int) int {
	if b.RealGPU {
		return onRealGPU
	}
	return elsewhere
}

func requireLarge(t *testing.T, b testkit.Backend) {
	if !b.Large {
		t.Skip("needs a real GPU and PTXSORT_TEST_LARGE=1")
	}
}

// requireRoom skips a case of billions of keys on a GPU that cannot hold it.
func requireRoom(t *testing.T, n int, err error) {
	t.Helper()
	if n > 1<<30 && errors.Is(err, module.ErrOutOfMemory) {
		t.Skip(err)
	}
	require.NoError(t, err)
}

// requireRanOnBackend keeps a test of the device from passing on the CPU.
func requireRanOnBackend(t *testing.T, b testkit.Backend) {
	if stats := b.Engine.Stats(); b.Device {
		require.Zero(t, stats.CPUCalls)
	} else {
		require.Zero(t, stats.GPUCalls)
	}
}

// withLimit returns b with a new engine that has a memory limit.
func withLimit(t *testing.T, b testkit.Backend, limit int) testkit.Backend {
	b.Config.MemoryLimit = limit
	b.Engine = testkit.Open(t, b.Config)
	return b
}

// withSmallTiles returns a back end like b, on which a few thousand elements take
// several passes, with and without a launch for the splits.
func withSmallTiles(t *testing.T, b testkit.Backend) testkit.Backend {
	b.Config.SmallMergeTiles = true
	b.Engine = testkit.Open(t, b.Config)
	return b
}

// allocOf allocates a buffer that lasts until the engine closes.
func allocOf[T any](t *testing.T, e *module.Engine, n int) *module.Buffer[T] {
	buffer, err := module.Alloc[T](t.Context(), e, n)
	require.NoError(t, err)
	return buffer
}

func viewOf[T any](t *testing.T, buffer *module.Buffer[T], lo, hi int) *module.Buffer[T] {
	view, err := buffer.Slice(lo, hi)
	require.NoError(t, err)
	return view
}
