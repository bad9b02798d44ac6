package conformance_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

var soakTime = flag.Duration("soak", time.Second, "how long TestSoak runs on each back end")

const (
	soakCallers = 64
	// The first callers keep their data in buffers, and so take memory that the
	// others cannot wait for.
	soakBufferCallers = 8
	// The most threads that an engine keeps in the driver: turns, lanes, pollers,
	// a buffer that closes and the sweep.
	soakDriverThreads = 8 + 16 + 4 + 1 + 1
)

// A soak is one engine under load.
type soak struct {
	*testing.T
	engine *module.Engine
	maxN   int
	limit  int // of the engine's memory

	mu        sync.Mutex
	latencies []time.Duration // of the calls that finished
	elements  int
	cancelled int
}

// newSoak opens an engine like b's, whose limit is a little more than its
// largest call needs.
func newSoak(t *testing.T, b testkit.Backend) *soak {
	s := &soak{T: t, engine: b.Engine, maxN: 1 << 22}
	config := b.Config
	if !b.RealGPU {
		s.maxN, config.ChunkBytes = 1<<13, 4096
	}
	largest := 0
	for _, job := range soakJobs {
		measured := testkit.Open(t, config)
		call, check := job(measured, 1, s.maxN)
		require.NoError(t, errors.Join(call(t.Context()), check(nil)))
		largest = max(largest, measured.Stats().PeakDeviceBytes)
		require.NoError(t, measured.Close())
	}
	config.MemoryLimit = largest + soakBufferCallers*s.maxN // twice what their buffers can take
	config.TightScratch, config.IdlePeriod = false, 100*time.Millisecond
	s.engine, s.limit = testkit.Open(t, config), config.MemoryLimit
	for _, job := range slices.Concat(soakJobs, soakBufferJobs) { // load the kernels
		call, check := job(s.engine, 1, 100)
		require.NoError(t, errors.Join(call(t.Context()), check(nil)))
	}
	t.Cleanup(func() { assert.LessOrEqual(t, s.engine.Stats().PeakDeviceBytes, config.MemoryLimit) })
	return s
}

// load runs all callers while more says so of the number of calls that each has
// made, or until the engine is closed.
func (s *soak) load(more func(calls int) bool) {
	var callers sync.WaitGroup
	for caller := range soakCallers {
		callers.Go(func() {
			random := rand.New(rand.NewPCG(uint64(caller), 0))
			for calls := 0; more(calls) && !s.Failed(); calls++ {
				job, maxN := soakJobs[random.IntN(len(soakJobs))], s.maxN
				if caller < soakBufferCallers {
					job, maxN = soakBufferJobs[calls%len(soakBufferJobs)], s.maxN/8
				}
				n := drawMagnitude(random, maxN)
				if caller == soakCallers-1 && calls%4 == 1 { // more than the limit holds, at 16 bytes a pair
					job, n = soakPairs, s.limit/15
				}
				if errors.Is(s.once(random, job, n), module.ErrClosed) {
					return
				}
			}
		})
	}
	callers.Wait()
}

// once makes one call. It cancels one in four, at some time within twice the
// length of an earlier call.
func (s *soak) once(random *rand.Rand, job soakJob, n int) error {
	call, check := job(s.engine, random.Uint64(), n)
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	if random.IntN(4) == 0 {
		defer time.AfterFunc(time.Duration(2*random.Float64()*float64(s.lastLatency())), cancel).Stop()
	}
	began := time.Now()
	err := call(ctx)
	latency := time.Since(began)
	assert.NoError(s, check(err), "%d elements, after: %v", n, err)

	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err == nil:
		s.latencies, s.elements = append(s.latencies, latency), s.elements+n
	case errors.Is(err, context.Canceled) && ctx.Err() != nil:
		s.cancelled++
	default:
		assert.ErrorIs(s, err, module.ErrClosed)
		assert.ErrorIs(s, s.engine.Warm(s.Context()), module.ErrClosed)
	}
	return err
}

func (s *soak) lastLatency() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.latencies) == 0 {
		return 0
	}
	return s.latencies[len(s.latencies)-1]
}

func TestSoak(t *testing.T) {
	testkit.Devices(t, standin.Config{SourceDirs: []string{rowSources}}, func(t *testing.T, b testkit.Backend) {
		s := newSoak(t, b)
		defer debug.SetGCPercent(debug.SetGCPercent(1))
		goroutines, threads, outside := runtime.NumGoroutine(), liveThreads(), threadsOutsideGo()
		sampling, stopSampling := context.WithCancel(t.Context())
		peak := make(chan int)
		go func() { peak <- mostOutsideGo(sampling) }()
		began := time.Now()
		s.load(func(calls int) bool { return calls < 4 || time.Since(began) < *soakTime })
		seconds, stats := time.Since(began).Seconds(), s.engine.Stats()
		stopSampling()
		inDriver, mostThreads := <-peak-outside, liveThreads()

		require.NotEmpty(t, s.latencies)
		slices.Sort(s.latencies)
		done := len(s.latencies)
		t.Logf("%d calls finished and %d were cancelled in %.1f s: %.0f calls/s, %.1f M elements/s, p50 %v, p99 %v",
			done, s.cancelled, seconds, float64(done)/seconds, float64(s.elements)/seconds/1e6, s.latencies[done/2], s.latencies[done*99/100])
		t.Logf("%d waits for memory; at most %d bytes on the device; %d allocations",
			stats.MemoryWaits, stats.PeakDeviceBytes, stats.DeviceAllocations)
		assert.Positive(t, s.cancelled)
		assert.Zero(t, stats.CPUCalls)
		assert.Zero(t, stats.Waiting)

		assert.LessOrEqual(t, inDriver, soakDriverThreads+soakBufferCallers)
		assert.LessOrEqual(t, mostThreads, threads+2*runtime.GOMAXPROCS(0)+soakDriverThreads+soakBufferCallers)

		assert.EventuallyWithT(t, func(t *assert.CollectT) {
			assert.Zero(t, s.engine.Stats().DeviceBytes)
			assert.Zero(t, s.engine.Stats().PinnedBytes)
			assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines+1) // this check has one
			assert.LessOrEqual(t, threadsOutsideGo(), outside)
			if b.StandIn != nil {
				assert.Zero(t, b.StandIn.Usage().Allocations)
			}
		}, 30*time.Second, 10*time.Millisecond)

		// The engine is still open, and every thread that the load added must be parked.
		debug.SetGCPercent(100) // or the collector's workers would call for new ones
		parked := liveThreads()
		assert.Eventually(t, func() bool {
			endParkedThreads()
			time.Sleep(10 * time.Millisecond) // they end a moment after their goroutines
			return liveThreads() <= threads
		}, 30*time.Second, time.Millisecond, "threads are still held")
		t.Logf("threads: %d before, at most %d in the driver, %d afterwards, and %d once the parked ones have ended",
			threads, inDriver, parked, liveThreads())
	})
}

func TestClosingAnEngineUnderLoad(t *testing.T) {
	testkit.Devices(t, standin.Config{SourceDirs: []string{rowSources}}, func(t *testing.T, b testkit.Backend) {
		s := newSoak(t, b)
		s.load(func(calls int) bool {
			if calls == 2 {
				assert.NoError(t, s.engine.Close())
			}
			return true
		})
		assert.Zero(t, s.engine.Stats().DeviceBytes)
		assert.Zero(t, s.engine.Stats().PinnedBytes)
	})
}
