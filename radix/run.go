package radix

import (
	"context"
	"errors"
	"slices"

	"github.com/ptxsort/ptxsort/driver"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// run hands the request to the engine, which picks one of the two back ends.
func (r *request) run(ctx context.Context, columns []column) error {
	operands := r.operands(make([]engine.Operand, 0, 2+usualColumns), columns)
	r.op.Divisible = engine.AllOnHost(operands)
	op := r.op
	if r.offsets.buffer.OnDevice() {
		op.N = max(op.N, 1) // the device checks them even if nothing moves
	}
	err := engine.Run(ctx, op, operands,
		func() error { return r.onCPU(ctx, columns) },
		func(call *engine.Call) error { return r.onGPU(call, columns) })
	if r.op.Divisible && errors.Is(err, engine.ErrTooLarge) {
		return r.inPieces(ctx, slices.Clone(columns))
	}
	return err
}

func (r *request) onCPU(ctx context.Context, columns []column) error {
	keys := cpuradix.Keys{Data: r.keys.Pointer(), N: r.op.N, Order: r.order, Meter: r.meter}
	if r.offsets.given() {
		offsets := r.offsets.onHost()
		keys.Segments = &offsets
	}
	if r.index != nil {
		return cpuradix.Argsort(ctx, r.index.Pointer(), r.index.ElemSize(), keys)
	}
	return cpuradix.Sort(ctx, keys, hostColumns(columns))
}

// hostColumns leaves out values of size zero, which have nothing to move.
func hostColumns(columns []column) []cpuradix.Column {
	var list []cpuradix.Column
	for _, c := range columns {
		if size := c.buffer.ElemSize(); size > 0 {
			list = append(list, cpuradix.Column{Data: c.buffer.Pointer(), Size: size, Pointers: c.hasPointers(), Mover: c.mover})
		}
	}
	return list
}

func (r *request) onGPU(call *engine.Call, columns []column) error {
	s, zeros := r.deviceSort(make([]deviceArray, 0, usualColumns), columns, call.Addr)
	if zeros > 0 {
		var err error
		if s.keys, err = call.Scratch(zeros); err != nil {
			return err
		}
		if err := call.Stream.Memset(s.keys, 0, zeros); err != nil {
			return err
		}
	}
	if r.offsets.given() {
		offsets, err := r.offsets.onDevice(call, r.offsetsOperand(columns), r.keys.Len())
		if err != nil {
			return err
		}
		return launchSegments(call, s, offsets)
	}
	p, err := planSort(call.Engine, s)
	if err != nil {
		return err
	}
	scratch, err := call.Scratch(p.scratchBytes())
	if err != nil {
		return err
	}
	return p.launch(call.Stream, scratch)
}

// deviceSort describes the request to the scheduler, given where each operand
// is. It builds the list of values in room.
//
// The scheduler takes no empty bit range, so an argsort by one becomes that of
// as many zero bytes, which the caller must put in place of the keys.
func (r *request) deviceSort(room []deviceArray, columns []column, addr func(operand int) driver.DevicePtr) (s deviceSort, zeros int) {
	s = deviceSort{n: r.op.N, order: r.order, keys: addr(0), values: room}
	if r.index != nil {
		s.index = deviceArray{addr(1), r.index.ElemSize()}
	}
	for i, c := range columns {
		if size := c.buffer.ElemSize(); size > 0 {
			s.values = append(s.values, deviceArray{addr(1 + i), size})
		}
	}
	if r.order.Lo == r.order.Hi {
		s.order, zeros = keybits.Of[uint8](), s.n
	}
	return s, zeros
}
