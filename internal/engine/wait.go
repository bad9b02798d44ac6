package engine

import (
	"context"
	"runtime"
	"time"

	"github.com/ptxsort/ptxsort/driver"
)

// A wait polls while sleeping would be a large part of it, and then sleeps.
const (
	idlePolls  = 200 // about 0.3 ms, after which the driver wakes the thread
	awaitSpin  = 2 * time.Millisecond
	awaitNap   = 200 * time.Microsecond // Go's timers often make it 1 ms
	maxPollers = 4
)

// briefly is do for calls that return at once. Even those can queue on a lock in
// the driver, so only a few threads make them at a time.
func (g *gpu) briefly(ctx context.Context, f func() error) error {
	if err := g.pollers.acquire(ctx); err != nil {
		return err
	}
	defer g.pollers.release()
	return g.do(f)
}

// await waits for event, or for ctx. The driver's own wait cannot be interrupted
// and holds a thread, so it polls.
func (g *gpu) await(ctx context.Context, event driver.Event) error {
	for began := time.Now(); ctx.Err() == nil; {
		var done bool
		err := g.briefly(ctx, func() (err error) { done, err = g.lib.EventDone(event); return err })
		switch {
		case done || err != nil:
			return err
		case time.Since(began) < awaitSpin:
			runtime.Gosched()
		default:
			time.Sleep(awaitNap)
		}
	}
	return ctx.Err()
}

// wait waits for the stream whatever the caller's context says, as it must
// before memory that queued work uses is handed on. It repeats a wait that fails
// but still reports it, since the failure may be the work's. It needs the
// context current.
func (s *Stream) wait() error {
	g := s.resource.gpu
	err := s.pollThenSleep()
	if err == nil {
		err = g.lib.SyncStream(s.handle)
	}
	if err != nil {
		g.note(persist(func() error { return g.lib.SyncStream(s.handle) }))
	}
	return err
}

// pollThenSleep passes the time until the stream is idle, which the driver's wait for a
// stream would spend spinning.
func (s *Stream) pollThenSleep() error {
	g := s.resource.gpu
	for range idlePolls {
		if done, err := g.lib.StreamDone(s.handle); done || err != nil {
			return err
		}
	}
	event, err := g.lib.CreateEvent(driver.EventBlockingSync | driver.EventDisableTiming)
	if err != nil {
		return err
	}
	defer func() { g.note(g.lib.DestroyEvent(event)) }()
	if err := g.lib.RecordEvent(event, s.handle); err != nil {
		return err
	}
	return g.lib.SyncEvent(event)
}

// waitAfter waits for the stream after an attempt to enqueue, even a failed one, and
// returns the first error.
func (s *Stream) waitAfter(enqueued error) error {
	waited := s.wait()
	if enqueued != nil {
		s.resource.gpu.note(waited)
		return enqueued
	}
	return waited
}
