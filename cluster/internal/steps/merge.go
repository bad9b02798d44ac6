package steps

import (
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A receipt says what an output file holds.
type receipt struct {
	Rows        int64
	First, Last []parquetio.KeyValue
}

// merge sorts its range's pieces, laid end to end in the order of the shares. That keeps
// ties in order, and unlike a merge of streams needs no memory or connection for each share.
func (a *attempt) merge(ctx context.Context) error {
	t, keys, err := a.template()
	if err != nil {
		return err
	}
	parts, err := a.pieces(ctx)
	if err != nil {
		return err
	}
	sorted, err := a.sortStored(ctx, t.Schema(), keys, parts)
	if err != nil {
		return err
	}
	defer sorted.Release()

	var r receipt
	rows := func(take func(arrow.RecordBatch) error) error {
		return drain(sorted, func(batch arrow.RecordBatch) error {
			if r.Rows == 0 {
				r.First = t.KeysOf(batch, 0)
			}
			r.Rows, r.Last = r.Rows+batch.NumRows(), t.KeysOf(batch, int(batch.NumRows())-1)
			return take(batch)
		})
	}
	err = a.create(ctx, a.file(a.Number), func(to io.Writer) error {
		w := t.NewWriter(to)
		if err := files.ParquetEncoding(t, len(a.plan.Inputs), a.Memory).Run(ctx, rows, a.Memory, 0, w.Write); err != nil {
			return err
		}
		return w.Close()
	})
	if err != nil {
		return err
	}
	// If another attempt wrote the file first, this one may not have seen all its rows.
	if err := rows(func(arrow.RecordBatch) error { return nil }); err != nil {
		return err
	}
	return a.create(ctx, a.work(receiptObject, a.Number), gobOf(&r))
}

// pieces returns the task's range of each partition. A listing gives their sizes, and so
// where their indexes are.
func (a *attempt) pieces(ctx context.Context) ([]table.Part, error) {
	objects, err := a.output.Objects(ctx, a.workPrefix()+partitionObject)
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, o := range objects {
		sizes[o.Key] = o.Size
	}
	parts := make([]table.Part, a.plan.Shares)
	for i := range parts {
		name := a.work(partitionObject, i)
		if _, there := sizes[name]; !there {
			return nil, errEnded
		}
		parts[i] = storedPart(func(ctx context.Context, emit func(arrow.RecordBatch) error) error {
			if err := a.readRange(ctx, name, sizes[name], emit); err != nil {
				return fmt.Errorf("reading %s%s: %w", a.output.Name, name, missing(err))
			}
			return nil
		})
	}
	return parts, nil
}
