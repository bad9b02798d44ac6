package pieces

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Sort carries out a stable sort or an argsort, with or without segments.
//
// The rows are cut into pieces, which are sorted into a spare. The output is cut at
// the same places. The rows of each of its parts are then one run in each piece, so
// those runs are sorted together into place. Every row is sorted twice, and all
// pieces have one size whatever the keys.
//
// At any moment either the arrays or the spare hold all the rows, with ties in their
// first order. So a failure loses nothing, and any stable sort can take over from it.
func Sort(ctx context.Context, d Device, a *call.Args) error {
	if a.Index.Given() {
		return argsort(ctx, d, a)
	}
	n := a.Keys.Len
	pieces, err := count(d, a, func(length int) call.Args { return largestBatch(a, length) })
	switch {
	case err != nil:
		return err
	case a.Offsets.Given():
		return eachBatch(ctx, a, gpu.DivideUp(n, pieces),
			func(ctx context.Context, batch call.Args, _, _ int) error { return sortBatch(ctx, d, &batch) },
			func(long call.Args, _ int) error { return Sort(ctx, d, &long) })
	}

	sorted := rows(a, 0, n)
	for o := range sorted.Columns {
		defer spare(o, n).Release()
	}
	err = runAll(ctx, func(yield func(task) bool) {
		for i := range pieces {
			lo, hi := parallel.Part(n, pieces, i)
			piece := rows(&sorted, lo, hi)
			for c := range 1 + len(a.Values) {
				from := a.Column(c)
				piece.Column(c).From = []engine.Array{from.Slice(lo, hi, from.Size)}
			}
			if !yield(counted(d, &piece, hi-lo)) {
				return
			}
		}
	})
	if err != nil {
		return err
	}

	runs := rows(a, 0, n)
	for c := range 1 + len(a.Values) {
		for i, o := 0, runs.Column(c); i < pieces; i++ {
			lo, hi := parallel.Part(n, pieces, i)
			o.Runs = append(o.Runs, sorted.Column(c).Slice(lo, hi, o.Size))
		}
	}
	err = mergeParts(ctx, &runs, pieces, func(piece *call.Args) task {
		for o := range piece.Columns {
			o.From, o.Runs = o.Runs, nil
		}
		return counted(d, piece, piece.Keys.Len)
	})
	for c := 0; err != nil && c <= len(a.Values); c++ {
		copyRows(a.Column(c), sorted.Column(c))
	}
	return err
}

// counted returns the task that runs a piece, and then adds units to its meter.
func counted(d Device, piece *call.Args, units int) task {
	return func(ctx context.Context) error {
		err := d.Run(ctx, piece)
		if err == nil {
			piece.Meter.Add(units)
		}
		return err
	}
}

// argsort sorts a copy of the keys, with their positions as values.
func argsort(ctx context.Context, d Device, a *call.Args) error {
	gather.Number(&a.Index)
	if a.Order.Empty() {
		return nil
	}
	pairs := *a
	defer spare(&pairs.Keys, a.Keys.Len).Release()
	copyRows(&pairs.Keys, &a.Keys)
	pairs.Values, pairs.Index = []call.Operand{a.Index}, call.Operand{}
	pairs.Keys.Access, pairs.Values[0].Access = engine.ReadWrite, engine.ReadWrite
	return Sort(ctx, d, &pairs)
}

// sortBatch sorts into a spare, so that a failure leaves the rows whole, and then
// copies that back.
func sortBatch(ctx context.Context, d Device, batch *call.Args) error {
	n := batch.Keys.Len
	sorted := rows(batch, 0, n)
	for o := range sorted.Columns {
		o.From = []engine.Array{o.Array}
		defer spare(o, n).Release()
	}
	err := counted(d, &sorted, 2*n)(ctx)
	for c := 0; err == nil && c <= len(batch.Values); c++ {
		copyRows(batch.Column(c), sorted.Column(c))
	}
	return err
}
