package filesort

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/pipeline"
)

// An encoder writes sorted batches to the output.
type encoder func(ctx context.Context, sorted array.RecordReader) error

// newEncoder refuses a schema that the output's format cannot hold.
func (j *job) newEncoder(ctx context.Context) (encoder, error) {
	j.output.format = cmp.Or(j.output.format, j.inputs[0].format)
	t, isParquet := j.table.(*parquetio.Table)
	switch {
	case isParquet && j.output.format == Parquet:
		return encodeWith(j, files.ParquetEncoding(t, len(j.inputs), j.memory), parquetWriters(t)), nil
	case isParquet:
		return j.parquetToArrow(t)
	case j.output.format == Parquet:
		return j.arrowToParquet(ctx, j.table.(*arrowio.Table))
	}
	from := j.table.(*arrowio.Table)
	return encodeWith(j, files.Encoding[arrow.RecordBatch]{
		GroupRows: files.DefaultGroupRows,
		Copies:    2,
		Encode: func(_ context.Context, batches []arrow.RecordBatch, emit func(arrow.RecordBatch) error) (err error) {
			for i := 0; i < len(batches) && err == nil; i++ {
				err = emit(withSchema(batches[i], from.Stored))
			}
			return err
		},
	}, j.arrowWriters(from.Stored, from.Codec, from.Dictionaries)), nil
}

func parquetWriters(t *parquetio.Table) func(io.Writer) (writer[*parquetio.Group], error) {
	return func(w io.Writer) (writer[*parquetio.Group], error) { return t.NewWriter(w), nil }
}

// withSchema returns as many of the first columns as the schema has.
func withSchema(batch arrow.RecordBatch, schema *arrow.Schema) arrow.RecordBatch {
	return array.NewRecordBatch(schema, batch.Columns()[:schema.NumFields()], batch.NumRows())
}

// A writer writes the blocks of a file: its row groups, or its record batches.
type writer[B any] interface {
	Write(block B) error
	Close() error
}

type arrowWriter struct {
	arrowio.Writer
	dictionaries *arrowio.Dictionaries
	file         bool
	warn         func(string) error
}

func (w arrowWriter) Write(batch arrow.RecordBatch) error {
	batch, err := w.dictionaries.Unify(batch, w.file, w.warn)
	if err != nil {
		return err
	}
	return w.Writer.Write(batch)
}

// arrowWriters asks for the codec late, since a stream tells it only with its rows.
func (j *job) arrowWriters(schema *arrow.Schema, codec func() arrowio.Codec, dictionaries *arrowio.Dictionaries) func(io.Writer) (writer[arrow.RecordBatch], error) {
	return func(to io.Writer) (writer[arrow.RecordBatch], error) {
		file := j.output.format == ArrowFile
		w, err := arrowio.NewWriter(to, schema, codec(), file, j.memory/10)
		return arrowWriter{w, dictionaries, file, j.warnOf(0)}, err
	}
}

func encodeWith[B pipeline.Value](j *job, encoding files.Encoding[B], newWriter func(io.Writer) (writer[B], error)) encoder {
	return func(ctx context.Context, sorted array.RecordReader) error {
		to := series[B]{output: j.output, size: j.fileSize, newWriter: newWriter}
		source := func(take func(arrow.RecordBatch) error) error { return j.drain(sorted, take) }
		if err := encoding.Run(ctx, source, j.memory, (j.fileSize+3)/4, to.write); err != nil {
			return err
		}
		return to.close()
	}
}

// drain gives every batch to take.
func (j *job) drain(sorted array.RecordReader, take func(arrow.RecordBatch) error) error {
	for since := time.Now(); sorted.Next(); since = time.Now() {
		j.meter.gave(int(sorted.RecordBatch().NumRows()), time.Since(since))
		if err := take(sorted.RecordBatch()); err != nil {
			return err
		}
	}
	return unnamed(sorted.Err())
}

// A series writes blocks to one file, or to as many of a size as they fill.
type series[B any] struct {
	*output
	size      int
	newWriter func(io.Writer) (writer[B], error)
	current   writer[B]
}

func (f *series[B]) open() (err error) {
	if f.current != nil {
		return nil
	}
	if err := f.begin(); err != nil {
		return err
	}
	f.current, err = f.newWriter(f.output)
	return err
}

func (f *series[B]) write(block B) error {
	if err := f.open(); err != nil {
		return err
	}
	before := f.bytes
	if err := f.current.Write(block); err != nil {
		return err
	}
	if last := f.bytes - before; f.size > 0 && f.bytes+last > f.size { // another such would not fit
		return f.close()
	}
	return nil
}

// close ends the current file. Even without rows, there is one.
func (f *series[B]) close() error {
	if f.current == nil && f.files > 0 {
		return nil
	}
	if err := f.open(); err != nil {
		return err
	}
	err := f.current.Close()
	f.current = nil
	return cmp.Or(err, f.end())
}
