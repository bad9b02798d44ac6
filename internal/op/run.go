package op

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"time"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// Run checks the call, carries it out on one of the back ends, and ends it.
func (c *Call) Run(ctx context.Context) error {
	defer c.end()
	if err := c.findEngine(); err != nil {
		return engine.Named(c.name, err)
	}
	observe := c.engine.Config().Observer
	if observe == nil {
		return engine.Named(c.name, c.run(ctx))
	}
	count, began := c.Size(), time.Now()
	err := engine.Named(c.name, c.run(ctx))
	c.hold.Release() // the observer may close things
	observe(cmp.Or(ctx, context.Background()), engine.Call{
		Operation: c.name, Count: count, Backend: c.backend, Reason: c.reason, Duration: time.Since(began), Err: err,
	})
	return err
}

func (c *Call) run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return err
	}
	for i := len(c.Values) - 1; i >= 0; i-- {
		if c.Values[i].Size == 0 {
			c.Values = slices.Delete(c.Values, i, i+1)
		}
	}
	if c.given&Limit != 0 {
		c.trimRuns()
	}
	if c.measure != nil {
		return c.measureScratch()
	}
	if c.report == nil || ctx == nil {
		return c.start(ctx)
	}
	return progress.Watch(ctx, 2*c.Keys.Len, c.report, func(ctx context.Context, meter *progress.Meter) error {
		c.Meter = meter
		return c.start(ctx)
	})
}

func (c *Call) start(ctx context.Context) error {
	if err := engine.Alive(ctx); err != nil {
		return err
	}
	if !c.Count.Given() {
		c.Allocate()
	}
	if c.idle() {
		return nil
	}
	if around := c.operation.Around; around != nil {
		return around(ctx, &c.Args, c.route)
	}
	return c.route(ctx)
}

func (c *Call) idle() bool {
	switch idle := c.operation.Idle; {
	case c.Offsets.OnDevice(), c.Count.Given(): // which a kernel has yet to check, or to write
		return false
	case idle != nil:
		return idle(&c.Args)
	}
	return c.Keys.Len == 0
}

// The reasons that a [Shortcut] gives too.
const (
	becauseCPUWork   = "the operation is CPU work"
	becauseCPUEngine = "CPU engine"
	becauseSmall     = "small input"
)

// route picks the back end.
func (c *Call) route(ctx context.Context) error {
	e, n := c.engine, c.Size()
	switch config := e.Config(); {
	case c.operation.Plan == nil:
		return c.onCPU(ctx, becauseCPUWork)
	case config.Backend == engine.CPU:
		return c.onCPU(ctx, becauseCPUEngine)
	case config.Backend == engine.GPU:
		return c.onGPU(ctx, "GPU engine")
	case c.onDevice:
		return c.onGPU(ctx, "the data is there")
	case config.IgnoreThresholds:
	case n < c.operation.Threshold(&c.Args):
		e.Counts.Small.Add(1)
		return c.onCPU(ctx, becauseSmall)
	case !e.Absent() && !c.repaysStart():
		e.Counts.Small.Add(1)
		defer e.Forgo(n) // afterwards, so that a start does not slow this call
		return c.onCPU(ctx, "not worth waiting for CUDA to start")
	}

	err := e.Start()
	if errors.Is(err, engine.ErrNoGPU) {
		return c.onCPU(ctx, "no GPU")
	} else if err == nil {
		err = c.onGPU(ctx, "large input")
	}
	if err == nil || ctx.Err() != nil || !recoverable(err) {
		return err
	}
	e.Counts.Fallbacks.Add(1)
	e.Counts.NoteGPUError(err)
	e.Config().Logger.WarnContext(ctx, "ptxsort: the GPU failed, so the CPU takes over", "op", c.name, "n", n, "reason", err)
	return c.onCPU(ctx, "the GPU failed")
}

// repaysStart reports whether the GPU would be the first to finish, if CUDA has yet to start.
func (c *Call) repaysStart() bool {
	delay := c.engine.StartDelay()
	return delay == 0 || c.operation.Saving(&c.Args)*float64(c.Size()) >= float64(delay)*float64(runtime.GOMAXPROCS(0))
}

// recoverable reports whether the CPU may take over after err: the operands
// must be intact, and the fault must not be the caller's.
func recoverable(err error) bool {
	if errors.Is(err, engine.ErrWriteBack) || errors.Is(err, engine.ErrClosed) {
		return false
	}
	_, fromDriver := errors.AsType[driver.Code](err)
	return fromDriver || !errors.Is(err, engine.ErrInvalid)
}

func (c *Call) onCPU(ctx context.Context, reason string) error {
	c.trace(ctx, "cpu", reason)
	err := c.operation.CPU(ctx, &c.Args)
	if err == nil {
		c.engine.Counts.CPU.Add(1)
	}
	return err
}

func (c *Call) onGPU(ctx context.Context, reason string) error {
	c.trace(ctx, "gpu", reason)
	if slices.ContainsFunc(c.Values, hasPointers) {
		return c.withPointers(ctx)
	}
	return c.wholeOrInPieces(ctx)
}

func (c *Call) wholeOrInPieces(ctx context.Context) (err error) {
	if prepare := c.operation.Prepare; prepare != nil {
		err = prepare(ctx, &c.Args, c.execute)
	} else {
		err = c.execute(ctx)
	}
	if errors.Is(err, errMoreRoom) {
		c.work.Operands = c.work.Operands[:0]
		err = c.execute(ctx)
	}
	switch d := (device{c.operation, c.engine}); {
	case errors.Is(err, pieces.ErrFaster):
		c.trace(ctx, "gpu", "in pieces, because that is faster")
		err = c.operation.Pieces(ctx, d, &c.Args)
	case c.onDevice || !errors.Is(err, engine.ErrTooLarge):
	case c.operation.Pieces != nil:
		c.trace(ctx, "gpu", "in pieces, because the device cannot hold it all")
		err = c.operation.Pieces(ctx, d, &c.Args)
	case c.operation.OversizeOnCPU && d.lacksRoom(&c.Args):
		return c.onCPU(ctx, "the device cannot hold it all")
	}
	if err == nil {
		c.engine.Counts.GPU.Add(1)
	}
	return err
}

// execute makes the plan, and has the engine put the operands on the device for its launches.
func (c *Call) execute(ctx context.Context) error {
	if err := c.makePlan(); err != nil {
		return err
	}
	for o := range c.Operands {
		if o.Pointers {
			return engine.Invalidf("%s: %v holds Go pointers, which cannot go to the GPU", o.NameOf(call.Own), o.Type())
		}
		c.work.Operands = append(c.work.Operands, &o.Operand)
	}
	c.work.ScratchBytes = c.planned.ScratchBytes()
	return c.engine.Execute(ctx, &c.work, (*launcher)(c))
}

func (c *Call) makePlan() (err error) {
	if c.planned, err = c.operation.Plan(c); c.OffsetsAreLength && c.Offsets.OnDevice() {
		c.planned = segmentPlan{c.planned}
	}
	return err
}

// A launcher is a Call as [engine.Engine.Execute] sees it.
type launcher Call

func (c *launcher) Launch(stream *engine.Stream, scratch driver.DevicePtr) error {
	return c.planned.Launch(stream, scratch, &c.Args)
}

// measureScratch stores how much of the caller's scratch the call would use,
// wherever that starts.
func (c *Call) measureScratch() error {
	bytes := 0
	if c.onDevice && !c.idle() {
		c.replacePointers()
		if err := c.makePlan(); err != nil {
			return err
		}
		if bytes = c.planned.ScratchBytes(); bytes > 0 {
			bytes += engine.ScratchAlign - 1
		}
	}
	*c.measure = bytes
	return nil
}

// trace logs where the call runs, and why.
func (c *Call) trace(ctx context.Context, where, reason string) {
	c.backend, c.reason = where, reason
	logRoute(ctx, c.engine, c.name, c.Size(), where, reason)
}

func logRoute(ctx context.Context, e *engine.Engine, name string, n int, where, reason string) {
	if log := e.Config().Logger; log.Enabled(ctx, slog.LevelDebug) {
		log.DebugContext(ctx, "ptxsort: running", "op", name, "n", n, "on", where, "reason", reason)
	}
}
