package filesort

import (
	"context"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ptxsort/ptxsort/filesort/internal/table"
	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/pipeline"
)

const minBatchBytes, maxBatchBytes = 4 << 10, 4 << 20

func (j *job) batchBytes() int { return max(minBatchBytes, min(j.memory/256, maxBatchBytes)) }

// all returns the numbers of all inputs.
func (j *job) all() []int {
	numbers := make([]int, len(j.inputs))
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// hold returns the most memory that decoding a part of the inputs takes.
func (j *job) hold(inputs []int) (bytes int) {
	for _, i := range inputs {
		for _, part := range j.inputs[i].parts {
			bytes = max(bytes, part.Hold)
		}
	}
	return bytes
}

// readShare returns the memory for reading these lists of inputs side by side.
func (j *job) readShare(lists ...[]int) (int, error) {
	need := 0
	for _, inputs := range lists {
		need += j.hold(inputs) + 4*minBatchBytes
	}
	if need > j.memory/2 {
		return 0, &budget.TooSmall{For: "decoding the largest pages or batches", Need: 2 * need}
	}
	return max(need, j.memory/4), nil
}

// read returns the rows of some inputs, one after another, or only some columns of
// them. As many parts are decoded at once as fit in the memory whole.
func (j *job) read(ctx context.Context, inputs []int, memory, batchBytes int, columns []int) array.RecordReader {
	largest, streamed := 1, false
	for _, i := range inputs {
		for _, part := range j.inputs[i].parts {
			largest, streamed = max(largest, part.Hold+part.Bytes+batchBytes), streamed || part.Rows == table.Unknown
		}
	}
	workers := max(1, min(memory/largest, runtime.GOMAXPROCS(0)+2))
	ahead := max(0, min((memory/workers-j.hold(inputs))/batchBytes-1, 1<<10))
	if streamed { // its batches may have any size
		workers, ahead = 1, 0
	}

	schema := j.table.Schema()
	if columns != nil {
		schema = arrow.NewSchema(pick(schema.Fields(), columns), nil)
	}
	task := func(input int, part table.Part) pipeline.Task[arrow.RecordBatch] {
		return func(ctx context.Context, emit func(arrow.RecordBatch) error) error {
			err := part.Read(ctx, batchBytes, func(batch arrow.RecordBatch) error {
				j.inputs[input].rows.Add(batch.NumRows())
				if j.meter.read(int(batch.NumRows())); columns != nil {
					batch = array.NewRecordBatch(schema, pick(batch.Columns(), columns), batch.NumRows())
				}
				return emit(batch)
			})
			if err != nil {
				return &table.InputError{Input: input, Err: err}
			}
			return nil
		}
	}
	queue := pipeline.Start(ctx, workers, ahead, func(_ context.Context, start func(pipeline.Task[arrow.RecordBatch]) error) error {
		for _, i := range inputs {
			for _, part := range j.inputs[i].parts {
				if err := start(task(i, part)); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return pipeline.NewReader(schema, queue, func(err error) error { return err })
}

func pick[T any](all []T, positions []int) (some []T) {
	for _, i := range positions {
		some = append(some, all[i])
	}
	return some
}
