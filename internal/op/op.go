// Package op is the one path from a public call to a back end. An [Operation] says
// what is particular to it. Options, checks, routing, fallback, values with pointers,
// progress and results of unknown length are written here, once for all.
package op

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
)

// An Operation describes a kind of call. Its functions get arguments that have passed
// the common checks, and that all hold their buffers open.
type Operation struct {
	// Options are the kinds of option that it takes, besides On.
	Options Kind
	// Hints say what to do in place of some that it does not take.
	Hints map[Kind]string
	// Bound is what the option Length means, if it takes that.
	Bound Bound
	// Check refuses what only this operation forbids, and may complete the arguments.
	Check func(*call.Args) error
	// Idle reports whether a call has nothing to do. By default, one without keys has not.
	Idle func(*call.Args) bool

	// Around, if set, calls route, which has a back end carry out the call. It is for what the
	// host does before and after either.
	Around func(ctx context.Context, a *call.Args, route func(context.Context) error) error

	// Threshold returns the fewest keys on the host that repay the trip to the GPU.
	Threshold func(*call.Args) int
	// Saving estimates the nanoseconds that the GPU saves on each key, were the CPU to
	// have one core. It decides whether a call waits for CUDA to start.
	Saving func(*call.Args) float64
	// Prepare is Around for the GPU alone: it completes the operands, and calls execute.
	Prepare func(ctx context.Context, a *call.Args, execute func(context.Context) error) error
	// Plan comes from [Planner]. Without it, the operation is CPU work on any engine.
	Plan func(*Call) (gpu.Plan, error)
	// Pieces, if set, takes host arrays that the device cannot hold at once, and those for
	// which Prepare returns [pieces.ErrFaster].
	Pieces func(context.Context, pieces.Device, *call.Args) error
	// OversizeOnCPU sends those to the CPU instead, on any engine. It is for work that
	// takes the CPU about as long as pieces would spend on the bus.
	OversizeOnCPU bool
	// CPU finds every operand in host memory.
	CPU func(context.Context, *call.Args) error

	calls sync.Pool // a small call takes microseconds, in which allocations would show
}

// Planner makes an Operation's Plan from a scheduler's.
func Planner[P any, PP interface {
	*P
	gpu.Plan
}](newPlan func(*engine.Engine, *call.Args) (P, error)) func(*Call) (gpu.Plan, error) {
	return func(c *Call) (_ gpu.Plan, err error) {
		if c.plan == nil {
			c.plan = PP(new(P))
		}
		*c.plan.(PP), err = newPlan(c.engine, &c.Args)
		return c.plan, err
	}
}

// A Call is one call of an operation, from [Operation.Begin] to the end of [Call.Run].
type Call struct {
	call.Args
	settings
	operation *Operation

	// These keep their memory from one call to the next.
	plan     gpu.Plan
	work     engine.Work
	hold     engine.Hold
	runs     []engine.Array
	operands []*call.Operand // as they were given: the checks pass over them several times
}

// settings are what a call's options come to, beside its Args.
type settings struct {
	name        string // such as "radix.Sort": it opens errors and log lines
	given       Kind
	refused     error // why an argument was
	refusedLast error // the same, but less telling than a nil or closed buffer

	engine          *engine.Engine
	onDevice        bool // some operand is
	planned         gpu.Plan
	measure         *int
	backend, reason string // where it ran, and why
	report          func(float64)
}

// Begin starts a call. The caller adds its operands and options, and then runs it.
func (o *Operation) Begin(name string) *Call {
	c, ok := o.calls.Get().(*Call)
	if !ok {
		c = &Call{operation: o}
	}
	c.name = name
	return c
}

// Refuse has Run fail with err, unless that is nil or another came first.
func (c *Call) Refuse(err error) { c.refused = cmp.Or(c.refused, err) }

// RefuseLast is Refuse for an error that a nil or closed buffer may have caused, which
// is reported in its place.
func (c *Call) RefuseLast(err error) { c.refusedLast = cmp.Or(c.refusedLast, err) }

// AddRuns gives the keys n runs, and returns them for the caller to fill in.
func (c *Call) AddRuns(n int) []engine.Array {
	c.runs = slices.Grow(c.runs, n)[:n]
	c.Keys.Runs = c.runs
	return c.runs
}

func (c *Call) end() {
	c.hold.Release()
	c.work.Reset()
	clear(c.runs)
	clear(c.operands)
	c.operands = c.operands[:0]
	clear(c.Values[:cap(c.Values)])
	c.Args, c.settings, c.runs = call.Args{Values: c.Values[:0]}, settings{}, c.runs[:0]
	c.operation.calls.Put(c)
}
