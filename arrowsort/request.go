package arrowsort

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/table"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// A request is any of the four kinds of input, as a table. A nil request
// stands for nil input.
type request struct {
	fields []arrow.Field
	arrays chunkedColumns
	rows   int
	keys   []compute.SortKey
	bare   bool // it was one column, without a name
}

type chunkedColumns [][]arrow.Array

func (c chunkedColumns) release() {
	for _, chunks := range c {
		release(chunks)
	}
}

func isNil[T any](input T) bool {
	v := reflect.ValueOf(input)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

func ofArray(values arrow.Array, key compute.SortKey) *request {
	if isNil(values) || isNil(values.Data()) {
		return nil
	}
	return ofColumn(values.DataType(), []arrow.Array{values}, values.Len(), key)
}

func ofChunked(values *arrow.Chunked, key compute.SortKey) *request {
	if values == nil || values.DataType() == nil {
		return nil
	}
	return ofColumn(values.DataType(), values.Chunks(), values.Len(), key)
}

func ofColumn(typ arrow.DataType, chunks []arrow.Array, rows int, key compute.SortKey) *request {
	key.ColumnIndex = 0
	return &request{[]arrow.Field{{Type: typ}}, chunkedColumns{chunks}, rows, []compute.SortKey{key}, true}
}

func ofBatch(batch arrow.RecordBatch, keys []compute.SortKey) *request {
	if isNil(batch) {
		return nil
	}
	r := &request{fields: batch.Schema().Fields(), rows: int(batch.NumRows()), keys: keys}
	for _, values := range batch.Columns() {
		r.arrays = append(r.arrays, []arrow.Array{values})
	}
	if r.rows == 0 && r.arrays == nil { // an empty batch may leave its columns out
		r.arrays = make(chunkedColumns, len(r.fields))
	}
	return r
}

func ofTable(t arrow.Table, keys []compute.SortKey) *request {
	if isNil(t) {
		return nil
	}
	r := &request{fields: t.Schema().Fields(), rows: int(t.NumRows()), keys: keys}
	for i := range int(t.NumCols()) {
		r.arrays = append(r.arrays, t.Column(i).Data().Chunks())
	}
	return r
}

// check looks at everything but the columns.
func (r *request) check(ctx context.Context) error {
	switch {
	case ctx == nil:
		return engine.Invalidf("the context is nil")
	case r == nil || len(r.arrays) != len(r.fields):
		return engine.Invalidf("the input is nil or has been released")
	case len(r.keys) == 0:
		return engine.Invalidf("there are no sort keys")
	}
	for i, key := range r.keys {
		switch {
		case key.ColumnIndex < 0 || key.ColumnIndex >= len(r.fields):
			return engine.Invalidf("key %d names column %d, but there are %d columns", i, key.ColumnIndex, len(r.fields))
		case key.Order != compute.SortOrderAscending && key.Order != compute.SortOrderDescending:
			return engine.Invalidf("key %d has the unknown Order %d", i, key.Order)
		case key.NullPlacement != compute.SortNullsAtEnd && key.NullPlacement != compute.SortNullsAtStart:
			return engine.Invalidf("key %d has the unknown NullPlacement %d", i, key.NullPlacement)
		}
	}
	return ctx.Err()
}

// column returns column i, if its buffers have the sizes that its type needs.
func (r *request) column(i int) (*column, error) {
	for _, chunk := range r.arrays[i] {
		if err := checkSizes(chunk); err != nil {
			return nil, err
		}
	}
	return newColumn(r.fields[i].Type, r.arrays[i], r.rows), nil
}

// about puts the name of column i before err.
func (r *request) about(i int, err error) error {
	if r.bare {
		return err
	}
	return engine.Named(fmt.Sprintf("column %q", r.fields[i].Name), err)
}

func unsupported(doing string, typ arrow.DataType) error {
	return engine.Invalidf("%s type %s is %w", doing, typ, arrow.ErrNotImplemented)
}

// indices carries out the call of that name, which returns positions.
func (r *request) indices(ctx context.Context, name string, options []Option) (*array.Uint64, error) {
	s, err := resolve(name, options, op.Groups)
	if err := cmp.Or(r.check(ctx), err); err != nil {
		return nil, engine.Named(name, err)
	}
	order, err := r.argsort(ctx, s, r.column)
	return order, engine.Named(name, err)
}

// argsort orders the rows of a checked request, whose columns it gets from view.
func (r *request) argsort(ctx context.Context, s settings, view func(i int) (*column, error)) (*array.Uint64, error) {
	keys := make([]call.Column, len(r.keys))
	for i, key := range r.keys {
		c, err := view(key.ColumnIndex)
		if err == nil {
			keys[i], err = encode(ctx, c, key, s)
		}
		if err != nil {
			return nil, r.about(key.ColumnIndex, err)
		}
	}

	n := min(s.limit, r.rows)
	order := newBuffer(ctx, n*arrow.Uint64SizeBytes)
	defer order.Release()
	if err := s.argsort(ctx, arrow.GetData[uint64](order.Bytes()), r.rows, keys); err != nil {
		return nil, err
	}
	data := array.NewData(arrow.PrimitiveTypes.Uint64, n, []*memory.Buffer{nil, order}, nil, 0, 0)
	defer data.Release()
	return array.NewUint64Data(data), nil
}

var argsorting = table.Operation(0)

// argsort fills index with the first positions of n rows.
func (s settings) argsort(ctx context.Context, index []uint64, n int, keys []call.Column) error {
	c := argsorting.Begin(s.name)
	c.Keys, c.Index = op.In("rows", op.Slice(make([]struct{}, n))), op.Out("index", op.Slice(index))
	c.Table = &call.Table{Columns: keys, Groups: s.groups}
	c.Apply(&op.Option{Kind: op.On, Engine: s.engine})
	return errors.Unwrap(c.Run(ctx)) // without the name, which goes before that of a column
}

// sorted carries out the call of that name, which returns a sorted copy.
func (r *request) sorted(ctx context.Context, name string, options []Option) (chunkedColumns, error) {
	s, err := resolve(name, options, op.Groups)
	if err := cmp.Or(r.check(ctx), err); err != nil {
		return nil, engine.Named(name, err)
	}
	sorted, err := r.copyInOrder(ctx, s)
	return sorted, engine.Named(name, err)
}

func (r *request) copyInOrder(ctx context.Context, s settings) (chunkedColumns, error) {
	from := make([]*column, len(r.fields))
	for i, field := range r.fields {
		if !movable(field.Type) {
			return nil, r.about(i, unsupported("reordering", field.Type))
		}
		var err error
		if from[i], err = r.column(i); err != nil {
			return nil, r.about(i, err)
		}
	}
	order, err := r.argsort(ctx, s, func(i int) (*column, error) { return from[i], nil })
	if err != nil {
		return nil, err
	}
	defer order.Release()

	// A long column keeps all cores busy by itself, but many short ones do not.
	sorted := make(chunkedColumns, len(from))
	err = parallel.Try(parallel.Workers(order.Len()*len(from), blockRows), len(from), func(i int) (err error) {
		if sorted[i], err = gatherChunks(ctx, from[i], order.Uint64Values()); err != nil {
			return r.about(i, err)
		}
		return nil
	})
	if err != nil {
		sorted.release()
		return nil, err
	}
	return sorted, nil
}
