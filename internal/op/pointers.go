package op

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/engine"
)

func hasPointers(o call.Operand) bool { return o.Pointers }

// replacePointers takes out the values that hold Go pointers, which must not reach
// the device. If there are any, it adds an array of positions, without memory, to
// travel in their place.
func (c *Call) replacePointers() (held []call.Operand) {
	for _, v := range c.Values {
		if v.Pointers {
			held = append(held, v)
		}
	}
	if held != nil {
		positions := Slice[uint32](nil)
		if uint64(held[0].SourceLen()) > math.MaxUint32 {
			positions = Slice[uint64](nil)
		}
		c.Values = append(slices.DeleteFunc(c.Values, hasPointers), as("positions", held[0].Access, positions))
	}
	return held
}

// withPointers runs the call on such positions, and then moves the values after them.
// It leaves the operands as they were, for the CPU to take over.
func (c *Call) withPointers(ctx context.Context) error {
	values := c.Values
	defer func() { c.Values = values }()
	c.Values = slices.Clone(values)
	held := c.replacePointers()
	positions := &c.Values[len(c.Values)-1]
	if positions.Size == 4 {
		return followPositions[uint32](ctx, c, positions, held)
	}
	return followPositions[uint64](ctx, c, positions, held)
}

func followPositions[I gather.Position](ctx context.Context, c *Call, positions *call.Operand, held []call.Operand) error {
	index, memory := gather.Identity[I](held[0].SourceLen())
	defer memory.Release()
	if !c.InPlace() {
		for _, run := range held[0].Runs {
			positions.Runs, index = append(positions.Runs, engine.ArrayOf(index[:run.Len])), index[run.Len:]
		}
		// A result of unknown length has the room of the shortest array.
		shortest := slices.MinFunc(held, func(a, b call.Operand) int { return a.Len - b.Len })
		positions.Name, positions.Number = shortest.Name, shortest.Number
		index, memory = scratch.Get[I](shortest.Len)
		defer memory.Release()
	}
	positions.Array = engine.ArrayOf(index)
	err := c.wholeOrInPieces(ctx)

	// Even a sort that failed leaves the positions beside the keys, unless they came
	// back from the device incomplete. Mostly it has moved none.
	if err == nil || c.InPlace() && !errors.Is(err, engine.ErrWriteBack) && !slices.IsSorted(index) {
		for i := range held {
			held[i].Len = positions.Len
		}
		gather.Permute(held, index[:positions.Len])
	}
	return err
}
