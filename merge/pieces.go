package merge

import (
	"context"
	"slices"
	"unsafe"

	cpumerge "github.com/ptxsort/ptxsort/internal/cpu/merge"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/pieces"
)

// sortInPieces runs a sort whose arrays are all on the host, and too large for the
// device. The host compares only to find where the sorted pieces meet.
func sortInPieces[T any](ctx context.Context, r request, order cpumerge.Order[T], e *engine.Engine) (err error) {
	r.columns = slices.DeleteFunc(slices.Clone(r.columns), func(c column) bool { return c.dst.ElemSize() == 0 })
	part := func(rows int) *request {
		part := r
		part.op.N = rows
		return &part
	}
	s := pieces.Sort{
		N: r.op.N,
		Order: func(data unsafe.Pointer, n int) func(i, j int) bool {
			keys := unsafe.Slice((*T)(data), n)
			return func(i, j int) bool { return order.Less(keys[i], keys[j]) }
		},
		Part: func(ctx context.Context, moves []engine.Move) error {
			return engine.RunPiece(ctx, e, moves, part(len(moves[0].To)/r.keys().dst.ElemSize()).onGPU)
		},
	}
	for _, c := range r.columns {
		s.Arrays = append(s.Arrays, pieces.Array{Data: c.dst.Pointer(), Size: c.dst.ElemSize()})
	}
	s.Pieces, err = s.Count(e, func(rows int) (int, error) {
		p, err := newPlan(e, part(rows))
		return p.scratchBytes, err
	})
	if err != nil {
		return err
	}
	return s.Run(ctx)
}
