package engine

import (
	"context"
	"errors"

	"github.com/ptxsort/ptxsort/driver"
)

// A Stream is a queue of work. Without a GPU it is always empty, because calls
// do their work before they return.
type Stream struct {
	resource *resource
	handle   driver.Stream
	borrowed bool
	// entered is the call's context, in the copy that Execute hands out. The stream is then held and
	// the context current, so that launches need see to neither, and so that a
	// concurrent Close cannot stop an operation halfway.
	entered context.Context
}

// NewStream creates a stream.
func (e *Engine) NewStream() (*Stream, error) {
	g, err := e.enterHome()
	if err != nil {
		return nil, err
	}
	defer e.leave()
	s := &Stream{resource: &resource{engine: e, gpu: g}}
	if g == nil {
		return s, nil
	}
	if err := g.do(s.create); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Stream) create() (err error) {
	g := s.resource.gpu
	if s.handle, err = g.lib.CreateStream(); err == nil {
		g.queued.addStream(s)
		s.resource.own(func() error { return g.queued.destroyStream(s) })
	}
	return err
}

// BorrowStream wraps a stream that somebody else owns.
func (e *Engine) BorrowStream(handle driver.Stream) (*Stream, error) {
	const perThread = 2
	if handle == perThread {
		return nil, Invalidf("the per-thread stream cannot be borrowed, because goroutines change threads")
	}
	g, err := e.enterGPU()
	if err != nil {
		return nil, err
	}
	defer e.leave()
	return &Stream{resource: &resource{engine: e, gpu: g}, handle: handle, borrowed: true}, nil
}

// Engine returns the stream's engine, or nil if s is nil.
func (s *Stream) Engine() *Engine {
	if s.lifetime() == nil {
		return nil
	}
	return s.resource.engine
}

// Handle returns the CUstream, or 0 if there is none.
func (s *Stream) Handle() driver.Stream {
	if s == nil {
		return 0
	}
	return s.handle
}

// Close ends the stream. Work that is already queued still runs.
func (s *Stream) Close() error { return errors.Join(s.lifetime().close(false), s.closeErrorFlags()) }

// Sync waits for the work queued so far, or for ctx.
func (s *Stream) Sync(ctx context.Context) error {
	if err := Alive(ctx); err != nil {
		return err
	}
	if err := s.lifetime().enter("the stream"); err != nil {
		return err
	}
	defer s.resource.leave()
	g := s.resource.gpu
	if g == nil {
		return nil
	}
	// An event, because the stream may never be idle if others keep it fed.
	var event driver.Event
	err := g.briefly(ctx, func() (err error) {
		if event, err = g.lib.CreateEvent(driver.EventDisableTiming); err != nil {
			return err
		}
		return g.lib.RecordEvent(event, s.handle)
	})
	if err == nil {
		err = g.await(ctx, event)
	}
	if err == nil {
		err = s.withDeviceErrors(nil)
	}
	if event != 0 && g.lost.Load() == nil {
		g.note(g.briefly(context.WithoutCancel(ctx), func() error { return g.lib.DestroyEvent(event) }))
	}
	return err
}

// Memset enqueues setting size bytes of device memory to value.
func (s *Stream) Memset(addr driver.DevicePtr, value byte, size int) error {
	return s.useGPU(size, func(g *gpu) error { return g.lib.Memset(addr, value, size, s.handle) })
}

// CopyOnDevice enqueues a copy of size bytes of device memory.
func (s *Stream) CopyOnDevice(dst, src driver.DevicePtr, size int) error {
	return s.useGPU(size, func(g *gpu) error { return g.lib.CopyOnDevice(dst, src, size, s.handle) })
}

// Address returns b's address for a kernel on s. It refuses a buffer that is
// closed, on the host or another engine's.
func (s *Stream) Address(b *Buffer) (driver.DevicePtr, error) {
	if s.lifetime() == nil {
		return 0, Invalidf("the stream is nil or uninitialized")
	}
	if err := b.lifetime().enterOn(s.Engine(), "the buffer"); err != nil {
		return 0, err
	}
	defer b.resource.leave()
	if !b.OnDevice() {
		return 0, Invalidf("the buffer is in host memory, and a kernel needs it on the GPU")
	}
	return b.addr, nil
}

// use calls f while the stream is open, in the GPU's context. If the engine
// has no GPU, f gets nil.
func (s *Stream) use(f func(*gpu) error) error {
	if s != nil && s.entered != nil {
		return f(s.resource.gpu)
	}
	return s.lifetime().use("the stream", func(g *gpu) error {
		if g != nil && s.borrowed {
			g.queued.enqueuing.RLock()
			defer g.queued.enqueuing.RUnlock()
			defer g.queued.used(s)
		}
		return f(g)
	})
}

// useGPU is use for work that needs a GPU. It skips an amount of zero.
func (s *Stream) useGPU(amount int, f func(*gpu) error) error {
	return s.use(func(g *gpu) error {
		switch {
		case g == nil:
			return ErrNoGPU
		case amount == 0:
			return nil
		}
		return f(g)
	})
}

func (s *Stream) lifetime() *resource {
	if s == nil {
		return nil
	}
	return s.resource
}

// takeStream returns a stream for a synchronous call, which putStream takes
// back. It needs the context current.
func (g *gpu) takeStream() (*Stream, error) {
	g.mu.Lock()
	if last := len(g.idle) - 1; last >= 0 {
		defer g.mu.Unlock()
		s := g.idle[last]
		g.idle = g.idle[:last]
		return s, nil
	}
	g.mu.Unlock()
	s := &Stream{resource: &resource{engine: g.engine, gpu: g}}
	return s, s.create()
}

func (g *gpu) putStream(s *Stream) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.idle = append(g.idle, s)
}
