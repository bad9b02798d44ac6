package engine

import (
	"context"
	"log/slog"
	"sync/atomic"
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

type counts struct {
	gpu, cpu, small, fallbacks atomic.Int64
	gpuError                   atomic.Pointer[error]
}

func (c *counts) noteGPUError(err error) { c.gpuError.Store(&err) }

// Stats returns the engine's counters. It never starts CUDA.
func (e *Engine) Stats() Stats {
	if e == nil {
		return Stats{}
	}
	s := Stats{
		GPUCalls:   e.counts.gpu.Load(),
		CPUCalls:   e.counts.cpu.Load(),
		SmallCalls: e.counts.small.Load(),
		Fallbacks:  e.counts.fallbacks.Load(),
	}
	if err := e.counts.gpuError.Load(); err != nil {
		s.LastGPUError = *err
	}
	if g := e.started.Load(); g != nil {
		s.GPU, s.PinnedBytes = g.Name, g.pinned.total()
		s.Waiting, s.MemoryWaits = int(g.waiting.Load()), g.line.waits.Load()
		g.pool.report(&s)
	}
	return s
}

// trace logs where an operation runs, and why.
func (e *Engine) trace(ctx context.Context, op *Op, where, reason string) {
	if log := e.config.Logger; log.Enabled(ctx, slog.LevelDebug) {
		log.DebugContext(ctx, "ptxsort: running", "op", op.Name, "n", op.N, "on", where, "reason", reason)
	}
}
