package engine

import (
	"context"

	"github.com/ptxsort/ptxsort/driver"
)

// A Stream is a queue of work. Without a GPU it is always empty, because calls
// do their work before they return.
type Stream struct {
	resource *resource
	handle   driver.Stream
	// entered marks the copy that a Call hands out. Run keeps the stream open
	// and the context current for it, so that launches need not, and so that a
	// concurrent Close cannot stop an operation halfway.
	entered bool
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
	lib := s.resource.gpu.lib
	if s.handle, err = lib.CreateStream(); err == nil {
		s.resource.own(func() error { return lib.DestroyStream(s.handle) })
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
	return &Stream{resource: &resource{engine: e, gpu: g}, handle: handle}, nil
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
func (s *Stream) Close() error { return s.lifetime().close(false) }

// Sync waits for the work queued so far, or for ctx.
func (s *Stream) Sync(ctx context.Context) error {
	if err := alive(ctx); err != nil {
		return err
	}
	return s.use(func(g *gpu) error {
		if g == nil {
			return nil
		}
		if ctx.Done() == nil {
			return g.lib.SyncStream(s.handle)
		}
		// An event, because the stream may never be idle if others keep it fed.
		event, err := g.lib.CreateEvent(driver.EventDisableTiming)
		if err != nil {
			return err
		}
		defer func() { g.note(g.lib.DestroyEvent(event)) }()
		if err := g.lib.RecordEvent(event, s.handle); err != nil {
			return err
		}
		return g.await(ctx, event)
	})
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
	if s != nil && s.entered {
		return f(s.resource.gpu)
	}
	return s.lifetime().use("the stream", f)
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

// drain waits for the stream whatever the caller's context says, as it must
// before memory that queued work uses is handed on. It repeats a wait that fails
// but still reports it, since the failure may be the work's. It needs the
// context current.
func (s *Stream) drain() error {
	g := s.resource.gpu
	err := g.lib.SyncStream(s.handle)
	if err != nil {
		g.note(persist(func() error { return g.lib.SyncStream(s.handle) }))
	}
	return err
}

// finish drains the stream after an attempt to enqueue, even a failed one, and
// returns the first error.
func (s *Stream) finish(enqueued error) error {
	drained := s.drain()
	if enqueued != nil {
		s.resource.gpu.note(drained)
		return enqueued
	}
	return drained
}

func (s *Stream) lifetime() *resource {
	if s == nil {
		return nil
	}
	return s.resource
}

// takeStream returns a stream for a synchronous call, which putStream takes
// back. It needs the context current.
func (g *gpu) takeStream(e *Engine) (*Stream, error) {
	g.mu.Lock()
	if last := len(g.idle) - 1; last >= 0 {
		defer g.mu.Unlock()
		s := g.idle[last]
		g.idle = g.idle[:last]
		return s, nil
	}
	g.mu.Unlock()
	s := &Stream{resource: &resource{engine: e, gpu: g}}
	return s, s.create()
}

func (g *gpu) putStream(s *Stream) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.idle = append(g.idle, s)
}
