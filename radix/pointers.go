package radix

import (
	"context"
	"errors"

	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
)

// sortWithPointers sorts an index in place of the columns that hold Go pointers,
// and then permutes those on the host.
func sortWithPointers[I cpuradix.Position](ctx context.Context, r *request, columns []column) error {
	if err := engine.Check(r.op, r.operands(nil, columns)); err != nil {
		return err
	}
	var carried, held []column
	for _, c := range columns {
		if c.hasPointers() {
			held = append(held, c)
		} else {
			carried = append(carried, c)
		}
	}
	if r.op.N == 0 {
		return r.run(ctx, carried)
	}
	index, scratch := cpuradix.Identity[I](r.op.N)
	defer scratch.Release()
	err := r.run(ctx, append(carried, columnOf(module.Host(index))))

	// Even a sort that failed leaves the index beside the keys, so the values
	// follow it, unless it came back from the device incomplete.
	if r.op.Measure == nil && !errors.Is(err, engine.ErrWriteBack) {
		cpuradix.Permute(hostColumns(held), index)
	}
	return err
}
