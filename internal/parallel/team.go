package parallel

import "sync/atomic"

// A Team is goroutines that take the parallel steps of one call, one step after another.
// Waking a core takes as long as sorting thousands of keys, so they stay awake between
// steps, and no step waits for one that has yet to wake.
//
// The nil Team is the calling goroutine alone.
type Team struct {
	size int
	last *step
}

// A step is tasks that go, in order, to whichever worker is free.
type step struct {
	work       func(worker, task int)
	tasks      int64
	next, left atomic.Int64 // the first task that is not taken; how many are not finished
	failure    failure

	finished, followed latch
	following          *step // nil after the team's last
}

// NewTeam returns a team of that many workers, the caller among them. It must be closed.
func NewTeam(workers int) *Team {
	if workers <= 1 {
		return nil
	}
	t := &Team{workers, newStep(0, nil)}
	for worker := 1; worker < workers; worker++ {
		go t.last.follow(worker)
	}
	return t
}

// Size returns the number of workers.
func (t *Team) Size() int {
	if t == nil {
		return 1
	}
	return t.size
}

// Close lets the goroutines end.
func (t *Team) Close() {
	if t != nil {
		t.last.followed.open()
	}
}

// Tasks calls work for each task in [0, tasks), handing them in order to whichever
// worker is free. Worker 0 is the caller. A panic abandons the tasks not yet started.
func (t *Team) Tasks(tasks int, work func(worker, task int)) {
	if t == nil || tasks <= 1 {
		for task := range tasks {
			work(0, task)
		}
		return
	}
	before, s := t.last, newStep(tasks, work)
	before.following, t.last = s, s
	before.followed.open()
	s.take(0, func() {
		s.finished.wait()
		s.failure.raise()
	})
}

// Ranges calls work on each [Part] of [0, n). There are as many as workers.
func (t *Team) Ranges(n int, work func(part, lo, hi int)) {
	t.Tasks(t.Size(), func(_, part int) {
		lo, hi := Part(n, t.Size(), part)
		work(part, lo, hi)
	})
}

func newStep(tasks int, work func(worker, task int)) *step {
	s := &step{work: work, tasks: int64(tasks)}
	s.left.Store(s.tasks)
	s.finished.opened, s.followed.opened = make(chan struct{}), make(chan struct{})
	return s
}

// follow works on the steps after s.
func (s *step) follow(worker int) {
	for s.followed.wait(); s.following != nil; s.followed.wait() {
		s = s.following
		s.take(worker, func() {})
	}
}

// take runs tasks until none is left. However that ends, it then calls after.
func (s *step) take(worker int, after func()) {
	var taken int64
	defer func() {
		abandoned := max(s.tasks-s.next.Swap(s.tasks), 0)
		if taken > 0 && s.left.Add(-taken-abandoned) == 0 {
			s.finished.open()
		}
		after()
	}()
	run := func() {
		for task := s.next.Add(1) - 1; task < s.tasks; task = s.next.Add(1) - 1 {
			taken++
			s.work(worker, int(task))
		}
	}
	if worker == 0 {
		run() // whose panic keeps its stack
	} else {
		s.failure.catch(run)
	}
}

// A latch is opened once.
type latch struct {
	isOpen atomic.Bool
	opened chan struct{}
}

func (l *latch) open() {
	l.isOpen.Store(true)
	close(l.opened)
}

// wait spins for about as long as it takes to be woken, 50 µs, before it sleeps.
func (l *latch) wait() {
	for range 1 << 17 {
		if l.isOpen.Load() {
			return
		}
	}
	<-l.opened
}
