// Package parallel spreads work over the machine's cores.
//
// Every call returns only when all its work has stopped. If the work panics or
// calls runtime.Goexit, the same then happens on the calling goroutine.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns how many goroutines to use for n elements, so that each has
// at least grain of them: between 1 and GOMAXPROCS.
func Workers(n, grain int) int {
	if n < 2*grain {
		return 1
	}
	return min(n/grain, runtime.GOMAXPROCS(0))
}

// Part returns the bounds of the i-th of parts near-equal parts of [0, n).
func Part(n, parts, i int) (lo, hi int) {
	size, longer := n/parts, n%parts
	return i*size + min(i, longer), (i+1)*size + min(i+1, longer)
}

// Ranges calls work concurrently on each [Part] of [0, n), one for each worker.
func Ranges(workers, n int, work func(worker, lo, hi int)) {
	Run(workers, func(worker int) {
		lo, hi := Part(n, workers, worker)
		work(worker, lo, hi)
	})
}

// Tasks calls work for each task in [0, tasks), handing them in order to
// whichever worker is free. A panic abandons the tasks not yet started.
func Tasks(workers, tasks int, work func(worker, task int)) {
	var next atomic.Int64
	Run(min(workers, tasks), func(worker int) {
		defer next.Store(int64(tasks))
		for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
			work(worker, task)
		}
	})
}

// Run calls work concurrently for each worker in [0, workers). Worker 0 is the
// calling goroutine.
func Run(workers int, work func(worker int)) {
	if workers < 1 {
		return
	}
	if workers > 1 {
		var g group
		defer g.wait()
		for worker := 1; worker < workers; worker++ {
			g.running.Add(1)
			go g.run(work, worker)
		}
	}
	work(0)
}

// group remembers how the first of its goroutines to fail did so.
type group struct {
	running sync.WaitGroup
	failed  atomic.Bool
	cause   any // the panic's value; nil after runtime.Goexit
}

func (g *group) run(work func(worker int), worker int) {
	defer g.running.Done()
	returned := false
	defer func() {
		if cause := recover(); !returned && g.failed.CompareAndSwap(false, true) {
			g.cause = cause
		}
	}()
	work(worker)
	returned = true
}

func (g *group) wait() {
	g.running.Wait()
	switch {
	case g.cause != nil:
		panic(g.cause)
	case g.failed.Load():
		runtime.Goexit()
	}
}
