package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/ptxsort/ptxsort/driver"
)

// A pool accounts for all of an engine's device memory, and keeps the blocks
// that operations use for the next ones. Its methods need the context current.
type pool struct {
	gpu   *gpu
	limit int // 0 for none
	tight bool

	mu          sync.Mutex
	idle        []block
	held, peak  int
	buffers     int // of held: users' buffers, which no call can wait for
	allocations int64
}

// A block is pooled memory. One that an asynchronous call gave back is still in
// use: its stream may take it again at once, and others once done completes.
type block struct {
	addr   driver.DevicePtr
	size   int
	stream *resource    // nil once nothing uses the block
	done   driver.Event // made on first need
	stale  bool         // idle since the last sweep
}

// get returns a block of size bytes, or more unless exact is set. Work queued on
// stream, if that is not nil, may still be using it.
func (p *pool) get(size int, stream *resource, exact bool) (block, error) {
	rounded, slack := p.roundUp(size), p.slack(size)
	if exact || p.tight {
		rounded, slack = size, 0
	}
	b, replaced, err := p.search(size, slack, stream)
	if b.addr != 0 || err != nil {
		return b, err
	}
	if err := p.discard(replaced); err != nil {
		return block{}, err
	}
	b.size = rounded
	b.addr, err = p.alloc(b.size)
	if errors.Is(err, ErrOutOfMemory) && b.size > size {
		b.size = size
		b.addr, err = p.alloc(size)
	}
	return b, err
}

// search takes the best fit from the pool. If there is none, it takes the
// unused blocks that are too small instead: the new block replaces them, so
// that growing inputs leave no trail of blocks behind. While other calls run,
// the much smaller ones stay for those.
func (p *pool) search(size, slack int, stream *resource) (fit block, replaced []block, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	best := -1
	for i := range p.idle {
		b := &p.idle[i]
		if b.size < size || b.size-size > slack || best >= 0 && b.size >= p.idle[best].size {
			continue
		}
		if b.stream != stream {
			if err := p.poll(b); err != nil {
				return block{}, nil, err
			}
		}
		if b.stream == nil || b.stream == stream {
			best = i
		}
	}
	if best >= 0 {
		fit = p.idle[best]
		p.idle = slices.Delete(p.idle, best, best+1)
		return fit, nil, nil
	}
	alone := p.gpu.line.holders.Load() <= 1
	return block{}, p.remove(func(b *block) bool {
		return b.size < size && (alone || b.size >= size/2) && p.poll(b) == nil && b.stream == nil
	}), nil
}

// remove takes out the idle blocks that unwanted picks. It needs mu held.
func (p *pool) remove(unwanted func(*block) bool) (removed []block) {
	kept := p.idle[:0]
	for i := range p.idle {
		if b := &p.idle[i]; unwanted(b) {
			removed = append(removed, *b)
		} else {
			kept = append(kept, *b)
		}
	}
	p.idle = kept
	return removed
}

// poll frees b from its stream, if that has finished with it.
func (p *pool) poll(b *block) error {
	if b.stream == nil {
		return nil
	}
	done, err := p.gpu.lib.EventDone(b.done)
	if done {
		b.stream = nil
	}
	return err
}

// slack is how many bytes a block may have beyond the size asked for.
func (p *pool) slack(size int) int {
	if p.limit != 0 {
		return size / 8
	}
	return size
}

// roundUp adds at most a sixteenth, and at most 2 MiB, so that inputs of
// nearly one size share a block.
func (p *pool) roundUp(size int) int {
	step := min(1<<bits.Len(uint(size/32)), 2<<20)
	return max(size, (size+step-1)&-step)
}

// put gives b back. Unless busy is nil, work queued there may still use b.
func (p *pool) put(b block, busy *Stream) {
	b.stream, b.stale = nil, false
	if busy != nil {
		var err error
		if b.done == 0 {
			b.done, err = p.gpu.lib.CreateEvent(driver.EventDisableTiming)
		}
		if err == nil {
			err = p.gpu.lib.RecordEvent(b.done, busy.handle)
		}
		if err == nil {
			b.stream = busy.resource
		} else {
			p.gpu.note(err)
			p.gpu.note(busy.wait()) // with no event to ask later, wait now
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, b)
	p.gpu.sweeper.arm()
}

// sweep frees the blocks that were idle at the last sweep too.
func (p *pool) sweep() error {
	p.mu.Lock()
	stale := p.remove(func(b *block) (stale bool) {
		stale, b.stale = b.stale, true
		return stale && p.poll(b) == nil && b.stream == nil
	})
	p.mu.Unlock()
	return p.discard(stale)
}

func (p *pool) anyIdle() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.idle) > 0
}

// trim frees every block that no call holds, waiting for those still in use.
func (p *pool) trim() error {
	p.mu.Lock()
	idle := p.idle
	p.idle = nil
	p.mu.Unlock()
	return p.discard(idle)
}

// discard frees blocks. Those that it cannot free return to the pool.
func (p *pool) discard(blocks []block) error {
	var errs []error
	for _, b := range blocks {
		if err := p.destroy(&b); err != nil {
			errs = append(errs, err)
			p.mu.Lock()
			p.idle = append(p.idle, b)
			p.mu.Unlock()
		}
	}
	return errors.Join(errs...)
}

func (p *pool) destroy(b *block) error {
	if b.stream != nil && p.gpu.lost.Load() == nil {
		if err := p.gpu.await(context.Background(), b.done); err != nil {
			return err
		}
	}
	b.stream = nil
	if b.done != 0 {
		if err := p.gpu.lib.DestroyEvent(b.done); err != nil {
			return err
		}
		b.done = 0
	}
	return p.free(b.addr, b.size)
}

// alloc allocates within the limit. Idle blocks make room for it, the least
// recently used first.
func (p *pool) alloc(size int) (driver.DevicePtr, error) {
	for {
		addr, err := p.tryAlloc(size)
		if !errors.Is(err, ErrOutOfMemory) {
			return addr, err
		}
		p.mu.Lock()
		oldest := p.remove(func(b *block) bool { return b == &p.idle[0] })
		p.mu.Unlock()
		if len(oldest) == 0 {
			return 0, err
		}
		if err := p.discard(oldest); err != nil {
			return 0, err
		}
	}
}

func (p *pool) tryAlloc(size int) (driver.DevicePtr, error) {
	p.mu.Lock()
	held := p.held
	if p.limit != 0 && size > p.limit-held {
		p.mu.Unlock()
		return 0, p.overLimit(size, held)
	}
	p.held += size // reserved, so that the driver's slow call needs no lock
	p.mu.Unlock()

	addr, err := p.gpu.lib.Alloc(size)

	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.held -= size
		return 0, p.gpu.classify(fmt.Errorf("allocating %d bytes on the GPU: %w", size, err))
	}
	p.peak = max(p.peak, p.held)
	p.allocations++
	return addr, nil
}

func (p *pool) overLimit(size, inUse int) error {
	return fmt.Errorf("%w: %d bytes are needed on the GPU, and %d of the limit of %d are in use", ErrOutOfMemory, size, inUse, p.limit)
}

func (p *pool) free(addr driver.DevicePtr, size int) error {
	if err := p.gpu.lib.Free(addr); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held -= size
	return nil
}

// allocBuffer is alloc for a user's buffer, which freeBuffer frees.
func (p *pool) allocBuffer(size int) (driver.DevicePtr, error) {
	addr, err := p.alloc(size)
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.buffers += size
	}
	return addr, err
}

func (p *pool) freeBuffer(addr driver.DevicePtr, size int) error {
	err := p.free(addr, size)
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.buffers -= size
	}
	return err
}

// couldFit refuses a size that no waiting would make room for. It does not need
// the context.
func (p *pool) couldFit(size int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.limit != 0 && size > p.limit-p.buffers:
		return p.overLimit(size, p.buffers)
	case size > p.gpu.Memory-p.buffers:
		return fmt.Errorf("%w: %d bytes are needed, and the GPU has %d, of which %d are in use", ErrOutOfMemory, size, p.gpu.Memory, p.buffers)
	}
	return nil
}

// capacity is the most that one call can get, given the device's free bytes.
func (p *pool) capacity(free int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return max(min(free+p.held, cmp.Or(p.limit, p.gpu.Memory))-p.buffers, 0)
}

func (p *pool) report(s *Stats) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.DeviceBytes, s.PeakDeviceBytes, s.DeviceAllocations = p.held, p.peak, p.allocations
	for _, b := range p.idle {
		s.IdleBytes += b.size
	}
}
