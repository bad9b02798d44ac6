package engine

import (
	"sync/atomic"
	"time"
)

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

	gpuError atomic.Pointer[textError]
}

// NoteGPUError sets LastGPUError.
func (c *Counts) NoteGPUError(err error) { c.gpuError.Store(&textError{err}) }

// A textError is marshalled as its message, where encoding/json would give "{}".
type textError struct{ error }

func (e *textError) Unwrap() error { return e.error }

func (e *textError) MarshalText() ([]byte, error) { return []byte(e.Error()), nil }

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
		s.LastGPUError = err
	}
	if g := e.started.Load(); g != nil {
		s.GPU, s.PinnedBytes = g.Name, g.pinned.total()
		s.Waiting, s.MemoryWaits = int(g.waiting.Load()), g.line.waits.Load()
		g.pool.report(&s)
	}
	return s
}

// Call is module.Call, which documents it.
type Call struct {
	Operation string
	Count     int
	Backend   string
	Reason    string
	Duration  time.Duration
	Err       error
}
