package engine

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
)

// An alarm is a word of pinned memory, through which a stream's kernels report a
// bad argument that only the device can read. Unified addressing gives it one
// address on both sides.
type alarm struct {
	resource resource
	word     *atomic.Uint32
	cause    atomic.Pointer[error]
}

// Alarm returns the address of a 32-bit word, which a kernel of the call may set
// to 1. The next wait then fails with *cause: the call's own, before it writes
// anything back, or the Sync of an asynchronous call's stream.
func (c *Call) Alarm(cause *error) (driver.DevicePtr, error) {
	if c.stream.rehearsal {
		return scratchAlign, nil
	}
	r := c.stream.resource
	if r.alarm.Load() == nil {
		a, err := newAlarm(r.gpu)
		if err != nil {
			return 0, err
		}
		if !r.alarm.CompareAndSwap(nil, a) {
			r.gpu.note(a.resource.close(false))
		}
	}
	a := r.alarm.Load()
	a.cause.Store(cause)
	return driver.DevicePtr(uintptr(unsafe.Pointer(a.word))), nil
}

func newAlarm(g *gpu) (*alarm, error) {
	memory, err := g.pin(4)
	if err != nil {
		return nil, err
	}
	clear(memory)
	a := &alarm{resource: resource{engine: g.engine, gpu: g}, word: (*atomic.Uint32)(unsafe.Pointer(&memory[0]))}
	a.resource.own(func() error { return g.unpin(memory) })
	return a, nil
}

// heed returns the error of a wait for the stream, or else that of an alarm,
// which it silences.
func (s *Stream) heed(waited error) error {
	if a := s.resource.alarm.Load(); a != nil && s.resource.gpu.lost.Load() == nil && a.word.Swap(0) != 0 {
		return errors.Join(waited, *a.cause.Load())
	}
	return waited
}

// closeAlarm frees the stream's alarm, once no queued kernel can set it.
func (s *Stream) closeAlarm() error {
	if r := s.lifetime(); r != nil && r.alarm.Load() != nil {
		return r.alarm.Load().resource.close(true)
	}
	return nil
}
