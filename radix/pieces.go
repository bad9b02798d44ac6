package radix

import (
	"context"
	"slices"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/pieces"
)

// inPieces runs a request whose arrays are all on the host, and too large for
// the device. It takes a copy of the request, which would otherwise move to the
// heap in every call.
func (r request) inPieces(ctx context.Context, columns []column) error {
	return engine.RunInPieces(ctx, r.op, r.operands(nil, columns),
		func() error { return r.onCPU(ctx, columns) },
		func(e *engine.Engine) error {
			if r.index != nil {
				return r.argsortPieces(ctx, e)
			}
			return r.sortPieces(ctx, e, columns)
		})
}

// argsortPieces sorts a copy of the keys, with their positions as values.
func (r request) argsortPieces(ctx context.Context, e *engine.Engine) error {
	index := r.index
	cpuradix.Number(index.Pointer(), index.ElemSize(), r.op.N)
	if r.order.Lo == r.order.Hi {
		return nil
	}
	keys, scratch := cpuradix.Borrow[byte](len(r.keys.Bytes()))
	defer scratch.Release()
	cpuradix.Copy(keys, r.keys.Bytes())
	r.keys, r.index = r.keys.Like(unsafe.Pointer(&keys[0]), r.op.N), nil
	return r.sortPieces(ctx, e, []column{{buffer: index}})
}

func (r request) sortPieces(ctx context.Context, e *engine.Engine, columns []column) (err error) {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.buffer.ElemSize() == 0 })
	s := pieces.Sort{N: r.op.N, Order: pieces.ByRank(r.order), Meter: r.meter}
	for _, o := range r.operands(nil, columns) {
		s.Arrays = append(s.Arrays, pieces.Array{Data: o.Buffer.Pointer(), Size: o.Buffer.ElemSize()})
	}
	piece, _ := r.deviceSort(nil, columns, func(int) driver.DevicePtr { return 0 })
	s.Pieces, err = s.Count(e, func(rows int) (int, error) {
		piece.n = rows
		bytes, err := r.scratchBytes(e, piece, rows+1)
		if r.offsets.given() {
			bytes += (rows + 1) * batchOffsetBytes
		}
		return bytes, err
	})
	if err != nil {
		return err
	}
	if r.offsets.given() {
		return r.segmentsInPieces(ctx, e, columns, divideUp(s.N, s.Pieces))
	}
	s.Part = func(ctx context.Context, moves []engine.Move) error {
		part := r
		part.op.N = len(moves[0].To) / r.order.Bytes
		return engine.RunPiece(ctx, e, moves, func(call *engine.Call) error { return part.onGPU(call, columns) })
	}
	return s.Run(ctx)
}

// scratchBytes returns what s needs, with so many offsets if the request has any.
func (r *request) scratchBytes(e *engine.Engine, s deviceSort, offsets int) (int, error) {
	if r.offsets.given() {
		p, err := planSegments(e, s, offsets)
		if err != nil {
			return 0, err
		}
		return p.scratchBytes(), nil
	}
	p, err := planSort(e, s)
	if err != nil {
		return 0, err
	}
	return p.scratchBytes(), nil
}
