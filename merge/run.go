package merge

import (
	"context"
	"errors"
	"slices"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
)

func merge[T any](ctx context.Context, name string, order ordering[T], dst *module.Buffer[T], runs []*module.Buffer[T], options []Option) error {
	r := newRequest(engine.Op{Name: name, N: dst.Len()}, dst, runs)
	defer r.release()
	return run(ctx, r, order, options)
}

func sort[T any](ctx context.Context, name string, order ordering[T], keys *module.Buffer[T], options []Option) error {
	r := newRequest(engine.Op{Name: name, N: keys.Len()}, keys, nil)
	defer r.release()
	r.sorting = true
	return run(ctx, r, order, options)
}

// run checks a request and hands it to the engine, which picks a back end.
func run[T any](ctx context.Context, r *request, order ordering[T], options []Option) error {
	if !order.valid() {
		return r.invalid("the order or comparison is nil, or was not generated")
	}
	r.order = order.onGPU()
	if err := r.apply(options); err != nil {
		return err
	}
	if err := r.checkLengths(); err != nil {
		return err
	}
	gpu := r.onGPU
	if r.order == (deviceOrder{}) {
		gpu = nil
		// Refused without a GPU too, so that a program does not first fail where there is one.
		if c := slices.IndexFunc(r.columns, func(c column) bool { return !c.dst.IsHost() }); c >= 0 {
			return r.invalid("%s must be on the host, not in a buffer from Alloc or Borrow", r.name(c, output))
		}
	}
	held, origins, err := r.holdPointers()
	if err != nil {
		return err
	}

	operands := r.operands(make([]engine.Operand, 0, usualColumns*(1+usualRuns)))
	r.op.Threshold = r.threshold()
	r.op.Divisible = r.sorting && engine.AllOnHost(operands)
	cpu := func() error { return onCPU(ctx, r, order.onCPU(r.descending)) }
	if err = engine.Run(ctx, r.op, operands, cpu, gpu); r.op.Divisible && errors.Is(err, engine.ErrTooLarge) {
		err = engine.RunInPieces(ctx, r.op, operands, cpu, func(e *engine.Engine) error {
			return sortInPieces(ctx, *r, order.onCPU(r.descending), e)
		})
	}
	// Even a sort that failed leaves the origins beside the keys, so the values
	// follow them, unless they came back from the device incomplete.
	if r.op.Measure == nil && (err == nil || r.sorting && !errors.Is(err, engine.ErrWriteBack)) {
		for _, c := range held {
			c.gather(c, origins)
		}
	}
	return err
}

// holdPointers takes the values that hold Go pointers out of the request, because
// they must not reach the device. Their positions travel instead, into origins.
func (r *request) holdPointers() (held []column, origins []int, err error) {
	hasPointers := func(c column) bool { return c.dst.HasPointers() }
	if !slices.ContainsFunc(r.columns[1:], hasPointers) {
		return nil, nil, nil
	}
	if err := engine.Check(r.op, r.operands(nil)); err != nil {
		return nil, nil, err
	}
	carried := []column{r.keys()}
	for _, c := range r.columns[1:] {
		if hasPointers(c) {
			held = append(held, c)
		} else {
			carried = append(carried, c)
		}
	}
	positions := make([]int, r.op.N)
	for i := range positions {
		positions[i] = i
	}
	if origins = positions; !r.sorting {
		origins = make([]int, r.op.N)
	}
	var runs []*module.Buffer[int]
	for _, run := range r.keys().runs {
		runs, positions = append(runs, module.Host(positions[:run.Len()])), positions[run.Len():]
	}
	r.columns = slices.Concat(carried, []column{Values(module.Host(origins), runs...).values})
	return held, origins, nil
}

func (r *request) onGPU(call *engine.Call) error {
	p, err := newPlan(call.Engine, r)
	if err != nil {
		return err
	}
	scratch, err := call.Scratch(p.scratchBytes)
	if err != nil {
		return err
	}
	l := launcher{plan: p, request: r, call: call, scratch: scratch}
	if r.sorting {
		return l.sort()
	}
	return l.merge()
}
