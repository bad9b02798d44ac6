package table

import (
	"cmp"
	"context"
	"math"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/columns"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
)

// Sending the keys takes longer than packing them on the host, which reads only their
// deciding bytes, if they have more than so many for each row, beyond an allowance.
const mostBytesPerRow, allowance = 256, 1 << 22

// prepare gives arrays to the columns that have only functions.
func prepare(ctx context.Context, a *call.Args, execute func(context.Context) error) error {
	n, onHost := a.Keys.Len, true
	limit := uint64(n)*mostBytesPerRow + allowance
	var held []*scratch.Memory
	defer func() {
		for _, memory := range held {
			memory.Release()
		}
	}()
	for i := range a.Table.Columns {
		switch c := &a.Table.Columns[i]; {
		case c.Data.Given():
		case c.IsText():
			text := columns.MeasureText(ctx, c.Strings, n, limit)
			if text == nil {
				return cmp.Or(ctx.Err(), pieces.ErrFaster)
			}
			held = append(held, text.Memory)
			c.Data, c.Offsets = Filled(int(text.Bytes()), 1, text.FillBytes), Offsets(n, text.Bytes(), text.ReadOffsets)
		default:
			f := &c.Fields[0]
			c.Data, c.Width = Filled(n, f.Size, columns.FillNumbers(f.Read, f.Size)), f.Size
		}
	}
	var bytes uint64
	for o := range a.Operands {
		bytes, onHost = bytes+uint64(o.HostBytes()), onHost && !o.OnDevice()
	}
	if onHost && bytes > limit {
		return pieces.ErrFaster
	}
	return execute(ctx)
}

// Filled returns an array of a column, with n elements of the given size, that is made as it is sent.
func Filled(n, size int, fill columns.Filler) call.Operand {
	o := op.In("a column", op.Slice[byte](nil))
	o.Len, o.Size, o.Fill, o.OnDemand = n, size, fill, true
	return o
}

// Offsets is [Filled] for the offsets of n strings, of so many bytes in all.
func Offsets(n int, bytes uint64, read func(dst []uint64, rows []int)) call.Operand {
	size := 4
	if bytes > math.MaxUint32 {
		size = 8
	}
	return Filled(n+1, size, columns.FillNumbers(read, size))
}
