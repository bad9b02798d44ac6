package radix

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"unsafe"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/cpuradix"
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
	s := pieces.Sort{N: r.op.N, Order: r.order, Meter: r.meter}
	for _, o := range r.operands(nil, columns) {
		s.Arrays = append(s.Arrays, pieces.Array{Data: o.Buffer.Pointer(), Size: o.Buffer.ElemSize()})
	}
	if s.Pieces, err = r.countPieces(e, columns); err != nil {
		return err
	}
	s.Part = func(ctx context.Context, moves []engine.Move) error {
		part := r
		part.op.N = len(moves[0].To) / r.order.Bytes
		return engine.RunPiece(ctx, e, moves, func(call *engine.Call) error { return part.onGPU(call, columns) })
	}
	return s.Run(ctx)
}

// countPieces returns the fewest pieces of which the device holds as many as are
// sorted at once.
func (r request) countPieces(e *engine.Engine, columns []column) (int, error) {
	capacity, err := e.Capacity()
	if err != nil {
		return 0, err
	}
	room := capacity / 10 * 9 / pieces.AtOnce // the pool and the driver round sizes up
	rowBytes := r.keys.ElemSize()
	for _, c := range columns {
		rowBytes += c.buffer.ElemSize()
	}
	whole, _ := r.deviceSort(nil, columns, func(int) driver.DevicePtr { return 0 })
	most := min(r.op.N, pieces.Most)
	count := 1 + sort.Search(most, func(i int) bool {
		piece := whole
		piece.n = divideUp(whole.n, 1+i)
		p, planErr := planSort(e, piece)
		if planErr != nil {
			err = planErr
			return true
		}
		return piece.n*rowBytes+p.scratchBytes() <= room
	})
	if err == nil && count > most {
		err = fmt.Errorf("%w: %d bytes on the device are too few to sort %d bytes, even in %d pieces", engine.ErrOutOfMemory, capacity, r.op.N*rowBytes, most)
	}
	return count, err
}
