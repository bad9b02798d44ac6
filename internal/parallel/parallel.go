// Package parallel spreads work over the machine's cores.
//
// Every call returns only when all its work has stopped. If the work panics or
// calls runtime.Goexit, the same then happens on the calling goroutine.
package parallel

import (
	"cmp"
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

// Ranges is [Team.Ranges] on a team of its own.
func Ranges(workers, n int, work func(part, lo, hi int)) {
	t := NewTeam(workers)
	defer t.Close()
	t.Ranges(n, work)
}

// Tasks is [Team.Tasks] on a team of its own.
func Tasks(workers, tasks int, work func(worker, task int)) {
	t := NewTeam(min(workers, tasks))
	defer t.Close()
	t.Tasks(tasks, work)
}

// Try is [Tasks] for work that can fail. All tasks run, and it returns the error of the
// lowest that has one.
func Try(workers, tasks int, work func(task int) error) error {
	errs := make([]error, tasks)
	Tasks(workers, tasks, func(_, task int) { errs[task] = work(task) })
	return cmp.Or(errs...)
}

// Run calls work concurrently for each worker in [0, workers). Worker 0 is the
// calling goroutine.
func Run(workers int, work func(worker int)) {
	if workers < 1 {
		return
	}
	var (
		running sync.WaitGroup
		failed  failure
	)
	defer failed.raise()
	defer running.Wait()
	for worker := 1; worker < workers; worker++ {
		running.Go(func() { failed.catch(func() { work(worker) }) })
	}
	work(0)
}

// A failure remembers how the first of some goroutines to fail did so.
type failure struct {
	failed atomic.Bool
	cause  any // the panic's value; nil after runtime.Goexit
}

func (f *failure) catch(work func()) {
	returned := false
	defer func() {
		if cause := recover(); !returned && f.failed.CompareAndSwap(false, true) {
			f.cause = cause
		}
	}()
	work()
	returned = true
}

// raise fails in the same way, if any did.
func (f *failure) raise() {
	switch {
	case f.cause != nil:
		panic(f.cause)
	case f.failed.Load():
		runtime.Goexit()
	}
}
