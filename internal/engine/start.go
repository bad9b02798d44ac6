package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// startTime is what a process's first call on the GPU costs beyond a later one: the
	// driver, the context, one family of kernels and the staging memory. It was measured
	// on an H100.
	startTime = 250 * time.Millisecond

	// startAfter is how many elements an automatic engine would rather have sent to the
	// GPU, before it starts CUDA in the background. A program that sorts a little never
	// spends the time and memory, and one that keeps sorting soon does.
	startAfter = 1 << 22
)

// A start is how far an engine is with starting CUDA.
type start struct {
	mu     sync.Mutex            // held while it starts
	absent atomic.Pointer[error] // why there will never be a GPU

	forgone atomic.Int64              // elements that the CPU took because CUDA had not started
	began   atomic.Pointer[time.Time] // set while the background starts it and loads the kernels
}

// gpu returns the GPU, starting it on first use. ErrNoGPU is final, so that an
// engine never has buffers both in host memory and on a device. After any
// other failure, the next call tries again.
func (e *Engine) gpu() (*gpu, error) {
	if g := e.started.Load(); g != nil {
		return g, nil
	}
	e.start.mu.Lock()
	defer e.start.mu.Unlock()
	if err := e.start.absent.Load(); err != nil {
		return nil, *err
	} else if g := e.started.Load(); g != nil {
		return g, nil
	}
	g, err := startGPU(e)
	if err != nil {
		e.Counts.NoteGPUError(err)
		if errors.Is(err, ErrNoGPU) {
			e.start.absent.Store(&err)
			e.config.Logger.Info("ptxsort: no GPU", "reason", err)
		}
		return nil, err
	}
	e.config.Logger.Info("ptxsort: GPU started", "device", g.Name, "driver", g.Driver.String())
	e.started.Store(g)
	return g, nil
}

// Start starts CUDA, unless that has been done, and waits for it.
func (e *Engine) Start() error {
	_, err := e.gpu()
	return err
}

// Absent reports whether the engine has found that it will never have a GPU.
func (e *Engine) Absent() bool { return e.start.absent.Load() != nil }

// StartDelay estimates how long a call would wait for CUDA: 0 once it has started.
func (e *Engine) StartDelay() time.Duration {
	if began := e.start.began.Load(); began != nil {
		// A start that is overdue, as when PTX is compiled, may well take as long again.
		elapsed := time.Since(*began)
		return max(startTime-elapsed, elapsed)
	} else if e.started.Load() != nil {
		return 0
	}
	return startTime
}

// Forgo notes that the CPU took n elements rather than wait for CUDA. Once those add
// up, it starts CUDA in the background.
func (e *Engine) Forgo(n int) {
	if !e.IsOpen() || e.start.forgone.Add(int64(n)) < startAfter || !e.start.began.CompareAndSwap(nil, new(time.Now())) {
		return
	}
	go func() {
		if err := e.Warm(context.Background()); err != nil && !errors.Is(err, ErrClosed) {
			e.Counts.NoteGPUError(err)
			e.config.Logger.Warn("ptxsort: starting the GPU failed", "reason", err)
		}
		e.start.forgone.Store(0) // so that the next try is some way off
		e.start.began.Store(nil)
	}()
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
	if err = e.warmFamilies(ctx); err == nil {
		e.start.began.Store(nil) // the background has nothing left to do
	}
	return err
}
