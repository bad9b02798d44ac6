package engine

import "sync/atomic"

// Stats is module.Stats, which documents it.
type Stats struct {
	GPU          string
	GPUCalls     int64
	CPUCalls     int64
	SmallCalls   int64
	Fallbacks    int64
	LastGPUError error

	Waiting     int
	MemoryWaits int64

	DeviceBytes       int
	IdleBytes         int
	PeakDeviceBytes   int
	DeviceAllocations int64
	PinnedBytes       int
}

// Counts are what calls add to an engine's Stats.
type Counts struct {
	GPU, CPU, Small, Fallbacks atomic.Int64

	gpuError atomic.Pointer[error]
}

// NoteGPUError sets LastGPUError.
func (c *Counts) NoteGPUError(err error) { c.gpuError.Store(&err) }

// Stats returns the engine's counters. It never starts CUDA.
func (e *Engine) Stats() Stats {
	if e == nil {
		return Stats{}
	}
	s := Stats{
		GPUCalls:   e.Counts.GPU.Load(),
		CPUCalls:   e.Counts.CPU.Load(),
		SmallCalls: e.Counts.Small.Load(),
		Fallbacks:  e.Counts.Fallbacks.Load(),
	}
	if err := e.Counts.gpuError.Load(); err != nil {
		s.LastGPUError = *err
	}
	if g := e.started.Load(); g != nil {
		s.GPU, s.PinnedBytes = g.Name, g.pinned.total()
		s.Waiting, s.MemoryWaits = int(g.waiting.Load()), g.line.waits.Load()
		g.pool.report(&s)
	}
	return s
}
