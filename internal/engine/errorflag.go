package engine

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// An errorFlag is a word of pinned memory, through which a stream's kernels report a
// bad argument that only the device can read. Unified addressing gives it one
// address on both sides.
type errorFlag struct {
	resource resource
	word     *atomic.Uint32
	cause    atomic.Pointer[error]
}

// ErrorFlag returns the address of a 32-bit word, which a kernel may set to 1. The
// next wait for the stream then fails with *cause: that of [Engine.Execute], before
// it writes anything back, or [Stream.Sync]. It is for a [Launcher].
func (s *Stream) ErrorFlag(cause *error) (driver.DevicePtr, error) {
	r := s.resource
	if r.flag.Load() == nil {
		f, err := newErrorFlag(r.gpu)
		if err != nil {
			return 0, err
		}
		if !r.flag.CompareAndSwap(nil, f) {
			r.gpu.note(f.resource.close(false))
		}
	}
	f := r.flag.Load()
	f.cause.Store(cause)
	return driver.DevicePtr(uintptr(unsafe.Pointer(f.word))), nil
}

func newErrorFlag(g *gpu) (*errorFlag, error) {
	memory, err := g.pin(4)
	if err != nil {
		return nil, err
	}
	clear(memory)
	f := &errorFlag{resource: resource{engine: g.engine, gpu: g}, word: (*atomic.Uint32)(unsafe.Pointer(&memory[0]))}
	f.resource.own(func() error { return g.unpin(memory) })
	return f, nil
}

// withDeviceError joins the result of a wait with the error that a kernel has
// flagged, if any, and clears the flag.
func (s *Stream) withDeviceError(waited error) error {
	if f := s.resource.flag.Load(); f != nil && s.resource.gpu.lost.Load() == nil && f.word.Swap(0) != 0 {
		return errors.Join(waited, *f.cause.Load())
	}
	return waited
}

// closeErrorFlag frees the stream's flag, once no queued kernel can set it.
func (s *Stream) closeErrorFlag() error {
	if r := s.lifetime(); r != nil && r.flag.Load() != nil {
		return r.flag.Load().resource.close(true)
	}
	return nil
}
