package engine

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/driver"
)

// A lane carries chunks between Go's memory and the device. It has two slots, so
// that the host copies one while the bus moves the other.
type lane struct {
	slots [2]slot
	stale bool // idle since the last sweep
}

// A slot is pinned memory for one chunk, and the stream that moves it.
type slot struct {
	memory []byte
	stream driver.Stream
}

// A lanePool keeps an engine's lanes, of which it makes no more than have been
// in use at once. Its methods need the context current.
type lanePool struct {
	gpu    *gpu
	chunk  int          // the bytes of a slot
	places semaphore    // held around get and put
	copies atomic.Int64 // that are being staged

	mu     sync.Mutex
	idle   []*lane // the last one is the most recently used
	broken []*lane // half made, or perhaps still busy: good only for freeing
}

func (p *lanePool) get() (*lane, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		l := p.idle[last]
		p.idle = p.idle[:last]
		return l, nil
	}
	p.mu.Unlock()

	l := new(lane)
	for i := range l.slots {
		var err error
		s := &l.slots[i]
		if s.memory, err = p.gpu.pin(p.chunk); err == nil {
			s.stream, err = p.gpu.lib.CreateStream()
		}
		if err != nil {
			p.gpu.note(p.discard(l))
			return nil, err
		}
	}
	return l, nil
}

// put takes back a lane whose streams are idle.
func (p *lanePool) put(l *lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.stale = false
	p.idle = append(p.idle, l)
	p.gpu.sweeper.arm()
}

// discard frees lanes. Those that it cannot free wait for the next sweep.
func (p *lanePool) discard(lanes ...*lane) error {
	var errs []error
	for _, l := range lanes {
		if err := errors.Join(p.destroy(&l.slots[0]), p.destroy(&l.slots[1])); err != nil {
			errs = append(errs, err)
			p.mu.Lock()
			p.broken = append(p.broken, l)
			p.mu.Unlock()
			p.gpu.sweeper.arm()
		}
	}
	return errors.Join(errs...)
}

func (p *lanePool) destroy(s *slot) error {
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

// sweep frees the lanes that were idle at the last sweep too.
func (p *lanePool) sweep() error {
	return p.freeIf(func(l *lane) (stale bool) { stale, l.stale = l.stale, true; return stale })
}

// trim frees every lane that is not in use.
func (p *lanePool) trim() error { return p.freeIf(func(*lane) bool { return true }) }

func (p *lanePool) freeIf(unwanted func(*lane) bool) error {
	p.mu.Lock()
	lanes := p.broken
	p.broken = nil
	p.idle = slices.DeleteFunc(p.idle, func(l *lane) bool {
		drop := unwanted(l)
		if drop {
			lanes = append(lanes, l)
		}
		return drop
	})
	p.mu.Unlock()
	return p.discard(lanes...)
}

func (p *lanePool) anyIdle() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.idle)+len(p.broken) > 0
}
