package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/ptxsort/ptxsort/driver"
)

// An Event marks a point in a stream.
type Event struct {
	resource *resource
	handle   driver.Event
	recorded atomic.Pointer[time.Time] // when, by the host's clock; nil for never
}

// NewEvent creates an event.
func (e *Engine) NewEvent() (*Event, error) {
	g, err := e.enterHome()
	if err != nil {
		return nil, err
	}
	defer e.leave()
	ev := &Event{resource: &resource{engine: e, gpu: g}}
	if g == nil {
		return ev, nil
	}
	if err := g.do(func() (err error) { ev.handle, err = g.lib.CreateEvent(0); return err }); err != nil {
		return nil, err
	}
	ev.resource.own(func() error { return g.lib.DestroyEvent(ev.handle) })
	return ev, nil
}

// Record makes ev stand for the work queued on s so far.
func (s *Stream) Record(ev *Event) error {
	return s.useWith(ev, func(g *gpu) (err error) {
		now := time.Now()
		if g != nil {
			err = g.lib.RecordEvent(ev.handle, s.handle)
		}
		if err == nil {
			ev.recorded.Store(&now)
		}
		return err
	})
}

// Wait makes later work on s wait for ev.
func (s *Stream) Wait(ev *Event) error {
	return s.useWith(ev, func(g *gpu) error {
		if g == nil {
			return nil
		}
		return g.lib.WaitEvent(s.handle, ev.handle)
	})
}

func (s *Stream) useWith(ev *Event, f func(*gpu) error) error {
	return s.use(func(g *gpu) error {
		if err := ev.lifetime().enterOn(s.Engine(), "the event"); err != nil {
			return err
		}
		defer ev.resource.leave()
		return f(g)
	})
}

// Sync waits for the work that ev stands for, or for ctx.
func (ev *Event) Sync(ctx context.Context) error {
	if err := alive(ctx); err != nil {
		return err
	}
	return ev.lifetime().use("the event", func(g *gpu) error {
		if g == nil {
			return nil
		}
		return g.await(ctx, ev.handle)
	})
}

// Since waits for both events, and returns the time from start to ev.
func (ev *Event) Since(ctx context.Context, start *Event) (elapsed time.Duration, err error) {
	if err := alive(ctx); err != nil {
		return 0, err
	}
	err = ev.lifetime().use("the event", func(g *gpu) (err error) {
		if err := start.lifetime().enterOn(ev.resource.engine, "the start event"); err != nil {
			return err
		}
		defer start.resource.leave()
		from, to := start.recorded.Load(), ev.recorded.Load()
		if from == nil || to == nil {
			return Invalidf("an event was never recorded")
		}
		if g == nil {
			elapsed = to.Sub(*from)
			return nil
		}
		for _, event := range [...]driver.Event{start.handle, ev.handle} {
			if err := g.await(ctx, event); err != nil {
				return err
			}
		}
		elapsed, err = g.lib.Elapsed(start.handle, ev.handle)
		return err
	})
	return elapsed, err
}

// Close ends the event. Streams that wait for it still do.
func (ev *Event) Close() error { return ev.lifetime().close(false) }

func (ev *Event) lifetime() *resource {
	if ev == nil {
		return nil
	}
	return ev.resource
}

// await waits for event, or for ctx. The driver's own wait cannot be
// interrupted, so it polls: without pause while a sleep would be a large part
// of the wait, and then with sleeps. It needs the context current.
func (g *gpu) await(ctx context.Context, event driver.Event) error {
	if ctx.Done() == nil {
		return g.lib.SyncEvent(event)
	}
	const spin, nap = 5 * time.Millisecond, 200 * time.Microsecond
	for began := time.Now(); ctx.Err() == nil; {
		if done, err := g.lib.EventDone(event); done || err != nil {
			return err
		}
		if time.Since(began) > spin {
			time.Sleep(nap)
		}
	}
	return ctx.Err()
}
