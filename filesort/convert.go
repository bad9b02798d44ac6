package filesort

import (
	"bytes"
	"context"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// Between Parquet and Arrow, the types are mapped by pqarrow. Rows are sorted in their
// own format, and each group then passes through an uncompressed Parquet file in memory.

var parquetCodecs = map[arrowio.Codec]format.CompressionCodec{arrowio.LZ4: format.Lz4Raw, arrowio.Zstd: format.Zstd}

func (j *job) parquetToArrow(t *parquetio.Table) (encoder, error) {
	codec := arrowio.Uncompressed
	for own, theirs := range parquetCodecs {
		if t.Codec() == theirs {
			codec = own
		}
	}
	mend, err := t.ForArrow()
	if err != nil {
		return nil, &table.InputError{Err: err}
	}
	open := func(groups ...*parquetio.Group) (*pqarrow.FileReader, error) {
		var b bytes.Buffer
		w := t.NewWriter(&b)
		for _, g := range groups {
			_ = w.Write(g) // a buffer takes all
		}
		_ = w.Close()
		f, err := file.NewParquetReader(bytes.NewReader(b.Bytes()))
		if err != nil {
			return nil, err
		}
		return pqarrow.NewFileReader(f, pqarrow.ArrowReadProperties{}, memory.NewGoAllocator())
	}
	var schema *arrow.Schema
	err = converting("Arrow", func() error {
		r, err := open()
		if err == nil {
			schema, err = r.Schema()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	schema, encoders := mend(schema), files.Encoders(j.memory)
	return encodeWith(j, files.Encoding[arrow.RecordBatch]{
		GroupRows: files.DefaultGroupRows,
		Copies:    4,
		Encode: func(ctx context.Context, batches []arrow.RecordBatch, emit func(arrow.RecordBatch) error) error {
			group, err := t.Encode(ctx, batches, encoders)
			if err != nil {
				return err
			}
			r, err := open(group)
			if err != nil {
				return err
			}
			columns := make([][]arrow.Array, schema.NumFields())
			for i := range columns {
				err := converting("Arrow", func() error {
					column, err := r.GetColumn(ctx, i)
					if err != nil {
						return err
					}
					values, err := column.NextBatch(r.ParquetReader().NumRows())
					if err == nil {
						columns[i] = arrowio.Recast(schema.Field(i).Type, values.Chunks()...)
					}
					return err
				})
				if err != nil {
					return table.InColumn(schema.Field(i).Name, err)
				}
			}
			for rows := array.NewTableReader(array.NewTableFromSlice(schema, columns), -1); err == nil && rows.Next(); {
				rows.RecordBatch().Retain()
				err = emit(rows.RecordBatch())
			}
			return err
		},
	}, j.arrowWriters(schema, func() arrowio.Codec { return codec }, arrowio.NewDictionaries(j.dictionaryBytes()))), nil
}

func (j *job) arrowToParquet(ctx context.Context, from *arrowio.Table) (encoder, error) {
	schema := table.WithMetadata(arrowio.ForParquet(from.Stored), arrowio.SchemaKey, arrowio.EncodeSchema(from.Stored))
	for _, field := range schema.Fields() {
		if _, err := pqarrow.ToParquet(arrow.NewSchema([]arrow.Field{field}, nil), nil, pqarrow.DefaultWriterProps()); err != nil {
			return nil, &table.InputError{Err: table.Refusef("column %q of type %s cannot be written as Parquet: %w", field.Name, field.Type, err)}
		}
	}
	properties := []parquet.WriterProperty{
		parquet.WithStats(false), parquet.WithMaxRowGroupLength(math.MaxInt64),
		parquet.WithDictionaryDefault(false), parquet.WithDictionaryPageSizeLimit(math.MaxInt32),
	}
	open := func(ctx context.Context, batches []arrow.RecordBatch) (*parquetio.Table, error) {
		columns := make([][]arrow.Array, schema.NumFields())
		for _, batch := range batches {
			batch, err := from.Dictionaries.Unify(withSchema(batch, from.Stored), false, j.warnOf(0))
			if err != nil {
				return nil, err
			}
			for i, column := range batch.Columns() {
				columns[i] = append(columns[i], column)
			}
		}
		b, err := asParquet(schema, columns, parquet.NewWriterProperties(properties...))
		if err != nil {
			return nil, err
		}
		f, err := parquetio.Open(ctx, bytes.NewReader(b), int64(len(b)))
		if err != nil {
			return nil, err
		}
		return parquetio.NewTable([]*parquetio.File{f}, j.warnOf(0))
	}
	empty, err := open(ctx, nil)
	if err == nil {
		_, err = files.AddKeys(empty, j.keys) // which the file then records
	}
	if err != nil {
		return nil, err
	}
	for _, path := range empty.Categorical() {
		properties = append(properties, parquet.WithDictionaryFor(path, true))
	}
	encoders := files.Encoders(j.memory)
	return encodeWith(j, files.Encoding[*parquetio.Group]{
		GroupRows: files.DefaultGroupRows,
		Copies:    5,
		Encode: func(ctx context.Context, batches []arrow.RecordBatch, emit func(*parquetio.Group) error) error {
			t, err := open(ctx, batches)
			if err != nil {
				return err
			}
			var leaves []arrow.RecordBatch
			for _, part := range t.Parts(0) {
				if err := part.Read(ctx, files.MaxBatchBytes, func(b arrow.RecordBatch) error { leaves = append(leaves, b); return nil }); err != nil {
					return err
				}
			}
			t.Compress(parquetCodecs[from.Codec()])
			group, err := t.Encode(ctx, leaves, encoders)
			if err != nil {
				return err
			}
			return emit(group)
		},
	}, parquetWriters(empty)), nil
}

// asParquet returns a file with the chunks of each column as its one row group, if there are any.
func asParquet(schema *arrow.Schema, columns [][]arrow.Array, properties *parquet.WriterProperties) ([]byte, error) {
	var b bytes.Buffer
	var w *pqarrow.FileWriter
	err := converting("Parquet", func() (err error) {
		if w, err = pqarrow.NewFileWriter(schema, &b, properties, pqarrow.DefaultWriterProps()); err != nil || len(columns[0]) == 0 {
			return err
		}
		return w.NewRowGroupChecked()
	})
	for i := 0; err == nil && i < len(columns) && len(columns[i]) > 0; i++ {
		field := schema.Field(i)
		err = table.InColumn(field.Name, converting("Parquet", func() error {
			values := arrow.NewChunked(field.Type, arrowio.Recast(field.Type, columns[i]...))
			return w.WriteColumnChunked(values, 0, int64(values.Len()))
		}))
	}
	if err == nil {
		err = converting("Parquet", w.Close)
	}
	return b.Bytes(), err
}

// converting calls pqarrow, which panics on some of what it lacks.
func converting(to string, convert func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = table.Refusef("converting to %s: %v", to, cause)
		}
	}()
	if err := convert(); err != nil {
		return table.Refusef("converting to %s: %w", to, err)
	}
	return nil
}
