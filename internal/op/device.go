package op

import (
	"context"
	"errors"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
)

// A device is the [pieces.Device] of an operation. Its pieces are neither checked nor
// counted as calls.
type device struct {
	operation *Operation
	engine    *engine.Engine
}

func (d device) begin(piece *call.Args) *Call {
	c := d.operation.Begin("")
	c.Args, c.engine, c.work.Repeatable = *piece, d.engine, true
	c.Values = slices.Clone(piece.Values) // which the call changes
	return c
}

func (d device) Capacity() (int, error) { return d.engine.Capacity() }

func (d device) Need(piece *call.Args) (bytes int, err error) {
	c := d.begin(piece)
	defer c.end()
	plan, err := d.operation.Plan(c)
	for o := range c.Operands {
		bytes += o.HostBytes()
	}
	return bytes + plan.ScratchBytes(), err
}

func (d device) Run(ctx context.Context, piece *call.Args) error {
	c := d.begin(piece)
	defer c.end()
	return c.execute(ctx)
}

// Step runs o on the device of another operation's pieces, and in pieces itself if it must.
func (o *Operation) Step(ctx context.Context, other pieces.Device, a *call.Args) error {
	d := device{o, other.(device).engine}
	err := d.Run(ctx, a)
	if errors.Is(err, engine.ErrTooLarge) {
		return o.Pieces(ctx, d, a)
	}
	return err
}

// lacksRoom tells a call that is too large from one whose allocation has merely failed.
func (d device) lacksRoom(a *call.Args) bool {
	need, errNeed := d.Need(a)
	capacity, errCapacity := d.Capacity()
	return errNeed == nil && errCapacity == nil && need > pieces.Usable(capacity)
}
