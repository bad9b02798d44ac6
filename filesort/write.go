package filesort

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"golang.org/x/sync/semaphore"

	"github.com/ptxsort/ptxsort/filesort/internal/arrowio"
	"github.com/ptxsort/ptxsort/filesort/internal/parquetio"
	"github.com/ptxsort/ptxsort/internal/pipeline"
)

// An encoder writes sorted batches to the output.
type encoder func(ctx context.Context, sorted array.RecordReader) error

// defaultGroupRows is the rows of a row group, where no input says how many.
const defaultGroupRows = 1 << 17

// newEncoder refuses a schema that the output's format cannot hold.
func (j *job) newEncoder(ctx context.Context) (encoder, error) {
	j.output.format = cmp.Or(j.output.format, j.inputs[0].format)
	t, isParquet := j.table.(*parquetio.Table)
	switch {
	case isParquet && j.output.format == Parquet:
		rows := t.GroupRows()
		if len(j.inputs) > 1 { // small files are to make a larger one
			rows = max(rows, defaultGroupRows)
		}
		encoders := j.encoders()
		return encodeWith(j, stages[*parquetio.Group]{
			groupRows: rows,
			copies:    2,
			newWriter: func(w io.Writer) (writer[*parquetio.Group], error) { return t.NewWriter(w), nil },
			encode: func(ctx context.Context, batches []arrow.RecordBatch, emit func(*parquetio.Group) error) error {
				group, err := t.Encode(ctx, batches, encoders)
				if err != nil {
					return err
				}
				return emit(group)
			},
		}), nil
	case isParquet:
		return j.parquetToArrow(t)
	case j.output.format == Parquet:
		return j.arrowToParquet(ctx, j.table.(*arrowio.Table))
	}
	from := j.table.(*arrowio.Table)
	return encodeWith(j, stages[arrow.RecordBatch]{
		groupRows: defaultGroupRows,
		copies:    2,
		newWriter: j.arrowWriters(from.Stored, from.Codec, from.Dictionaries),
		encode: func(_ context.Context, batches []arrow.RecordBatch, emit func(arrow.RecordBatch) error) (err error) {
			for i := 0; i < len(batches) && err == nil; i++ {
				err = emit(withSchema(batches[i], from.Stored))
			}
			return err
		},
	}), nil
}

// encoders returns a place for each chunk that may be encoded at once.
func (j *job) encoders() chan struct{} {
	return make(chan struct{}, max(1, min(j.memory/8/parquetio.EncoderBytes, 2*runtime.GOMAXPROCS(0))))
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
}

func (w arrowWriter) Write(batch arrow.RecordBatch) error {
	batch, err := w.dictionaries.Unify(batch, w.file)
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
		return arrowWriter{w, dictionaries, file}, err
	}
}

// stages say how sorted rows become files. They are cut into groups, many of which
// are encoded as blocks at once, and the blocks are written in order.
type stages[B pipeline.Value] struct {
	groupRows int
	copies    int // of a group that encoding it holds
	encode    func(ctx context.Context, batches []arrow.RecordBatch, emit func(B) error) error
	newWriter func(io.Writer) (writer[B], error)
}

func encodeWith[B pipeline.Value](j *job, s stages[B]) encoder {
	// With little memory, groups are cut short so that a few are at work.
	const leastWorkers, maxGroupBytes = 3, 512 << 20
	memory := j.memory / 5 / s.copies
	groupBytes := min(memory/(leastWorkers+1), maxGroupBytes)
	if j.fileSize > 0 {
		groupBytes = min(groupBytes, j.fileSize/4)
	}
	return func(ctx context.Context, sorted array.RecordReader) error {
		files, groups := files[B]{output: j.output, size: j.fileSize, newWriter: s.newWriter}, semaphore.NewWeighted(int64(memory))
		err := pipeline.Start(ctx, runtime.GOMAXPROCS(0)+2, 0, func(ctx context.Context, start func(pipeline.Task[B]) error) error {
			return j.cut(sorted, s.groupRows, groupBytes, func(batches []arrow.RecordBatch, bytes int) error {
				weight := int64(min(bytes, memory))
				if err := groups.Acquire(ctx, weight); err != nil {
					return err
				}
				return start(func(ctx context.Context, emit func(B) error) error {
					defer groups.Release(weight)
					return s.encode(ctx, batches, emit)
				})
			})
		}).Each(files.write)
		if err != nil {
			return err
		}
		return files.close()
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

// cut gives the rows away in groups, each of which ends at either limit.
func (j *job) cut(sorted array.RecordReader, groupRows, groupBytes int, take func(batches []arrow.RecordBatch, bytes int) error) error {
	var group []arrow.RecordBatch
	var rows, bytes int
	err := j.drain(sorted, func(batch arrow.RecordBatch) error {
		total := int(batch.NumRows())
		rowBytes := arrowio.Bytes(batch)/total + 1
		for lo := 0; lo < total; {
			n := min(total-lo, groupRows-rows, (groupBytes-bytes)/rowBytes+1)
			group = append(group, batch.NewSlice(int64(lo), int64(lo+n)))
			if lo, rows, bytes = lo+n, rows+n, bytes+n*rowBytes; rows == groupRows || bytes >= groupBytes {
				if err := take(group, bytes); err != nil {
					return err
				}
				group, rows, bytes = nil, 0, 0
			}
		}
		return nil
	})
	if err != nil || rows == 0 {
		return err
	}
	return take(group, bytes)
}

// files writes blocks to one file, or to as many of a size as they fill.
type files[B any] struct {
	*output
	size      int
	newWriter func(io.Writer) (writer[B], error)
	current   writer[B]
}

func (f *files[B]) open() (err error) {
	if f.current != nil {
		return nil
	}
	if err := f.begin(); err != nil {
		return err
	}
	f.current, err = f.newWriter(f.output)
	return err
}

func (f *files[B]) write(block B) error {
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
func (f *files[B]) close() error {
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
