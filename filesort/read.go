package filesort

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// parts returns the parts of an input, which count their rows as they are read. Unless
// columns is nil, their batches have only those, and the given schema.
func (j *job) parts(input int, schema *arrow.Schema, columns []int) (parts []table.Part) {
	for _, part := range j.inputs[input].parts {
		parts = append(parts, files.Mapped(part, input, func(batch arrow.RecordBatch, _ int) arrow.RecordBatch {
			j.inputs[input].rows.Add(batch.NumRows())
			if j.meter.read(int(batch.NumRows())); columns != nil {
				return array.NewRecordBatch(schema, files.Pick(batch.Columns(), columns), batch.NumRows())
			}
			return batch
		}))
	}
	return parts
}

// readAll returns the rows of all inputs, one after another, or only some columns of
// them, and the memory that it leaves.
func (j *job) readAll(ctx context.Context, columns []int) (_ array.RecordReader, left int, err error) {
	schema := j.table.Schema()
	if columns != nil {
		schema = arrow.NewSchema(files.Pick(schema.Fields(), columns), nil)
	}
	var parts []table.Part
	for i := range j.inputs {
		parts = append(parts, j.parts(i, schema, columns)...)
	}
	reading, err := files.ReadShare(j.memory, parts)
	if err != nil {
		return nil, 0, err
	}
	return files.Read(ctx, schema, parts, reading, files.BatchBytes(j.memory)), j.memory - reading, nil
}
