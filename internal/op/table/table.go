// Package table describes the sort by columns, which radix and arrowsort share.
package table

import (
	"context"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/columns"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/engine"
	gpucolumns "github.com/ptxsort/ptxsort/internal/gpu/columns"
	gpuradix "github.com/ptxsort/ptxsort/internal/gpu/radix"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
)

// Operation returns a sort by columns that takes the given options.
//
// Its calls have a Table, and the rows as their Keys, which never leave the host. With an
// Index, which may be shorter than the rows, it is an argsort. Without one, it moves the
// rows and their Values.
func Operation(options op.Kind) *op.Operation {
	return &op.Operation{
		Options:   options,
		Hints:     map[op.Kind]string{op.GroupsBuffer: ": Groups does"},
		Check:     check,
		Idle:      idle,
		Around:    around,
		Threshold: gpucolumns.Threshold,
		Saving:    gpucolumns.Saving,
		Prepare:   prepare,
		Plan:      op.Planner(gpucolumns.NewPlan),
		Pieces:    packOnHost,
		CPU:       columns.Run,
	}
}

func check(a *call.Args) error {
	t := a.Table
	for i := range a.Values {
		if v := &a.Values[i]; !v.IsHost() {
			return engine.Invalidf("%s must be on the host, as the rows are", v.NameOf(call.Own))
		}
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		c.Descending = c.Descending != a.Order.Descending
		c.Data.OnDemand, c.Offsets.OnDemand, c.Valid.OnDemand = true, true, true
		if a.Async && c.IsText() {
			return engine.Invalidf("option Async does not apply to column %d: the rounds for text depend on its bytes, so the host must wait for each", i+1)
		}
		if c.Offsets.Host != nil { // or else a kernel checks them, or they are our own
			if err := (*segments.Offsets)(&c.Offsets).Check(c.Data.Len, "bytes"); err != nil {
				return engine.Invalidf("column %d: %w", i+1, err)
			}
		}
	}
	switch {
	case t.Groups != nil && (a.Async || t.GroupOffsets.Given()):
		return engine.Invalidf("option Groups does not apply with Async or GroupsBuffer")
	case !t.GroupOffsets.Given():
	case t.GroupCount.Len != 1:
		return engine.Invalidf("the count of the groups has %d elements, and needs 1", t.GroupCount.Len)
	case uint64(a.Keys.Len) > t.GroupOffsets.Greatest():
		return engine.Invalidf("offsets of %v cannot hold the end of %d rows", t.GroupOffsets.Type(), a.Keys.Len)
	}
	return nil
}

func idle(a *call.Args) bool {
	t := a.Table
	return (a.Keys.Len == 0 || a.Index.Given() && a.Index.Len == 0) && t.Groups == nil && !t.GroupOffsets.Given() &&
		!slices.ContainsFunc(t.Columns, func(c call.Column) bool { return c.Offsets.OnDevice() })
}

// around leaves the back ends only an index and a bitmap to fill, and makes the results from those.
func around(ctx context.Context, a *call.Args, route func(context.Context) error) error {
	var moved []call.Operand
	if !a.Index.Given() {
		index, memory := scratch.Get[uint64](a.Keys.Len)
		defer memory.Release()
		moved, a.Index = append(slices.Clone(a.Values), a.Keys), op.Out("index", op.Slice(index))
	}
	a.Keys, a.Values = op.Count(a.Keys), a.Values[:0]
	t := a.Table
	if t.Groups != nil {
		heads, memory := scratch.Get[uint32]((a.Keys.Len + 31) / 32)
		defer memory.Release()
		t.Heads = op.Out("heads", op.Slice(heads))
	}
	if err := route(ctx); err != nil {
		return err
	}
	if moved != nil {
		if err := gather.Reorder(ctx, moved, call.Elements[uint64](a.Index.Array)); err != nil {
			return err
		}
	}
	if t.Groups != nil {
		*t.Groups = columns.Offsets(call.Elements[uint32](t.Heads.Array), a.Index.Len)
	}
	return nil
}

var sortingPacked = op.Operation{Plan: op.Planner(gpuradix.NewPlan), Pieces: pieces.Sort}

// packOnHost sorts as the CPU does, but has the device sort the packed keys.
func packOnHost(ctx context.Context, d pieces.Device, a *call.Args) error {
	return columns.RunWith(ctx, a, func(ctx context.Context, keys []uint64) error {
		return sortingPacked.Step(ctx, d, &call.Args{Keys: op.InOut("keys", op.Slice(keys)), Order: keybits.Of[uint64]()})
	})
}
