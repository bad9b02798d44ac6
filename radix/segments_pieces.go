package radix

import (
	"context"
	"slices"
	"unsafe"

	"golang.org/x/sync/errgroup"

	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/pieces"
	"github.com/ptxsort/ptxsort/module"
)

// batchOffsetBytes is the size of a batch's offsets, of which it has at most one
// for each row and one more.
const batchOffsetBytes = 8

// segmentsInPieces sorts batches of whole segments, of at most room rows each. A
// longer segment is then a sort in pieces of its own.
func (r request) segmentsInPieces(ctx context.Context, e *engine.Engine, columns []column, room int) error {
	offsets := r.offsets.onHost()
	var long []int
	group, batchCtx := errgroup.WithContext(ctx)
	group.SetLimit(pieces.AtOnce)
	for i := 0; i < offsets.Count() && batchCtx.Err() == nil; {
		begin, batch := offsets.At(i), []uint64{0}
		for ; i < offsets.Count() && offsets.At(i+1)-begin <= room; i++ {
			if end := uint64(offsets.At(i+1) - begin); end > batch[len(batch)-1] {
				batch = append(batch, end)
			}
		}
		if len(batch) > 1 {
			part, columns := r.part(columns, begin, offsets.At(i))
			part.offsets = offsetsOf(module.Host(batch))
			group.Go(func() error { return part.sortBatch(batchCtx, e, columns) })
		} else if i < offsets.Count() {
			long = append(long, i)
			i++
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, i := range long {
		part, columns := r.part(columns, offsets.At(i), offsets.At(i+1))
		if err := part.sortPieces(ctx, e, columns); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// part returns the request to sort the rows from lo up to hi, as one.
func (r request) part(columns []column, lo, hi int) (request, []column) {
	rows := func(b *engine.Buffer) *engine.Buffer { return b.Like(unsafe.Add(b.Pointer(), lo*b.ElemSize()), hi-lo) }
	r.op.N, r.keys, r.offsets = hi-lo, rows(r.keys), offsetArray{}
	columns = slices.Clone(columns)
	for i, c := range columns {
		columns[i].buffer = rows(c.buffer)
	}
	return r, columns
}

// sortBatch sorts into spares, so that a failure leaves the rows whole, and then
// copies those back.
func (r request) sortBatch(ctx context.Context, e *engine.Engine, columns []column) error {
	var moves []engine.Move
	for _, o := range r.operands(nil, columns) {
		spare, scratch := cpuradix.Borrow[byte](len(o.Buffer.Bytes()))
		defer scratch.Release()
		moves = append(moves, engine.Move{From: [][]byte{o.Buffer.Bytes()}, To: spare})
	}
	if err := engine.RunPiece(ctx, e, moves, func(call *engine.Call) error { return r.onGPU(call, columns) }); err != nil {
		return err
	}
	for _, m := range moves {
		cpuradix.Copy(m.From[0], m.To)
	}
	r.meter.Add(2 * r.op.N)
	return nil
}
