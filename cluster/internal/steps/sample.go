package steps

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// samplesPerRange makes the size of a range vary by about 1/32 of the mean.
const samplesPerRange = 1024

// A sample has a column for each key, and then a rank, which breaks their ties. A row's
// rank is odd and follows from its position. A splitter's is one less than that of the
// row that it was drawn from, so it is sorted to just before the first row of its range.
var rankField = arrow.Field{Name: "rank", Type: arrow.PrimitiveTypes.Int64}

func rankColumn(ranks []int64) arrow.Array {
	return table.NewArray(rankField.Type, len(ranks), 0, nil, arrow.GetBytes(ranks))
}

// withRank returns the schema with a last column for the ranks, and the keys with a last one for that.
func withRank(fields []arrow.Field, keys []compute.SortKey) (*arrow.Schema, []compute.SortKey) {
	return arrow.NewSchema(append(fields, rankField), nil), append(slices.Clip(keys), compute.SortKey{ColumnIndex: len(fields)})
}

// sampleSchema returns the schema of a table's samples, their sort keys, and the key columns of the table's batches.
func sampleSchema(t *parquetio.Table, keys []compute.SortKey) (_ *arrow.Schema, own []compute.SortKey, columns []int) {
	for i, key := range keys {
		columns, key.ColumnIndex = append(columns, key.ColumnIndex), i
		own = append(own, key)
	}
	schema, own := withRank(files.Pick(t.Schema().Fields(), columns), own)
	return schema, own, columns
}

// stride is the number of rows of which one is drawn.
func (p *plan) stride() int64 { return max(1, p.Rows/int64(samplesPerRange*p.Ranges)) }

// drawn returns which of the n rows from a position on are drawn: one of each stride,
// at a place that depends on nothing else.
func (p *plan) drawn(position, n int64) (rows []int64) {
	stride := p.stride()
	for k := position / stride; k*stride < position+n; k++ {
		if row := k*stride + rand.New(rand.NewPCG(uint64(k), 1)).Int64N(stride) - position; 0 <= row && row < n {
			rows = append(rows, row)
		}
	}
	return rows
}

// sample reads only the columns of the keys.
func (a *attempt) sample(ctx context.Context) error {
	s, err := a.fetchShare(ctx, true)
	if err != nil {
		return err
	}
	defer s.copied.Close()
	schema, _, columns := sampleSchema(s.table, s.keys)
	samples, _, err := s.read(ctx, a.Memory, schema, nil, func(batch arrow.RecordBatch, position int64) arrow.RecordBatch {
		rows := a.plan.drawn(position, batch.NumRows())
		picked := pickRows(files.Pick(batch.Columns(), columns), rows)
		for i := range rows {
			rows[i] = 2 * (position + rows[i])
		}
		return array.NewRecordBatch(schema, append(picked, rankColumn(rows)), int64(len(rows)))
	})
	if err != nil {
		return err
	}
	defer samples.Release()
	return a.create(ctx, a.work(sampleObject, a.Number), func(w io.Writer) error {
		return writeStream(w, schema, func(take func(arrow.RecordBatch) error) error { return drain(samples, take) })
	})
}

// choose writes a splitter for each range but the first.
func (a *attempt) choose(ctx context.Context) error {
	t, keys, err := a.template()
	if err != nil {
		return err
	}
	schema, keys, _ := sampleSchema(t, keys)
	var count atomic.Int64
	parts := make([]table.Part, a.plan.Shares)
	for i := range parts {
		parts[i] = a.objectPart(a.work(sampleObject, i), func(batch arrow.RecordBatch) arrow.RecordBatch {
			count.Add(batch.NumRows())
			return batch
		})
	}
	sorted, err := a.sortStored(ctx, schema, keys, parts)
	if err != nil {
		return err
	}
	defer sorted.Release()

	ranges, next, passed := int64(a.plan.Ranges), int64(1), int64(0)
	splitters := func(take func(arrow.RecordBatch) error) error {
		return drain(sorted, func(batch arrow.RecordBatch) error {
			var rows []int64
			for ; next < ranges && next*count.Load()/ranges < passed+batch.NumRows(); next++ {
				rows = append(rows, next*count.Load()/ranges-passed)
			}
			passed += batch.NumRows()
			return take(array.NewRecordBatch(schema, pickRows(batch.Columns(), rows), int64(len(rows))))
		})
	}
	return a.create(ctx, a.work(splitterObject, 0), func(w io.Writer) error { return writeStream(w, schema, splitters) })
}
