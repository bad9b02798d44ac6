// Package files holds the steps of sorting files that filesort and cluster share: keys,
// metadata, and decoding and encoding on all cores within a memory limit. The formats
// are in the packages below it.
package files

import (
	"context"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/files/table"
	"github.com/ptxsort/ptxsort/internal/pipeline"
)

// The bounds on the size of a batch.
const (
	MinBatchBytes = 4 << 10
	MaxBatchBytes = 4 << 20
)

// BatchBytes returns the size of the batches of a call that has so much memory.
func BatchBytes(memory int) int { return max(MinBatchBytes, min(memory/256, MaxBatchBytes)) }

// Hold returns the most memory that decoding one of the parts takes.
func Hold(parts []table.Part) (bytes int) {
	for _, part := range parts {
		bytes = max(bytes, part.Hold)
	}
	return bytes
}

// ReadShare returns how much of a call's memory is for reading these lists side by side:
// a quarter, or up to half if their pages need that.
func ReadShare(memory int, lists ...[]table.Part) (int, error) {
	need := 0
	for _, parts := range lists {
		need += Hold(parts) + 4*MinBatchBytes
	}
	if need > memory/2 {
		return 0, &budget.TooSmall{For: "decoding the largest pages or batches", Need: 2 * need}
	}
	return max(need, memory/4), nil
}

// Read returns the rows of the parts, one after another. As many are decoded at once as
// fit in the memory whole.
func Read(ctx context.Context, schema *arrow.Schema, parts []table.Part, memory, batchBytes int) array.RecordReader {
	largest, streamed := 1, false
	for _, part := range parts {
		largest, streamed = max(largest, part.Hold+part.Bytes+batchBytes), streamed || part.Rows == table.Unknown
	}
	workers := max(1, min(memory/largest, runtime.GOMAXPROCS(0)+2))
	ahead := max(0, min((memory/workers-Hold(parts))/batchBytes-1, 1<<10))
	if streamed { // a stream's batches may have any size, so none is read ahead
		workers, ahead = 1, 0
	}
	queue := pipeline.Start(ctx, workers, ahead, func(_ context.Context, start func(pipeline.Task[arrow.RecordBatch]) error) error {
		for _, part := range parts {
			if err := start(func(ctx context.Context, emit func(arrow.RecordBatch) error) error {
				return part.Read(ctx, batchBytes, emit)
			}); err != nil {
				return err
			}
		}
		return nil
	})
	return pipeline.NewReader(schema, queue, func(err error) error { return err })
}

// Mapped returns a part of an input whose batches pass through change, and whose errors
// name that input. change also gets the number of a batch's first row within the part.
func Mapped(part table.Part, input int, change func(batch arrow.RecordBatch, row int) arrow.RecordBatch) table.Part {
	read := part.Read
	part.Read = func(ctx context.Context, batchBytes int, emit func(arrow.RecordBatch) error) error {
		rows := 0
		err := read(ctx, batchBytes, func(batch arrow.RecordBatch) error {
			rows += int(batch.NumRows())
			return emit(change(batch, rows-int(batch.NumRows())))
		})
		if err != nil {
			return &table.InputError{Input: input, Err: err}
		}
		return nil
	}
	return part
}

// Pick returns the elements at some positions.
func Pick[T any](all []T, positions []int) (some []T) {
	for _, i := range positions {
		some = append(some, all[i])
	}
	return some
}
