// Package gpu holds what the schedulers below it share. Each of those serves one
// family of kernels: it makes a [Plan], and then enqueues that plan's launches.
package gpu

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// A Plan says how the GPU carries out a call. It is made from sizes and types alone:
// what depends on the keys is decided on the device, so the host never waits for them.
type Plan interface {
	// ScratchBytes returns the scratch that the launches need, whatever the keys.
	ScratchBytes() int
	// Launch enqueues them, for the arguments that were planned.
	Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error
}

// A Layout divides a plan's scratch into parts.
type Layout struct{ bytes int }

// A Part is a place in scratch. The zero Part is absent, and has a null address.
type Part struct {
	offset  int
	present bool
}

// Add appends a part of the given size.
func (l *Layout) Add(bytes int) Part {
	p := Part{l.bytes, true}
	l.bytes += Aligned(bytes)
	return p
}

// ScratchBytes returns the size of all the parts.
func (l *Layout) ScratchBytes() int { return l.bytes }

// BytesFrom returns the size of p and the parts after it.
func (l *Layout) BytesFrom(p Part) int { return l.bytes - p.offset }

// In returns the part's address, given that of the scratch.
func (p Part) In(scratch driver.DevicePtr) driver.DevicePtr {
	if !p.present {
		return 0
	}
	return scratch + driver.DevicePtr(p.offset)
}

// Aligned rounds a size up, so that what follows it in scratch is aligned too.
func Aligned(bytes int) int { return DivideUp(bytes, engine.ScratchAlign) * engine.ScratchAlign }

// DivideUp divides, and rounds up.
func DivideUp(a, b int) int { return (a + b - 1) / b }
