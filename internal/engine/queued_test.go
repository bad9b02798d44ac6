//go:build linux

package engine_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

const syncContext = "cuCtxSynchronize"

// foreignStream creates a stream as another library would.
func foreignStream(t *testing.T, b testkit.Backend) (*driver.Library, driver.Stream) {
	lib, err := driver.Load()
	if b.StandIn != nil {
		lib, err = driver.LoadFrom(b.StandIn.Path())
	}
	require.NoError(t, err)
	primary, err := lib.RetainContext(0)
	require.NoError(t, err)
	require.NoError(t, lib.Enter(primary))
	t.Cleanup(func() { assert.NoError(t, errors.Join(lib.Leave(), lib.ReleaseContext(0))) })
	stream, err := lib.CreateStream()
	require.NoError(t, err)
	return lib, stream
}

func TestCloseWaitsForOurOwnWorkAlone(t *testing.T) {
	for _, fate := range []string{"open", "closed", "borrowed and destroyed"} {
		b := testkit.StandIn(t, standin.Config{}, engine.Config{})
		x, one, two := async(t, b.Engine), filled(t, b.Engine, 100, 1), filled(t, b.Engine, 100, 2)
		end := x.Stream.Close
		switch fate {
		case "open":
			end = func() error { return nil }
		case "borrowed and destroyed":
			lib, handle := foreignStream(t, b)
			borrowed, err := b.Engine.BorrowStream(handle)
			require.NoError(t, err)
			x.Stream, end = (*engine.Stream)(borrowed), func() error { return lib.DestroyStream(handle) }
		}
		require.NoError(t, errors.Join(x.run(t.Context(), one, two), end()))
		require.Positive(t, b.StandIn.Usage().Queued)

		require.NoError(t, one.Close())
		assert.Zero(t, b.StandIn.Usage().Queued, fate)
		assertFilled(t, two, 1)
		require.NoError(t, b.Engine.Close())
		assert.Zero(t, calls(b.StandIn, syncContext), fate)
		assert.Empty(t, b.StandIn.Complaints())
	}
}

func TestCloseWaitsForTheContextIfOthersKnowTheAddress(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	private, first, second := filled(t, b.Engine, 1, 0), filled(t, b.Engine, 2, 0), filled(t, b.Engine, 1, 0)
	view(t, first, 1, 2).Expose()
	second.Expose()
	for want, closer := range []func() error{private.Close, first.Close, b.Engine.Close} {
		require.NoError(t, closer())
		assert.Equal(t, want, calls(b.StandIn, syncContext))
	}
}

func TestCloseWaitsForTheContextIfAnEventFails(t *testing.T) {
	for _, failing := range []string{"cuEventCreate", "cuEventRecord", "cuEventQuery"} {
		b := testkit.StandIn(t, standin.Config{}, engine.Config{})
		one, two := filled(t, b.Engine, 100, 1), filled(t, b.Engine, 100, 2)
		require.NoError(t, async(t, b.Engine).run(t.Context(), one, two))
		b.StandIn.Fail(standin.Failure{Call: failing, Times: standin.Always, Code: 304})
		require.NoError(t, one.Close())
		assert.Zero(t, b.StandIn.Usage().Queued, failing)
		b.StandIn.Heal()
	}
}

func TestCloseLeavesAnotherLibrarysCaptureIntact(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		if !b.RealGPU {
			t.Skip("the stand-in has no graphs")
		}
		cuda, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
		require.NoError(t, err)
		var begin func(driver.Stream, int32) int32
		var end func(driver.Stream, *uintptr) int32
		purego.RegisterLibFunc(&begin, cuda, "cuStreamBeginCapture_v2")
		purego.RegisterLibFunc(&end, cuda, "cuStreamEndCapture")
		const relaxed = 2
		_, stream := foreignStream(t, b)
		one, two, scratch := filled(t, b.Engine, 100, 1), filled(t, b.Engine, 100, 2), filled(t, b.Engine, 400, 0)

		other := testkit.Open(t, b.Config)
		theirs := filled(t, other, 100, 1)
		require.NoError(t, async(t, other).run(t.Context(), theirs, filled(t, other, 100, 2)))
		require.Zero(t, begin(stream, relaxed))
		require.NoError(t, errors.Join(theirs.Close(), other.Close()))

		// Our own work may be captured too.
		borrowed, err := b.Engine.BorrowStream(stream)
		require.NoError(t, err)
		require.NoError(t, exchange{Stream: (*engine.Stream)(borrowed), Scratch: scratch}.run(t.Context(), one, two))
		require.Zero(t, end(stream, new(uintptr)))
		require.NoError(t, one.Close())
	})
}

func TestClosingABufferWaitsForACopyThatRacesWithIt(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	_, handle := foreignStream(t, b)
	stream, err := b.Engine.BorrowStream(handle)
	require.NoError(t, err)
	dst, err := module.Alloc[int32](t.Context(), b.Engine, 100)
	require.NoError(t, err)
	for range 10_000 {
		src, err := module.Alloc[int32](t.Context(), b.Engine, 100)
		require.NoError(t, err)
		var closing sync.WaitGroup
		closing.Go(func() { assert.NoError(t, src.Close()) })
		if err := module.Copy(stream, dst, src); err != nil {
			require.ErrorIs(t, err, module.ErrClosed)
		}
		closing.Wait()
		require.NoError(t, stream.Sync(t.Context()))
	}
	assert.Empty(t, b.StandIn.Complaints())
}
