// Package engine is the runtime behind package module: it owns a GPU's context,
// memory, streams and kernels. [Engine.Execute] puts arrays on the device for the
// length of some launches.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
)

// An Engine runs operations. It is safe for concurrent use.
type Engine struct {
	config   Config
	gate     gate // every call is inside it, so that Close can wait for them
	Counts   Counts
	families familyCache

	start   start
	started atomic.Pointer[gpu]
}

// Open returns an engine. Only the GPU back end starts CUDA here.
func Open(config Config) (*Engine, error) {
	if err := config.resolve(); err != nil {
		return nil, err
	}
	e := &Engine{config: config}
	switch config.Backend {
	case CPU:
		e.start.absent.Store(new(fmt.Errorf("%w: this is a CPU engine", ErrNoGPU)))
	case GPU:
		if _, err := e.gpu(); err != nil {
			return nil, err
		}
	}
	return e, nil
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

// Close refuses new calls, waits for running calls and queued work, and frees
// everything. The default engine is everybody's, so it stays open.
func (e *Engine) Close() error {
	if e == nil || e.isDefault() {
		return nil
	}
	return e.gate.close(func() error {
		if g := e.started.Load(); g != nil {
			return g.stop()
		}
		return nil
	})
}

// IsOpen reports whether e takes calls. It does not keep it open.
func (e *Engine) IsOpen() bool {
	return e != nil && e.config.Backend != Unspecified && !e.gate.closed.Load()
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

// Alive returns the error of ctx, and refuses a nil one.
func Alive(ctx context.Context) error {
	if ctx == nil {
		return Invalidf("the context is nil")
	}
	return ctx.Err()
}
