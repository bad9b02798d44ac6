package engine

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// A Cause is a kind of bad argument that only the device can read. It makes the error
// from what a kernel has stored in the flag, such as the room that was needed.
type Cause func(flag uint64) error

// An errorFlag is a word of pinned memory, through which a stream's kernels report one
// cause. Unified addressing gives it one address on both sides.
type errorFlag struct {
	resource resource
	word     *atomic.Uint64
	cause    *Cause
	next     atomic.Pointer[errorFlag]
}

// ErrorFlag returns the address of a zero 64-bit word. If a kernel stores anything else
// there, the next wait for the stream fails with the cause: that of [Engine.Execute],
// before it writes anything back, or [Stream.Sync]. It is for a [Launcher].
func (s *Stream) ErrorFlag(cause *Cause) (driver.DevicePtr, error) {
	g := s.resource.gpu
	for link := &s.resource.flags; ; link = &link.Load().next {
		if link.Load() == nil {
			f, err := newErrorFlag(g, cause)
			if err != nil {
				return 0, err
			}
			if !link.CompareAndSwap(nil, f) {
				g.note(f.resource.close(false))
			}
		}
		if f := link.Load(); f.cause == cause {
			return driver.DevicePtr(uintptr(unsafe.Pointer(f.word))), nil
		}
	}
}

func newErrorFlag(g *gpu, cause *Cause) (*errorFlag, error) {
	memory, err := g.pin(8)
	if err != nil {
		return nil, err
	}
	clear(memory)
	f := &errorFlag{resource: resource{engine: g.engine, gpu: g}, word: (*atomic.Uint64)(unsafe.Pointer(&memory[0])), cause: cause}
	f.resource.own(func() error { return g.unpin(memory) })
	return f, nil
}

// withDeviceErrors joins err with each cause that a kernel has flagged, and clears the flags.
func (s *Stream) withDeviceErrors(err error) error {
	for f := s.resource.flags.Load(); f != nil && s.resource.gpu.lost.Load() == nil; f = f.next.Load() {
		if flag := f.word.Swap(0); flag != 0 {
			err = errors.Join(err, (*f.cause)(flag))
		}
	}
	return err
}

// closeErrorFlags frees the stream's flags, once no queued kernel can set them.
func (s *Stream) closeErrorFlags() (err error) {
	if s.lifetime() == nil {
		return nil
	}
	for f := s.resource.flags.Load(); f != nil; f = f.next.Load() {
		err = errors.Join(err, f.resource.close(true))
	}
	return err
}
