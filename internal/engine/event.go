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
	if err := Alive(ctx); err != nil {
		return err
	}
	if err := ev.lifetime().enter("the event"); err != nil {
		return err
	}
	defer ev.resource.leave()
	if g := ev.resource.gpu; g != nil {
		return g.await(ctx, ev.handle)
	}
	return nil
}

// Since waits for both events, and returns the time from start to ev.
func (ev *Event) Since(ctx context.Context, start *Event) (elapsed time.Duration, err error) {
	if err := Alive(ctx); err != nil {
		return 0, err
	}
	if err := ev.lifetime().enter("the event"); err != nil {
		return 0, err
	}
	defer ev.resource.leave()
	if err := start.lifetime().enterOn(ev.resource.engine, "the start event"); err != nil {
		return 0, err
	}
	defer start.resource.leave()
	g, from, to := ev.resource.gpu, start.recorded.Load(), ev.recorded.Load()
	if from == nil || to == nil {
		return 0, Invalidf("an event was never recorded")
	}
	if g == nil {
		return to.Sub(*from), nil
	}
	for _, event := range [...]driver.Event{start.handle, ev.handle} {
		if err := g.await(ctx, event); err != nil {
			return 0, err
		}
	}
	err = g.briefly(ctx, func() (err error) { elapsed, err = g.lib.Elapsed(start.handle, ev.handle); return err })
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
