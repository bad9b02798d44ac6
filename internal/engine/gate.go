package engine

import (
	"sync"
	"sync/atomic"
)

// A gate keeps a thing from being freed while calls use it. Entering never
// blocks, so it may nest, and needs no lock order. The zero gate is open.
type gate struct {
	mu     sync.RWMutex
	closed atomic.Bool
}

// enter reports whether the gate is open. If so, leave must follow.
func (g *gate) enter() bool {
	if !g.mu.TryRLock() { // only close takes the lock for writing
		return false
	}
	if g.closed.Load() {
		g.mu.RUnlock()
		return false
	}
	return true
}

func (g *gate) leave() { g.mu.RUnlock() }

// close turns new calls away, and waits for those inside. The first close then
// calls free; others return once that has finished.
func (g *gate) close(free func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed.Load() {
		return nil
	}
	g.closed.Store(true)
	return free()
}
