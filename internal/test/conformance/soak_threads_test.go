package conformance_test

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"
)

func readMetric(name string) int {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// liveThreads counts Go's threads, parked ones included.
func liveThreads() int { return readMetric("/sched/threads/total:threads") }

// threadsOutsideGo counts those that are in the driver, or in a system call.
func threadsOutsideGo() int { return readMetric("/sched/goroutines/not-in-go:goroutines") }

// mostOutsideGo samples threadsOutsideGo until ctx ends, and returns the peak.
func mostOutsideGo(ctx context.Context) (most int) {
	for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
		most = max(most, threadsOutsideGo())
	}
	return most
}

// endParkedThreads ends the threads that Go keeps for reuse, and so leaves those
// that something holds. A thread ends with a goroutine that is locked to it.
//
// The engine must not do this for itself. Go's threads belong to the program, and
// ending one also ends any child process whose Pdeathsig is tied to it.
func endParkedThreads() {
	var locked, ended sync.WaitGroup
	n := liveThreads()
	locked.Add(n)
	for range n {
		ended.Go(func() {
			runtime.LockOSThread()
			locked.Done()
			locked.Wait() // so that each takes another thread
		})
	}
	ended.Wait()
}
