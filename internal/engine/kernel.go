package engine

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/driver"
)

// A Kernel is an entry point of a module.
type Kernel struct {
	name   string
	module *resource
	handle driver.Function

	dependent bool // whether it waits by itself for the kernel before it: see ptx/common/dependent.cuh

	mu        sync.Mutex
	shared    atomic.Uint32             // the dynamic shared memory opted in to
	signature atomic.Pointer[signature] // asked for by the first checked launch
}

// LaunchPacked enqueues the kernel. params holds the arguments at their natural
// alignment, with no padding after the last; it is copied, and not checked. A
// grid without blocks is nothing to do.
func (k *Kernel) LaunchPacked(s *Stream, c driver.LaunchConfig, params []byte) error {
	return k.use(s, func(g *gpu) error { return k.launch(g, s, c, params) })
}

// use calls f while the kernel and s are open, in the GPU's context.
func (k *Kernel) use(s *Stream, f func(*gpu) error) error {
	if k == nil || k.module == nil {
		return Invalidf("the kernel is nil or uninitialized")
	}
	err := s.use(func(g *gpu) error {
		if s.Engine() != k.module.engine {
			return Invalidf("the stream belongs to another engine")
		}
		if !k.module.gate.enter() {
			return closedError("the module")
		}
		defer k.module.gate.leave()
		return f(g)
	})
	if err != nil {
		return fmt.Errorf("kernel %s: %w", k.name, err)
	}
	return nil
}

func (k *Kernel) launch(g *gpu, s *Stream, c driver.LaunchConfig, params []byte) error {
	if c.Grid[0] == 0 {
		return nil
	}
	if err := k.allowShared(g, c.SharedBytes); err != nil {
		return err
	}
	if k.dependent {
		return g.lib.LaunchDependent(k.handle, c, s.handle, params)
	}
	return g.lib.Launch(k.handle, c, s.handle, params)
}

// allowShared opts in to size bytes of dynamic shared memory. Small sizes need
// it too, where static and dynamic together pass 48 KiB. The limit only rises,
// so concurrent launches cannot undercut each other.
func (k *Kernel) allowShared(g *gpu, size uint32) error {
	if size <= k.shared.Load() {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if size <= k.shared.Load() {
		return nil
	}
	if err := g.lib.SetFunctionAttribute(k.handle, driver.MaxDynamicSharedBytes, int(size)); err != nil {
		return fmt.Errorf("asking for %d bytes of shared memory, of the GPU's %d: %w", size, g.SharedBytes, err)
	}
	k.shared.Store(size)
	return nil
}
