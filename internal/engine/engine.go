// Package engine is the runtime behind package module: it owns a GPU's context,
// memory, streams and kernels. [Engine.Execute] puts arrays on the device for the
// length of some launches.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
)

// An Engine runs operations. It is safe for concurrent use.
type Engine struct {
	config   Config
	gate     gate // every call is inside it, so that Close can wait for them
	Counts   Counts
	families familyCache

	started  atomic.Pointer[gpu]
	forgone  atomic.Int64 // elements that the CPU took because CUDA had not started
	starting sync.Mutex
	absent   error // why there will never be a GPU; guarded by starting
}

// Open returns an engine. Only the GPU back end starts CUDA here.
func Open(config Config) (*Engine, error) {
	if err := config.resolve(); err != nil {
		return nil, err
	}
	e := &Engine{config: config}
	switch config.Backend {
	case CPU:
		e.absent = fmt.Errorf("%w: this is a CPU engine", ErrNoGPU)
	case GPU:
		if _, err := e.gpu(); err != nil {
			return nil, err
		}
	}
	return e, nil
}

var (
	defaultEngine  atomic.Pointer[Engine]
	openingDefault sync.Mutex
)

// Default returns the engine of the calls that name none. A failure to open it
// is not remembered.
func Default() (*Engine, error) {
	if e := defaultEngine.Load(); e != nil {
		return e, nil
	}
	openingDefault.Lock()
	defer openingDefault.Unlock()
	if defaultEngine.Load() == nil {
		e, err := Open(Config{})
		if err != nil {
			return nil, err
		}
		defaultEngine.Store(e)
	}
	return defaultEngine.Load(), nil
}

// Config returns the settings, completed from the environment.
func (e *Engine) Config() *Config { return &e.config }

// Device starts CUDA if need be, and describes the GPU.
func (e *Engine) Device() (*Device, error) {
	g, err := e.enterGPU()
	if err != nil {
		return nil, err
	}
	defer e.leave()
	return &g.Device, nil
}

// Warm starts CUDA and loads the kernels, if the engine has a GPU.
func (e *Engine) Warm(ctx context.Context) error {
	if err := Alive(ctx); err != nil {
		return err
	}
	g, err := e.enterHome()
	if err != nil {
		return err
	}
	defer e.leave()
	if g == nil {
		return nil
	}
	return e.warmFamilies(ctx)
}

// Close refuses new calls, waits for running calls and queued work, and frees
// everything. The default engine is everybody's, so it stays open.
func (e *Engine) Close() error {
	if e == nil || e == defaultEngine.Load() {
		return nil
	}
	return e.gate.close(func() error {
		if g := e.started.Load(); g != nil {
			return g.stop()
		}
		return nil
	})
}

// enter admits a call. If it succeeds, leave must follow.
func (e *Engine) enter() error {
	if e == nil || e.config.Backend == Unspecified {
		return Invalidf("the engine is nil or was not made by Open")
	}
	if !e.gate.enter() {
		return closedError("the engine")
	}
	return nil
}

func (e *Engine) leave() { e.gate.leave() }

// enterGPU is enter for a call that needs the GPU.
func (e *Engine) enterGPU() (*gpu, error) {
	if err := e.enter(); err != nil {
		return nil, err
	}
	g, err := e.gpu()
	if err != nil {
		e.leave()
	}
	return g, err
}

// enterHome is enter for a call that makes a buffer, stream or event. It
// returns nil if the engine has no GPU, and keeps them on the host.
func (e *Engine) enterHome() (*gpu, error) {
	g, err := e.enterGPU()
	if errors.Is(err, ErrNoGPU) {
		return nil, e.enter()
	}
	return g, err
}

// gpu returns the GPU, starting it on first use. ErrNoGPU is final, so that an
// engine never has buffers both in host memory and on a device. After any
// other failure, the next call tries again.
func (e *Engine) gpu() (*gpu, error) {
	if g := e.started.Load(); g != nil {
		return g, nil
	}
	e.starting.Lock()
	defer e.starting.Unlock()
	if g := e.started.Load(); g != nil || e.absent != nil {
		return g, e.absent
	}
	g, err := startGPU(e)
	if err != nil {
		if errors.Is(err, ErrNoGPU) {
			e.absent = err
			e.config.Logger.Info("ptxsort: no GPU", "reason", err)
		}
		e.Counts.NoteGPUError(err)
		return nil, err
	}
	e.config.Logger.Info("ptxsort: GPU started", "device", g.Name, "driver", g.Driver.String())
	e.started.Store(g)
	return g, nil
}

// Start starts CUDA, unless that has been done.
func (e *Engine) Start() error {
	_, err := e.gpu()
	return err
}

// startAfter is how many elements an automatic engine would rather have sent to
// the GPU, before it spends a quarter of a second on starting CUDA. That is about
// half of what slices.Sort takes for so many. A program that sorts a little never
// pays it, and one that keeps sorting soon does.
const startAfter = 1 << 22

// RepaysStart counts n such elements, and reports whether the GPU may have them.
func (e *Engine) RepaysStart(n int) bool {
	return e.started.Load() != nil || e.forgone.Add(int64(n)) >= startAfter
}

// Alive returns the error of ctx, and refuses a nil one.
func Alive(ctx context.Context) error {
	if ctx == nil {
		return Invalidf("the context is nil")
	}
	return ctx.Err()
}
