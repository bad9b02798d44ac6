package engine

import (
	"errors"
	"fmt"
	"sync"

	"github.com/ptxsort/ptxsort/driver"
)

// A Module is a loaded image.
type Module struct {
	resource *resource
	handle   driver.Module

	mu      sync.Mutex
	kernels map[string]*Kernel
}

// Load loads PTX, a cubin or a fatbin, until its own Close or the engine's.
func (e *Engine) Load(image []byte) (*Module, error) {
	image, err := prepareImage(image)
	if err != nil {
		return nil, err
	}
	g, err := e.enterGPU()
	if err != nil {
		return nil, err
	}
	defer e.leave()
	m := &Module{resource: &resource{engine: e, gpu: g}, kernels: map[string]*Kernel{}}
	err = g.do(func() (err error) { m.handle, err = g.lib.LoadModule(image); return err })
	switch {
	case errors.Is(err, driver.UnsupportedPTXVersion):
		return nil, fmt.Errorf("PTX version %s is too new for a driver for CUDA %v: %w", ptxVersion(image), g.Driver, err)
	case errors.Is(err, driver.NoBinaryForGPU):
		return nil, fmt.Errorf("the image has no code for compute capability %d.%d: %w", g.Capability/10, g.Capability%10, err)
	case errors.Is(err, driver.InvalidImage), errors.Is(err, driver.InvalidPTX):
		return nil, Invalidf("%w", err)
	case err != nil:
		return nil, err
	}
	m.resource.own(func() error { return g.lib.UnloadModule(m.handle) })
	return m, nil
}

// Kernel returns the kernel with the given name.
func (m *Module) Kernel(name string) (k *Kernel, err error) {
	err = m.lifetime().use("the module", func(g *gpu) (err error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if k = m.kernels[name]; k != nil {
			return nil
		}
		handle, err := g.lib.Function(m.handle, name)
		if errors.Is(err, driver.NotFound) {
			return Invalidf(`the module has no kernel %q (without extern "C", its name is mangled): %w`, name, err)
		} else if err != nil {
			return err
		}
		k = &Kernel{name: name, module: m.resource, handle: handle}
		m.kernels[name] = k
		return nil
	})
	return k, err
}

// Close unloads the module, once the GPU has finished the queued work.
func (m *Module) Close() error { return m.lifetime().close(true) }

func (m *Module) lifetime() *resource {
	if m == nil {
		return nil
	}
	return m.resource
}
