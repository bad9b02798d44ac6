// Package module is the runtime of ptxsort: engines, typed buffers, streams
// and events, and loading and launching any PTX or cubin.
//
// Sorting a slice needs none of it. Open an [Engine] to choose the GPU or the
// CPU, to limit memory, or to keep data on the device between calls:
//
//	keys, err := module.Upload(ctx, engine, slice)
//	err = radix.SortBuffer(ctx, keys)
//	slice, err = module.Download(ctx, keys)
//
// With a [Stream], calls only enqueue their work. Where a call wants a [Buffer], [Host]
// passes a slice as one.
//
// Everything here is safe for concurrent use, and callers never lock threads.
// Buffers, streams, events and modules last until their own Close or their
// engine's; closing twice is harmless.
package module

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// An Engine runs operations on one GPU or on the CPU, and owns the memory and
// the kernels that they need. Open one, and share it among goroutines.
type Engine engine.Engine

// Open returns a new engine.
//
// Without [GPU] or [CPU], the environment variable PTXSORT_BACKEND (auto, gpu
// or cpu) chooses, and the default is an automatic engine. That sorts small
// host data on the CPU, starts CUDA on GPU 0 in the background when that is
// worthwhile, and uses the CPU if the GPU is missing or fails.
func Open(options ...Option) (*Engine, error) {
	var config engine.Config
	for _, o := range options {
		if o.apply == nil {
			continue
		}
		if err := o.apply(&config); err != nil {
			return nil, engine.Named("module.Open", err)
		}
	}
	e, err := engine.Open(config)
	return (*Engine)(e), engine.Named("module.Open", err)
}

// Default returns the engine of the calls that name none. Unless [SetDefault] has
// replaced it, it is opened without options on first use. Closing it does nothing.
func Default() (*Engine, error) {
	e, err := engine.Default()
	return (*Engine)(e), engine.Named("module.Default", err)
}

// SetDefault makes e the engine of the calls that name none, so that a program can
// log, observe and limit those of its libraries too. Calls that are running stay on
// the engine that they began on. A nil e brings the built-in engine back.
//
// While e is the default, closing it does nothing.
func SetDefault(e *Engine) error {
	return engine.Named("module.SetDefault", engine.SetDefault(e.impl()))
}

// Warm starts CUDA and loads the kernels of every package that the program
// imports, generated ones too, so that the first sort need not. On an engine
// without a GPU it does nothing.
func (e *Engine) Warm(ctx context.Context) error {
	return engine.Named("Engine.Warm", e.impl().Warm(ctx))
}

// Close waits for running calls and queued work, and frees everything that the
// engine made. Calls that arrive meanwhile, or have yet to enqueue their work,
// fail with [ErrClosed].
func (e *Engine) Close() error { return engine.Named("Engine.Close", e.impl().Close()) }

// Stats says what an engine has run where, and what memory it holds.
type Stats struct {
	GPU          string // the device's name; empty until CUDA has started
	GPUCalls     int64  // operations finished or, if asynchronous, enqueued on the GPU
	CPUCalls     int64  // operations finished on the CPU
	SmallCalls   int64  // operations sent to the CPU for their size
	Fallbacks    int64  // operations sent to the CPU because the GPU failed
	LastGPUError error  // why the GPU could not start, or the cause of the latest fallback; JSON has its text

	Waiting     int   // calls that are waiting now, for their turn or for memory
	MemoryWaits int64 // calls that lacked memory, and waited for others to return it

	DeviceBytes       int   // held on the GPU now: buffers and scratch
	IdleBytes         int   // of those, scratch that is kept for the next call
	PeakDeviceBytes   int   // the most ever held
	DeviceAllocations int64 // allocations on the GPU so far
	PinnedBytes       int   // page-locked on the host now: buffers, and staging for large copies
}

// Stats returns the engine's counters. It never starts CUDA.
func (e *Engine) Stats() Stats { return Stats(e.impl().Stats()) }

func (e *Engine) impl() *engine.Engine { return (*engine.Engine)(e) }
