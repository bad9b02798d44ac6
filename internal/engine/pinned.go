package engine

import (
	"fmt"
	"sync"
	"unsafe"
)

// pinnings records an engine's pinned memory: its users' buffers and its stagers.
type pinnings struct {
	mu    sync.Mutex
	sizes map[uintptr]int // by address
	bytes int
}

// pin allocates pinned memory. It needs the context current, as unpin does.
func (g *gpu) pin(size int) ([]byte, error) {
	memory, err := g.lib.AllocPinned(size)
	if err != nil {
		return nil, fmt.Errorf("pinning %d bytes: %w", size, err)
	}
	p := &g.pinned
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sizes[address(memory)] += size
	p.bytes += size
	return memory, nil
}

func (g *gpu) unpin(memory []byte) error {
	if err := g.lib.FreePinned(memory); err != nil {
		return err
	}
	p, start := &g.pinned, address(memory)
	p.mu.Lock()
	defer p.mu.Unlock()
	// The driver may have given the address out again already.
	if p.sizes[start] -= len(memory); p.sizes[start] == 0 {
		delete(p.sizes, start)
	}
	p.bytes -= len(memory)
	return nil
}

// holds reports whether memory is pinned. It goes by address, because users pass
// a pinned buffer's elements as an ordinary slice.
func (p *pinnings) holds(memory []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for start, size := range p.sizes {
		if address(memory)-start < uintptr(size) {
			return true
		}
	}
	return false
}

func (p *pinnings) total() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bytes
}

func address(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }
