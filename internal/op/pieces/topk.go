package pieces

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	cputopk "github.com/ptxsort/ptxsort/internal/cpu/topk"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// TopK carries out a top-k, with or without segments. Each piece of the keys goes up
// once, and only its own first k come back. The host finds which of those win.
func TopK(ctx context.Context, d Device, a *call.Args) error {
	if a.Offsets.Given() {
		return topKOfSegments(ctx, d, a)
	}
	n := a.Keys.Len
	pieces, err := count(d, a, func(length int) call.Args { return selection(a, 0, length) })
	if err != nil {
		return err
	}
	each := min(a.K, gpu.DivideUp(n, pieces))
	found := call.Args{Keys: a.Result, Values: []call.Operand{a.Index}, Order: a.Order}
	keys, index := &found.Keys, &found.Values[0]
	defer spare(keys, pieces*each).Release()
	defer spare(index, pieces*each).Release()
	err = runAll(ctx, func(yield func(task) bool) {
		for i := range pieces {
			lo, hi := parallel.Part(n, pieces, i)
			piece := selection(a, lo, hi)
			piece.Result.Array, piece.Index.Array = keys.Slice(i*each, i*each+piece.K, keys.Size), index.Slice(i*each, i*each+piece.K, index.Size)
			keys.Runs, index.Runs = append(keys.Runs, piece.Result.Array), append(index.Runs, piece.Index.Array)
			if !yield(func(ctx context.Context) error { return selectFrom(ctx, d, &piece, lo) }) {
				return
			}
		}
	})
	if err != nil {
		return err
	}

	// The winners are the start of each piece's result. Ties are in order already.
	to := 0
	for i, won := range Cut(&found, make([]int, pieces), a.K) {
		gather.Copy(a.Result.Bytes(keys.Size)[to*keys.Size:], keys.Runs[i].Bytes(keys.Size)[:won*keys.Size])
		gather.Copy(a.Index.Bytes(index.Size)[to*index.Size:], index.Runs[i].Bytes(index.Size)[:won*index.Size])
		to += won
	}
	return cpuradix.Run(ctx, &call.Args{Keys: a.Result, Values: []call.Operand{a.Index}, Order: a.Order})
}

// selection returns the top-k of the keys from lo up to hi.
func selection(a *call.Args, lo, hi int) call.Args {
	piece := rows(a, lo, hi)
	piece.K = min(a.K, hi-lo)
	piece.Result.Len, piece.Index.Len = piece.K, piece.K
	return piece
}

// selectFrom runs a piece whose keys begin at a position of the whole input.
func selectFrom(ctx context.Context, d Device, piece *call.Args, begin int) error {
	err := counted(d, piece, 2*piece.Keys.Len)(ctx)
	shift(&piece.Index, begin)
	return err
}

func shift(index *call.Operand, by int) {
	for i := range index.Len {
		index.Set(i, index.At(i)+by)
	}
}

func topKOfSegments(ctx context.Context, d Device, a *call.Args) error {
	cputopk.PlaceResults(a)
	if a.MostResults() == 0 {
		return nil
	}
	// resultsOf gives a piece the results of some segments.
	resultsOf := func(piece *call.Args, first, last int) {
		narrow(&piece.Result, a.ResultOffsets.At(first), a.ResultOffsets.At(last))
		narrow(&piece.Index, a.ResultOffsets.At(first), a.ResultOffsets.At(last))
		piece.K, piece.ResultOffsets = min(a.K, piece.Keys.Len), call.Operand{}
	}
	pieces, err := count(d, a, func(length int) call.Args {
		batch := largestBatch(a, length)
		batch.Result.Len, batch.Index.Len, batch.ResultOffsets = length, length, batch.Offsets
		return batch
	})
	if err != nil {
		return err
	}
	return eachBatch(ctx, a, gpu.DivideUp(a.Keys.Len, pieces), func(ctx context.Context, batch call.Args, first, last int) error {
		resultsOf(&batch, first, last)
		batch.ResultOffsets = batchOffsets(engine.ArrayOf(make([]uint64, batch.Offsets.Len)), engine.Write)
		return selectFrom(ctx, d, &batch, a.Offsets.At(first))
	}, func(long call.Args, segment int) error {
		resultsOf(&long, segment, segment+1)
		err := TopK(ctx, d, &long)
		shift(&long.Index, a.Offsets.At(segment))
		return err
	})
}
