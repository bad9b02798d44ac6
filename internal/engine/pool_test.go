package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

// pooled opens an engine like b's, whose pool rounds and reuses as users' do.
func pooled(t *testing.T, b testkit.Backend, limit int) *module.Engine {
	b.Config.TightScratch, b.Config.MemoryLimit = false, limit
	return testkit.Open(t, b.Config)
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		e, ctx := pooled(t, b, 0), t.Context()
		mixed := func() {
			for _, n := range []int{10, 100_000, 3000, 99_000} {
				require.NoError(t, on(e).fresh(ctx, t, n))
			}
		}
		mixed()
		mixed()
		warm := e.Stats().DeviceAllocations
		mixed()
		assert.Equal(t, warm, e.Stats().DeviceAllocations)

		one, two := filled(t, e, 100, 1), filled(t, e, 100, 2)
		for _, x := range []exchange{on(e), async(t, e)} {
			var err error
			assert.LessOrEqual(t, testing.AllocsPerRun(100, func() { err = x.run(ctx, one, two) }), heapAllowance)
			assert.NoError(t, err)
		}
	})
}

func TestGrowingInputsLeaveNoTrail(t *testing.T) {
	e := pooled(t, testkit.StandIn(t, standin.Config{}, engine.Config{}), 0)
	for n := 1000; n <= 100_000; n += 1000 {
		require.NoError(t, on(e).fresh(t.Context(), t, n))
	}
	assert.LessOrEqual(t, e.Stats().PeakDeviceBytes, 3*100_000*17/16)
	assert.Equal(t, e.Stats().DeviceBytes, e.Stats().IdleBytes)
}

func TestScratchIsReusedInStreamOrder(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	e, ctx := b.Engine, t.Context()
	first, second := async(t, e), async(t, e)
	bufs := []*engine.Buffer{filled(t, e, 100, 0), filled(t, e, 100, 1), filled(t, e, 100, 2), filled(t, e, 100, 3)}
	blocks := func() int { return e.Stats().IdleBytes / 100 }

	before := len(b.StandIn.Calls())
	for range 3 {
		require.NoError(t, first.run(ctx, bufs[0], bufs[1]))
	}
	assert.Equal(t, 1, blocks(), "the same stream takes its block again at once")
	require.NoError(t, second.run(ctx, bufs[2], bufs[3]))
	assert.Equal(t, 2, blocks(), "another stream must not")
	for _, call := range b.StandIn.Calls()[before:] {
		assert.NotContains(t, call, "Synchronize", "an asynchronous call waited")
	}

	require.NoError(t, second.Stream.Sync(ctx))
	require.NoError(t, first.Stream.Sync(ctx))
	for i, buf := range bufs {
		assertFilled(t, buf, byte(i^1))
	}
	require.NoError(t, async(t, e).run(ctx, bufs[0], bufs[1]))
	assert.Equal(t, 2, blocks(), "a finished block serves any stream")
}

func TestScratchWithoutAnEventIsWaitedFor(t *testing.T) {
	for _, call := range []string{"cuEventCreate", "cuEventRecord"} {
		b := testkit.StandIn(t, standin.Config{}, engine.Config{})
		x, one, two := async(t, b.Engine), filled(t, b.Engine, 100, 1), filled(t, b.Engine, 100, 2)
		b.StandIn.Fail(standin.Failure{Call: call, Code: driver.OutOfMemory})
		require.NoError(t, x.run(t.Context(), one, two))
		assertFilled(t, two, 1)
	}
}

func TestPoolTrimsItselfBeforeGivingUp(t *testing.T) {
	run := func(t *testing.T, e *module.Engine) {
		x, one, two := async(t, e), filled(t, e, 1001, 1), filled(t, e, 1001, 2)
		require.NoError(t, x.run(t.Context(), one, two), "an exact fit is not rounded up")
		third := filled(t, e, 1001, 3) // takes the place of scratch that queued work still uses
		assertFilled(t, two, 1)
		assert.ErrorIs(t, on(e).run(t.Context(), one, third), engine.ErrOutOfMemory)
		assertFilled(t, third, 3)
		assert.Equal(t, 3003, e.Stats().PeakDeviceBytes)
	}
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) { run(t, pooled(t, b, 3003)) })
	t.Run("full device", func(t *testing.T) {
		run(t, pooled(t, testkit.StandIn(t, standin.Config{Memory: 3003}, engine.Config{}), 0))
	})
}

func TestCallersScratch(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		e := b.Engine
		one, two, scratch := filled(t, e, 100, 1), filled(t, e, 100, 2), filled(t, e, 356, 0)
		x := exchange{Scratch: view(t, scratch, 1, 355)}
		assert.ErrorContains(t, x.run(t.Context(), one, two), "scratch has 354 bytes, and 355 are needed")
		x.Scratch = view(t, scratch, 1, 356)
		require.NoError(t, x.run(t.Context(), one, two))
		assertFilled(t, view(t, scratch, 0, 256), 0)
		assertFilled(t, two, 1)
		assert.Zero(t, e.Stats().IdleBytes)
	})
}
