package engine

import (
	"context"
	"errors"

	"github.com/ptxsort/ptxsort/driver"
)

// An Op describes one call of an operation.
type Op struct {
	Name      string  // such as "radix.Sort": it opens errors and log lines
	Engine    *Engine // nil for that of the buffers or stream, or else the default
	Stream    *Stream // if set, the call only enqueues
	Scratch   *Buffer // the caller's, used instead of the pool's
	Measure   *int    // if set, Run runs nothing, and stores here the size of Scratch that it would need
	N         int     // the number of elements; with 0, Run only checks
	Threshold int     // the least N for which host operands repay the trip to the GPU
	Divisible bool    // the caller can work in pieces, so ErrTooLarge does not send it to the CPU
}

// Run checks an operation's arguments, and runs one of its two functions.
//
// cpu finds every operand in host memory. gpu finds them all on the device,
// and only enqueues on the call's stream. A nil gpu means CPU work on any
// engine. If gpu fails, cpu may still be called, on untouched operands.
//
// gpu may be called more than once: to learn how much memory it needs, Run
// rehearses it on a stream that ignores everything. So it must do nothing but
// plan, ask for scratch and enqueue.
//
// The functions and the operands are arguments of their own, rather than fields
// of Op, so that they stay on the caller's stack.
func Run(ctx context.Context, op Op, operands []Operand, cpu func() error, gpu func(*Call) error) error {
	c, err := begin(op, operands)
	if err != nil {
		return Named(op.Name, err)
	}
	defer c.end()
	if op.Measure != nil {
		err = c.measure(gpu)
	} else if err = alive(ctx); err == nil && op.N > 0 {
		err = c.route(ctx, cpu, gpu)
	}
	return Named(op.Name, err)
}

func (c *Call) route(ctx context.Context, cpu func() error, gpu func(*Call) error) error {
	e := c.Engine
	onDevice := !AllOnHost(c.operands)
	switch {
	case gpu == nil && onDevice:
		return Invalidf("this operation runs on the CPU, and takes no buffer that is on the GPU")
	case gpu == nil:
		return c.runCPU(ctx, cpu, "the operation is CPU work")
	case e.config.Backend == CPU:
		return c.runCPU(ctx, cpu, "CPU engine")
	case e.config.Backend == GPU:
		return c.runGPU(ctx, gpu, "GPU engine")
	case onDevice:
		return c.runGPU(ctx, gpu, "the data is there")
	case !e.config.IgnoreThresholds && (c.op.N < c.op.Threshold || !e.repaysStart(c.op.N)):
		e.counts.small.Add(1)
		return c.runCPU(ctx, cpu, "small input")
	}

	if _, err := e.gpu(); errors.Is(err, ErrNoGPU) {
		return c.runCPU(ctx, cpu, "no GPU")
	} else if err != nil {
		return c.fallBack(ctx, cpu, err)
	}
	err := c.runGPU(ctx, gpu, "large input")
	divide := c.op.Divisible && errors.Is(err, ErrTooLarge)
	if err != nil && !divide && ctx.Err() == nil && recoverable(err) {
		return c.fallBack(ctx, cpu, err)
	}
	return err
}

// startAfter is how many elements an automatic engine would rather have sent to
// the GPU, before it spends a quarter of a second on starting CUDA. That is about
// half of what slices.Sort takes for so many. A program that sorts a little never
// pays it, and one that keeps sorting soon does.
const startAfter = 1 << 22

// repaysStart counts n such elements, and reports whether the GPU may have them.
func (e *Engine) repaysStart(n int) bool {
	return e.started.Load() != nil || e.forgone.Add(int64(n)) >= startAfter
}

// recoverable reports whether the CPU may take over after err: the operands
// must be intact, and the fault must not be the caller's.
func recoverable(err error) bool {
	if errors.Is(err, ErrWriteBack) || errors.Is(err, ErrClosed) {
		return false
	}
	_, fromDriver := errors.AsType[driver.Code](err)
	return fromDriver || !errors.Is(err, ErrInvalid)
}

func (c *Call) runGPU(ctx context.Context, enqueue func(*Call) error, reason string) error {
	g, err := c.Engine.gpu()
	if err != nil {
		return err
	}
	c.Engine.trace(ctx, &c.op, "gpu", reason)
	if err := c.onGPU(ctx, g, enqueue); err != nil {
		return err
	}
	c.Engine.counts.gpu.Add(1)
	return nil
}

func (c *Call) runCPU(ctx context.Context, cpu func() error, reason string) error {
	c.Engine.trace(ctx, &c.op, "cpu", reason)
	if err := cpu(); err != nil {
		return err
	}
	c.Engine.counts.cpu.Add(1)
	return nil
}

func (c *Call) fallBack(ctx context.Context, cpu func() error, cause error) error {
	e := c.Engine
	e.counts.fallbacks.Add(1)
	e.counts.noteGPUError(cause)
	e.config.Logger.WarnContext(ctx, "ptxsort: the GPU failed, so the CPU takes over", "op", c.op.Name, "n", c.op.N, "reason", cause)
	return c.runCPU(ctx, cpu, "the GPU failed")
}
