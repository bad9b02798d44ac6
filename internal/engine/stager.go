package engine

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/driver"
)

// A stager carries chunks between Go's memory and the device. It has two slots, so
// that the host copies one while the bus moves the other.
type stager struct {
	slots [2]slot
	stale bool // idle since the last sweep
}

// A slot is pinned memory for one chunk, and the stream that moves it.
type slot struct {
	memory []byte
	stream driver.Stream
}

// A stagerPool keeps an engine's stagers, of which it makes no more than have been
// in use at once. Its methods need the context current.
type stagerPool struct {
	gpu    *gpu
	chunk  int          // the bytes of a slot
	places semaphore    // held around get and put
	copies atomic.Int64 // that are being staged

	mu     sync.Mutex
	idle   []*stager // the last one is the most recently used
	broken []*stager // half made, or perhaps still busy: good only for freeing
}

func (p *stagerPool) get() (*stager, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		st := p.idle[last]
		p.idle = p.idle[:last]
		return st, nil
	}
	p.mu.Unlock()

	st := new(stager)
	for i := range st.slots {
		var err error
		s := &st.slots[i]
		if s.memory, err = p.gpu.pin(p.chunk); err == nil {
			s.stream, err = p.gpu.lib.CreateStream()
		}
		if err != nil {
			p.gpu.note(p.discard(st))
			return nil, err
		}
	}
	return st, nil
}

// put takes back a stager whose streams are idle.
func (p *stagerPool) put(st *stager) {
	p.mu.Lock()
	defer p.mu.Unlock()
	st.stale = false
	p.idle = append(p.idle, st)
	p.gpu.sweeper.arm()
}

// discard frees stagers. Those that it cannot free wait for the next sweep.
func (p *stagerPool) discard(stagers ...*stager) error {
	var errs []error
	for _, st := range stagers {
		if err := errors.Join(p.destroy(&st.slots[0]), p.destroy(&st.slots[1])); err != nil {
			errs = append(errs, err)
			p.mu.Lock()
			p.broken = append(p.broken, st)
			p.mu.Unlock()
			p.gpu.sweeper.arm()
		}
	}
	return errors.Join(errs...)
}

func (p *stagerPool) destroy(s *slot) error {
	lib := p.gpu.lib
	if s.stream != 0 {
		if err := persist(func() error { return lib.SyncStream(s.stream) }); err != nil {
			return err
		}
		if err := lib.DestroyStream(s.stream); err != nil {
			return err
		}
		s.stream = 0
	}
	if s.memory != nil {
		if err := p.gpu.unpin(s.memory); err != nil {
			return err
		}
		s.memory = nil
	}
	return nil
}

// sweep frees the stagers that were idle at the last sweep too.
func (p *stagerPool) sweep() error {
	return p.freeIf(func(st *stager) (stale bool) { stale, st.stale = st.stale, true; return stale })
}

// trim frees every stager that is not in use.
func (p *stagerPool) trim() error { return p.freeIf(func(*stager) bool { return true }) }

func (p *stagerPool) freeIf(unwanted func(*stager) bool) error {
	p.mu.Lock()
	stagers := p.broken
	p.broken = nil
	p.idle = slices.DeleteFunc(p.idle, func(st *stager) bool {
		drop := unwanted(st)
		if drop {
			stagers = append(stagers, st)
		}
		return drop
	})
	p.mu.Unlock()
	return p.discard(stagers...)
}

func (p *stagerPool) anyIdle() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.idle)+len(p.broken) > 0
}
