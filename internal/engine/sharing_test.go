package engine_test

import (
	"context"
	"runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

// hold starts an exchange of n bytes, which has 3n on the device, and stops it
// midway. It goes on when release is called, or the test ends.
func hold(t *testing.T, e *module.Engine, n int) (release func()) {
	reached, resume, done := make(chan struct{}), make(chan struct{}), make(chan error)
	x := on(e)
	x.midway = func() { close(reached); <-resume }
	go func() { done <- x.fresh(context.Background(), t, n) }()
	<-reached
	release = sync.OnceFunc(func() { close(resume); assert.NoError(t, <-done) })
	t.Cleanup(release)
	return release
}

func eventually(t *testing.T, e *module.Engine, holds func(module.Stats) bool) {
	t.Helper()
	require.Eventually(t, func() bool { return holds(e.Stats()) }, time.Minute, time.Millisecond)
}

func waiting(n int) func(module.Stats) bool {
	return func(s module.Stats) bool { return s.Waiting == n }
}

// scarce runs test on engines that have 3000 bytes, for one reason or another.
func scarce(t *testing.T, test func(t *testing.T, e *module.Engine)) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) { test(t, pooled(t, b, 3000)) })
	t.Run("small device", func(t *testing.T) {
		test(t, pooled(t, testkit.StandIn(t, standin.Config{Memory: 3000}, engine.Config{}), 0))
	})
}

func TestEveryKindOfCallWaitsForMemory(t *testing.T) {
	scarce(t, func(t *testing.T, e *module.Engine) {
		ctx := t.Context()
		x, bufs := async(t, e), []*engine.Buffer{filled(t, e, 300, 0), filled(t, e, 300, 1), filled(t, e, 300, 2), filled(t, e, 300, 3)}
		release := hold(t, e, 550)

		var calls sync.WaitGroup
		for i, call := range []func() error{
			func() error { return on(e).fresh(ctx, t, 600) }, // all that there is
			func() error { return on(e).run(ctx, bufs[0], bufs[1]) },
			func() error { return x.run(ctx, bufs[2], bufs[3]) },
			func() error { return on(e).fresh(ctx, t, 1) }, // fits, but must not starve the first
			func() error { _, err := module.Alloc[byte](ctx, e, 1800); return err },
		} {
			calls.Go(func() { assert.NoError(t, call(), "call %d", i) })
			eventually(t, e, waiting(i+1))
		}
		release()
		calls.Wait()

		require.NoError(t, x.Stream.Sync(ctx))
		for i, buf := range bufs {
			assertFilled(t, buf, byte(i^1))
		}
		assert.Zero(t, e.Stats().Waiting)
		assert.Positive(t, e.Stats().MemoryWaits)
	})
}

func TestAllocStopsWaitingWithItsContext(t *testing.T) {
	scarce(t, func(t *testing.T, e *module.Engine) {
		defer hold(t, e, 550)()
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := module.Alloc[byte](ctx, e, 3000)
			failed <- err
		}()
		eventually(t, e, waiting(1))
		cancel()
		require.ErrorIs(t, <-failed, context.Canceled)
		assert.NoError(t, on(e).fresh(t.Context(), t, 1), "the line has moved on")

		_, err := module.Pinned[byte](ctx, e, 1)
		assert.ErrorIs(t, err, context.Canceled)
	})
}

func TestCallsThatEachGetPartOfTheirMemoryAllFinish(t *testing.T) {
	scarce(t, func(t *testing.T, e *module.Engine) {
		var calls sync.WaitGroup
		for i := range 32 {
			calls.Go(func() {
				for j := range 8 {
					assert.NoError(t, on(e).fresh(t.Context(), t, 1000-(i*37+j*101)%900))
				}
			})
		}
		calls.Wait()
	})
}

func TestACallThatCanNeverFitDoesNotWait(t *testing.T) {
	scarce(t, func(t *testing.T, e *module.Engine) {
		filled(t, e, 300, 0)
		release := hold(t, e, 800)
		var queued sync.WaitGroup
		queued.Go(func() { assert.NoError(t, on(e).fresh(t.Context(), t, 900)) })
		eventually(t, e, waiting(1))

		capacity, err := (*engine.Engine)(e).Capacity()
		require.NoError(t, err)
		assert.Equal(t, 2700, capacity)
		err = on(e).fresh(t.Context(), t, 901)
		assert.ErrorIs(t, err, engine.ErrOutOfMemory)
		assert.ErrorIs(t, err, engine.ErrTooLarge)
		assert.ErrorContains(t, err, "2703 bytes are needed")
		release()
		queued.Wait()
	})
}

func TestADivisibleCallDoesNotFallBack(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{Memory: 3000}, engine.Config{Backend: engine.Automatic})
	filled(t, testkit.Open(t, b.Config), 1000, 0) // which only the driver knows of
	x := on(b.Engine)
	x.Pieces = func(context.Context, pieces.Device, *call.Args) error { return engine.Invalidf("in pieces") }
	assert.ErrorContains(t, x.fresh(t.Context(), t, 900), "in pieces")
	assert.Zero(t, b.Engine.Stats().Fallbacks)
	assert.NoError(t, on(b.Engine).fresh(t.Context(), t, 900))
	assert.EqualValues(t, 1, b.Engine.Stats().Fallbacks)
}

func TestWaitingCallsHonourTheirContextAndHoldNoThreads(t *testing.T) {
	threads := func() int {
		sample := []metrics.Sample{{Name: "/sched/threads/total:threads"}}
		metrics.Read(sample)
		return int(sample[0].Value.Uint64())
	}
	scarce(t, func(t *testing.T, e *module.Engine) {
		const callers = 500
		release, before := hold(t, e, 1000), threads()
		ctx, cancel := context.WithCancel(t.Context())
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() { assert.ErrorIs(t, on(e).fresh(ctx, t, 10), context.Canceled) })
		}
		eventually(t, e, waiting(callers))
		assert.Less(t, threads()-before, callers/2)
		cancel()
		calls.Wait()
		release()
		assert.NoError(t, on(e).fresh(t.Context(), t, 1000))
	})
}

func TestCloseTurnsAwayTheCallsThatWaitForATurn(t *testing.T) {
	e := pooled(t, testkit.StandIn(t, standin.Config{}, engine.Config{}), 3000)
	const callers = 50
	release, results := hold(t, e, 1000), make(chan error, callers+1)
	for range callers {
		go func() { results <- on(e).fresh(t.Context(), t, 1000) }()
	}
	eventually(t, e, waiting(callers))
	closed := make(chan error)
	go func() { closed <- e.Close() }()
	require.Eventually(t, func() bool { return e.Warm(t.Context()) != nil }, time.Minute, time.Millisecond)
	release()
	require.NoError(t, <-closed)

	refused := 0
	for range callers {
		if err := <-results; err != nil {
			assert.ErrorIs(t, err, engine.ErrClosed)
			refused++
		}
	}
	assert.Equal(t, callers-7, refused, "all but those that had a turn")
}

func TestOneCallPassesAnotherThatIsBusy(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		hold(t, b.Engine, 1000)
		assert.NoError(t, on(b.Engine).fresh(t.Context(), t, 1000))
	})
}

func TestIdleMemoryGoesBack(t *testing.T) {
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		b.Config.ChunkBytes, b.Config.IdlePeriod = smallChunk, time.Millisecond
		e := testkit.Open(t, b.Config)
		x, one, two := async(t, e), filled(t, e, 100, 1), filled(t, e, 100, 2)
		for range 2 { // the timer starts again
			require.NoError(t, on(e).noisy(t.Context(), t, 10*smallChunk))
			require.NoError(t, x.run(t.Context(), one, two))
			eventually(t, e, func(s module.Stats) bool { return s.DeviceBytes == 200 && s.PinnedBytes == 0 })
		}
		assertFilled(t, one, 1)
	})
}

func TestALongWaitSleeps(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	require.NoError(t, on(b.Engine).fresh(t.Context(), t, 100))
	assert.Zero(t, calls(b.StandIn, "cuEventSynchronize"))

	b.StandIn.Fail(standin.Failure{Call: "cuStreamQuery", Times: standin.Always, Code: driver.NotReady})
	require.NoError(t, on(b.Engine).fresh(t.Context(), t, 100))
	assert.Positive(t, calls(b.StandIn, "cuEventSynchronize"))
	for _, call := range []string{"cuEventCreate", "cuEventRecord", "cuEventSynchronize"} {
		b.StandIn.Fail(standin.Failure{Call: call, Code: 304})
		assert.ErrorIs(t, on(b.Engine).fresh(t.Context(), t, 100), driver.Code(304))
		assert.Zero(t, b.StandIn.Usage().Queued)
	}
	require.NoError(t, b.Engine.Close())
	assert.Zero(t, b.StandIn.Usage())
}

func TestAWarmAsynchronousCallMakesFewDriverCalls(t *testing.T) {
	b := testkit.StandIn(t, standin.Config{}, engine.Config{})
	x, one, two := async(t, b.Engine), filled(t, b.Engine, 100, 1), filled(t, b.Engine, 100, 2)
	require.NoError(t, x.run(t.Context(), one, two))
	before := len(b.StandIn.Calls())
	require.NoError(t, x.run(t.Context(), one, two))
	const work = "cuMemcpyDtoDAsync_v2"
	assert.Equal(t, []string{"cuCtxPushCurrent_v2", work, work, work, "cuEventRecord", "cuCtxPopCurrent_v2"}, b.StandIn.Calls()[before:])
}
