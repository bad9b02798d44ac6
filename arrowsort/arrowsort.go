package arrowsort

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
)

// SortIndicesArray returns the positions of the values in sorted order. The
// key's ColumnIndex is ignored.
func SortIndicesArray(ctx context.Context, values arrow.Array, key compute.SortKey, options ...Option) (*array.Uint64, error) {
	return ofArray(values, key).indices(ctx, "arrowsort.SortIndicesArray", options)
}

// SortIndicesChunked is [SortIndicesArray] for a chunked array. Positions count
// from the start of the first chunk.
func SortIndicesChunked(ctx context.Context, values *arrow.Chunked, key compute.SortKey, options ...Option) (*array.Uint64, error) {
	return ofChunked(values, key).indices(ctx, "arrowsort.SortIndicesChunked", options)
}

// SortIndicesRecordBatch returns the positions of the rows in sorted order. Each
// key orders the rows that tie in those before it. Columns that no key names
// may have any type.
func SortIndicesRecordBatch(ctx context.Context, batch arrow.RecordBatch, keys []compute.SortKey, options ...Option) (*array.Uint64, error) {
	return ofBatch(batch, keys).indices(ctx, "arrowsort.SortIndicesRecordBatch", options)
}

// SortIndicesTable is [SortIndicesRecordBatch] for a table, whose columns may be
// chunked differently.
func SortIndicesTable(ctx context.Context, table arrow.Table, keys []compute.SortKey, options ...Option) (*array.Uint64, error) {
	return ofTable(table, keys).indices(ctx, "arrowsort.SortIndicesTable", options)
}

// SortArray returns a sorted copy of the values. The key's ColumnIndex is ignored.
func SortArray(ctx context.Context, values arrow.Array, key compute.SortKey, options ...Option) (arrow.Array, error) {
	sorted, err := ofArray(values, key).sorted(ctx, "arrowsort.SortArray", options)
	if err != nil {
		return nil, err
	}
	return sorted[0][0], nil
}

// SortChunked is [SortArray] for a chunked array. The result has one chunk,
// unless its offsets or dictionary indices are too narrow for all the values.
func SortChunked(ctx context.Context, values *arrow.Chunked, key compute.SortKey, options ...Option) (*arrow.Chunked, error) {
	sorted, err := ofChunked(values, key).sorted(ctx, "arrowsort.SortChunked", options)
	if err != nil {
		return nil, err
	}
	defer sorted.release()
	return arrow.NewChunked(values.DataType(), sorted[0]), nil
}

// SortRecordBatch returns a copy of the batch, with its schema and metadata, and
// its rows in the order of [SortIndicesRecordBatch]. Columns that no key names
// may have any type but unions, list views and run-end encoded ones.
func SortRecordBatch(ctx context.Context, batch arrow.RecordBatch, keys []compute.SortKey, options ...Option) (arrow.RecordBatch, error) {
	sorted, err := ofBatch(batch, keys).sorted(ctx, "arrowsort.SortRecordBatch", options)
	if err != nil {
		return nil, err
	}
	defer sorted.release()
	arrays := make([]arrow.Array, len(sorted))
	for i, chunks := range sorted {
		arrays[i] = chunks[0] // rows from one array fit in one
	}
	var metadata arrow.Metadata
	if batch, ok := batch.(arrow.RecordBatchWithMetadata); ok {
		metadata = batch.Metadata()
	}
	return array.NewRecordBatchWithMetadata(batch.Schema(), arrays, int64(arrays[0].Len()), metadata), nil
}

// SortTable is [SortRecordBatch] for a table. Each column of the result is
// chunked as by [SortChunked].
func SortTable(ctx context.Context, table arrow.Table, keys []compute.SortKey, options ...Option) (arrow.Table, error) {
	sorted, err := ofTable(table, keys).sorted(ctx, "arrowsort.SortTable", options)
	if err != nil {
		return nil, err
	}
	defer sorted.release()
	return array.NewTableFromSlice(table.Schema(), sorted), nil
}
