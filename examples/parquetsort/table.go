package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/arrowsort"
)

// A table is a Parquet file in memory, and the order in which to write its rows.
type table struct {
	meta   *metadata.FileMetaData
	leaves []leaf
	keys   []parquet.SortingColumn
	order  []uint64
}

func readTable(ctx context.Context, r *file.Reader, keys []parquet.SortingColumn) (*table, error) {
	t := &table{keys: keys, meta: r.MetaData(), leaves: make([]leaf, r.MetaData().NumColumns())}
	return t, t.eachLeaf(ctx, func(ctx context.Context, i int) (err error) {
		defer recoverDamage(&err)
		t.leaves[i], err = readLeaf(ctx, r, i)
		return err
	})
}

// eachLeaf calls work for every leaf column, on all cores.
func (t *table) eachLeaf(ctx context.Context, work func(ctx context.Context, leaf int) error) error {
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i := range t.leaves {
		g.Go(func() error {
			if err := work(ctx, i); err != nil {
				return fmt.Errorf("column %q: %w", t.meta.Schema.Column(i).Path(), err)
			}
			return nil
		})
	}
	return g.Wait()
}

// sort finds the order.
func (t *table) sort(ctx context.Context) error {
	fields, arrays, sortKeys := make([]arrow.Field, len(t.keys)), make([]arrow.Array, len(t.keys)), make([]compute.SortKey, len(t.keys))
	for i, key := range t.keys {
		column := t.meta.Schema.Column(int(key.ColumnIdx))
		values, err := toArrow(t.leaves[key.ColumnIdx], column)
		if err != nil {
			return fmt.Errorf("column %q: %w", column.Name(), err)
		}
		defer values.Release()
		fields[i], arrays[i] = arrow.Field{Name: column.Name(), Type: values.DataType(), Nullable: true}, values
		sortKeys[i] = compute.SortKey{ColumnIndex: i, NullPlacement: compute.SortNullsAtEnd}
		if key.Descending {
			sortKeys[i].Order = compute.SortOrderDescending
		}
	}
	batch := array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, -1)
	defer batch.Release()

	indices, err := arrowsort.SortIndicesRecordBatch(ctx, batch, sortKeys)
	if err != nil {
		return err
	}
	defer indices.Release()
	t.order = slices.Clone(indices.Uint64Values())
	return nil
}

// write writes the rows in order, with the input's schema, metadata and
// compression, and in row groups as long as its longest.
func (t *table) write(ctx context.Context, to io.Writer) error {
	properties := []parquet.WriterProperty{parquet.WithSortingColumns(t.keys)}
	groupRows := 1
	for i := range t.meta.NumRowGroups() {
		group := t.meta.RowGroup(i)
		if group.NumRows() < int64(groupRows) {
			continue
		}
		groupRows = int(group.NumRows())
		for leaf := range t.leaves {
			chunk, err := group.ColumnChunk(leaf)
			if err != nil {
				return err
			}
			properties = append(properties, parquet.WithCompressionPath(chunk.PathInSchema(), chunk.Compression()))
		}
	}
	w, err := file.NewParquetWriterWithError(to, t.meta.Schema.Root(),
		file.WithWriterProps(parquet.NewWriterProperties(properties...)), file.WithWriteMetadata(t.meta.KeyValueMetadata()))
	if err != nil {
		return err
	}
	for rows := range slices.Chunk(t.order, groupRows) {
		group, err := w.AppendBufferedRowGroupChecked()
		if err != nil {
			return err
		}
		err = t.eachLeaf(ctx, func(ctx context.Context, i int) error {
			column, err := group.Column(i)
			if err != nil {
				return err
			}
			return t.leaves[i].write(ctx, column, rows)
		})
		if err != nil {
			return err
		}
	}
	return w.Close()
}
