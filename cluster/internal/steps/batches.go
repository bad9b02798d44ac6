package steps

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// Rows lie in intermediate objects as Arrow streams. Their batches are small, so that a
// worker with little memory can read what one with much has written.
const storedBatchBytes = 512 << 10

// writeBatch writes the rows from lo up to hi.
func writeBatch(w *ipc.Writer, batch arrow.RecordBatch, lo, hi int64) error {
	rows := max(1, batch.NumRows()*storedBatchBytes/int64(arrowio.Bytes(batch)+1))
	for ; lo < hi; lo += rows {
		if err := w.Write(batch.NewSlice(lo, min(lo+rows, hi))); err != nil {
			return err
		}
	}
	return nil
}

// writeStream writes all the batches that source gives.
func writeStream(to io.Writer, schema *arrow.Schema, source files.Source) error {
	w := ipc.NewWriter(to, ipc.WithSchema(schema))
	if err := source(func(batch arrow.RecordBatch) error { return writeBatch(w, batch, 0, batch.NumRows()) }); err != nil {
		return err
	}
	return w.Close()
}

// drain gives every batch to take, which may keep it.
func drain(r array.RecordReader, take func(arrow.RecordBatch) error) error {
	for r.Next() {
		r.RecordBatch().Retain()
		if err := take(r.RecordBatch()); err != nil {
			return err
		}
	}
	return r.Err()
}

// readStream gives the batches of a stream to take.
func readStream(from io.Reader, take func(arrow.RecordBatch) error) error {
	r, err := ipc.NewReader(from)
	if err != nil {
		return err
	}
	defer r.Release()
	return drain(r, take)
}

// storedPart returns the part whose batches come from read. Nearly all of it is fetched
// while it waits for its turn.
func storedPart(read func(ctx context.Context, emit func(arrow.RecordBatch) error) error) table.Part {
	const ahead = 4 << 20
	return table.Part{Hold: storedBatchBytes, Bytes: ahead, Read: func(ctx context.Context, _ int, emit func(arrow.RecordBatch) error) error {
		return read(ctx, emit)
	}}
}

// objectPart is storedPart for an object that is one stream. A stream may end without
// its marker, so it holds the object to its size.
func (a *attempt) objectPart(name string, change func(arrow.RecordBatch) arrow.RecordBatch) table.Part {
	return storedPart(func(ctx context.Context, emit func(arrow.RecordBatch) error) error {
		r, err := a.output.NewReader(ctx, name, nil)
		if err != nil {
			return missing(err)
		}
		defer r.Close()
		rest := &io.LimitedReader{R: r, N: r.Size()}
		if err = readStream(rest, func(batch arrow.RecordBatch) error { return emit(change(batch)) }); err == nil && rest.N != int64(len(workEnding)) {
			err = errors.New("it is cut short")
		}
		if err != nil {
			return fmt.Errorf("reading %s%s: %w", a.output.Name, name, err)
		}
		return nil
	})
}

// pickRows copies some rows of some columns.
func pickRows(columns []arrow.Array, rows []int64) []arrow.Array {
	picked := make([]arrow.Array, len(columns))
	for i, values := range columns {
		each := []arrow.Array{array.NewSlice(values, 0, 0)}
		for _, row := range rows {
			each = append(each, array.NewSlice(values, row, row+1))
		}
		picked[i], _ = array.Concatenate(each, memory.DefaultAllocator) // a part of one array fits in one
	}
	return picked
}

// sortStored sorts the rows of some stored parts. It leaves a quarter of the memory for writing them.
func (a *attempt) sortStored(ctx context.Context, schema *arrow.Schema, keys []compute.SortKey, parts []table.Part) (array.RecordReader, error) {
	in := files.Read(ctx, schema, parts, a.Memory/4, storedBatchBytes)
	defer in.Release()
	sorted, err := arrowsort.SortStream(ctx, in, keys, a.streamOptions(a.Memory-a.Memory/4)...)
	return sorted, errors.Unwrap(err) // without the function's name
}
