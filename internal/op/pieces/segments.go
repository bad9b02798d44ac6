package pieces

import (
	"context"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// batchOffsets returns offsets as a batch has them.
func batchOffsets(array engine.Array, access engine.Access) call.Operand {
	return call.Operand{Operand: engine.Operand{Array: array, Size: 8, Access: access}, Element: gather.Element[uint64]{}}
}

// largestBatch returns the first rows of a, each as a segment if a has any.
func largestBatch(a *call.Args, length int) call.Args {
	batch := rows(a, 0, length)
	if a.Offsets.Given() {
		batch.Offsets = batchOffsets(engine.Array{Len: length + 1}, engine.Read)
	}
	return batch
}

// eachBatch cuts a into batches of whole segments, of at most room rows each. It calls
// short for those of the segments from first up to last, without the empty ones. Then
// it calls long for each segment that fits no batch, as a call without segments.
func eachBatch(ctx context.Context, a *call.Args, room int,
	short func(ctx context.Context, batch call.Args, first, last int) error, long func(rows call.Args, segment int) error,
) error {
	offsets := segments.Of(a)
	var left []int
	err := runAll(ctx, func(yield func(task) bool) {
		for i := 0; i < offsets.Count(); {
			first, begin, ends := i, offsets.At(i), []uint64{0}
			for ; i < offsets.Count() && offsets.At(i+1)-begin <= room; i++ {
				if offsets.Length(i) > 0 {
					ends = append(ends, uint64(offsets.At(i+1)-begin))
				}
			}
			batch, last := rows(a, begin, offsets.At(i)), i
			batch.Offsets = batchOffsets(engine.ArrayOf(ends), engine.Read)
			if i == first {
				left, i = append(left, i), i+1
			} else if len(ends) > 1 && !yield(func(ctx context.Context) error { return short(ctx, batch, first, last) }) {
				return
			}
		}
	})
	for i := 0; i < len(left) && err == nil; i++ {
		segment := rows(a, offsets.At(left[i]), offsets.At(left[i]+1))
		segment.Offsets = call.Operand{}
		err = long(segment, left[i])
	}
	return err
}
