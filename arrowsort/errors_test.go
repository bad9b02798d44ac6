package arrowsort_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/module"
)

func failure[T any](_ T, err error) error { return err }

func TestBadArguments(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	values, key, keys := m.parse(primitive.Int8, `[2, 1]`), compute.SortKey{}, []compute.SortKey{{}}
	batch := m.batch(values, values)
	released := array.NewRecordBatch(batch.Schema(), batch.Columns(), 2)
	released.Release()
	gone := array.NewSlice(values, 0, 1)
	gone.Release()
	short := array.MakeFromData(array.NewData(fixed.Boolean, 99, []*memory.Buffer{nil, memory.NewBufferBytes([]byte{1})}, nil, 0, 0))
	stray := keep(t, array.NewDictionaryArray(dictionaryOf(primitive.Int8, text.String), values, m.parse(text.String, `["a", "b"]`)))
	var noContext context.Context

	for want, err := range map[string]error{
		"SortIndicesArray: invalid argument: the input is nil":       failure(arrowsort.SortIndicesArray(ctx, nil, key)),
		"SortIndicesChunked: invalid argument: the input is nil":     failure(arrowsort.SortIndicesChunked(ctx, nil, key)),
		"SortIndicesRecordBatch: invalid argument: the input is nil": failure(arrowsort.SortIndicesRecordBatch(ctx, nil, keys)),
		"SortIndicesTable: invalid argument: the input is nil":       failure(arrowsort.SortIndicesTable(ctx, nil, keys)),
		"SortArray: invalid argument: the input is nil":              failure(arrowsort.SortArray(ctx, (*array.Int8)(nil), key)),
		"SortChunked: invalid argument: the input is nil":            failure(arrowsort.SortChunked(ctx, nil, key)),
		"SortChunked: invalid argument: the input is nil or":         failure(arrowsort.SortChunked(ctx, new(arrow.Chunked), key)),
		"SortRecordBatch: invalid argument: the input is nil":        failure(arrowsort.SortRecordBatch(ctx, nil, keys)),
		"SortTable: invalid argument: the input is nil":              failure(arrowsort.SortTable(ctx, nil, keys)),

		"the context is nil": failure(arrowsort.SortArray(noContext, values, key)),
		"SortArray: invalid argument: the input is nil or has been": failure(arrowsort.SortArray(ctx, gone, key)),
		"or has been released":                  failure(arrowsort.SortRecordBatch(ctx, released, keys)),
		"there are no sort keys":                failure(arrowsort.SortRecordBatch(ctx, batch, nil)),
		"key 1 names column 2, but there are 2": failure(arrowsort.SortRecordBatch(ctx, batch, []compute.SortKey{{}, {ColumnIndex: 2}})),
		"key 0 names column -1":                 failure(arrowsort.SortRecordBatch(ctx, batch, []compute.SortKey{{ColumnIndex: -1}})),
		"unknown Order 2":                       failure(arrowsort.SortArray(ctx, values, compute.SortKey{Order: 2})),
		"unknown NullPlacement -1":              failure(arrowsort.SortArray(ctx, values, compute.SortKey{NullPlacement: -1})),
		"limit of -1 rows is negative":          failure(arrowsort.SortArray(ctx, values, key, arrowsort.Limit(-1))),
		"option Limit is given twice":           failure(arrowsort.SortArray(ctx, values, key, arrowsort.Limit(1), arrowsort.Limit(1))),
		"option On is nil":                      failure(arrowsort.SortArray(ctx, values, key, arrowsort.On(nil))),
		"buffer":                                failure(arrowsort.SortArray(ctx, short, key)),

		`column "a": invalid argument: an index lies outside its dictionary`: failure(arrowsort.SortRecordBatch(ctx, m.batch(stray), keys)),
	} {
		assert.ErrorIs(t, err, module.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestValuesOutsideTheirBuffers(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	ids, abc := m.parse(primitive.Int8, `[2, 1, 0]`), []byte("abc")
	raw := func(typ arrow.DataType, children []arrow.ArrayData, contents ...[]byte) arrow.Array {
		buffers := []*memory.Buffer{nil}
		for _, bytes := range contents {
			buffers = append(buffers, memory.NewBufferBytes(bytes))
		}
		return keep(t, array.MakeFromData(keep(t, array.NewData(typ, 3, buffers, children, 0, 0))))
	}
	refused := func(err error) {
		t.Helper()
		assert.ErrorIs(t, err, module.ErrInvalid)
		assert.ErrorContains(t, err, `column "b": invalid argument: a value lies outside its buffer`)
	}
	first, second := []compute.SortKey{{}}, []compute.SortKey{{ColumnIndex: 1}}

	for _, offsets := range [][]int32{{0, 900, 1, 3}, {0, 2, 1, 3}, {0, -1, 1, 3}} {
		wide := []int64{0, int64(offsets[1]) << 40, 1, 3}
		for _, values := range []arrow.Array{raw(text.String, nil, arrow.GetBytes(offsets), abc), raw(text.LargeBinary, nil, arrow.GetBytes(wide), abc)} {
			encoded := func(entries arrow.Array) arrow.Array {
				return keep(t, array.NewDictionaryArray(dictionaryOf(primitive.Int8, values.DataType()), ids, entries))
			}
			mixed := keep(t, arrow.NewChunked(encoded(values).DataType(), []arrow.Array{encoded(values), encoded(m.array(values.DataType(), m.ids(3)))}))
			refused(failure(arrowsort.SortIndicesRecordBatch(ctx, m.batch(ids, values), second)))
			refused(failure(arrowsort.SortRecordBatch(ctx, m.batch(ids, values), first)))
			refused(failure(arrowsort.SortIndicesRecordBatch(ctx, m.batch(ids, encoded(values)), second)))
			refused(failure(arrowsort.SortTable(ctx, m.table(m.chunked(primitive.Int8, m.ids(6)), mixed), first)))
		}
		lists := raw(arrow.ListOf(primitive.Int8), []arrow.ArrayData{ids.Data()}, arrow.GetBytes(offsets))
		refused(failure(arrowsort.SortRecordBatch(ctx, m.batch(ids, lists), first)))
	}
	// A view is its length, a prefix, a buffer and an offset.
	for _, view := range [][]int32{{-1, 0, 0, 0}, {13, 0, 1, 0}, {13, 0, -1, 0}, {13, 0, 0, -1}, {13, 0, 0, 8}} {
		views := raw(text.BinaryView, nil, arrow.GetBytes(append(make([]int32, 8), view...)), make([]byte, 20))
		refused(failure(arrowsort.SortIndicesRecordBatch(ctx, m.batch(ids, views), second)))
	}
	noBits := array.MakeFromData(array.NewData(fixed.Boolean, 3, make([]*memory.Buffer, 2), nil, 0, 0))
	refused(failure(arrowsort.SortIndicesRecordBatch(ctx, m.batch(ids, noBits), second)))
}

// buffersOf returns the buffers of data at every depth.
func buffersOf(data arrow.ArrayData) []*memory.Buffer {
	all := slices.DeleteFunc(slices.Clone(data.Buffers()), func(b *memory.Buffer) bool { return b == nil })
	for _, child := range data.Children() {
		all = append(all, buffersOf(child)...)
	}
	if data.DataType().ID() == arrow.DICTIONARY {
		all = append(all, buffersOf(data.Dictionary())...)
	}
	return all
}

// An array checks some of its buffers when it is built, but they can change later.
func TestBuffersShrunkAfterTheArrayWasBuilt(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	words := m.parse(text.String, `["b", "a", "c"]`)
	words.Data().Buffers()[1].Resize(8)
	err := failure(arrowsort.SortArray(ctx, words, compute.SortKey{}))
	assert.ErrorIs(t, err, module.ErrInvalid)
	assert.ErrorContains(t, err, "offset buffer must have at least 4 values")

	for _, typ := range slices.Concat(keyTypes, nestedTypes) {
		ids, values := m.chunked(primitive.Int8, m.ids(40)), m.chunked(typ, m.ids(40))
		table := m.table(ids, values)
		for _, buffer := range buffersOf(values.Chunk(0).Data()) {
			whole := buffer.Len()
			for _, length := range []int{0, whole / 2, max(whole-4, 0)} {
				buffer.ResizeNoShrink(length)
				for column := range 2 {
					if sorted, err := arrowsort.SortTable(ctx, table, []compute.SortKey{{ColumnIndex: column}}); err == nil {
						sorted.Release() // no row needed what was cut
					} else {
						assert.ErrorIs(t, err, module.ErrInvalid, "%s", typ)
					}
				}
			}
			buffer.ResizeNoShrink(whole)
		}
	}
}

func TestUnsupportedTypesNameTheColumn(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	refused := func(err error, doing string) {
		t.Helper()
		assert.ErrorIs(t, err, module.ErrInvalid)
		assert.ErrorIs(t, err, arrow.ErrNotImplemented)
		assert.ErrorContains(t, err, `column "b": invalid argument: `+doing)
	}
	for _, typ := range nestedTypes {
		for n := range 2 {
			batch := m.batch(m.array(primitive.Int8, m.ids(n)), m.array(typ, m.ids(n)))
			refused(failure(arrowsort.SortIndicesRecordBatch(ctx, batch, []compute.SortKey{{}, {ColumnIndex: 1}})), "sorting by type")
		}
	}
	union := arrow.DenseUnionOf([]arrow.Field{{Name: "x", Type: primitive.Int8, Nullable: true}}, []arrow.UnionTypeCode{0})
	for _, typ := range []arrow.DataType{union, arrow.ListOf(union), arrow.ListViewOf(primitive.Int8), arrow.RunEndEncodedOf(primitive.Int32, text.String)} {
		batch := m.batch(m.parse(primitive.Int8, `[2, 1]`), m.parse(typ, `[null, null]`))
		refused(failure(arrowsort.SortRecordBatch(ctx, batch, []compute.SortKey{{}})), "reordering type")
		assert.Equal(t, []uint64{1, 0}, indices(t)(arrowsort.SortIndicesRecordBatch(ctx, batch, []compute.SortKey{{}})))
	}
}

func TestClosedEngine(t *testing.T) {
	ctx := checked(t)
	engine, err := module.Open(module.CPU())
	require.NoError(t, err)
	require.NoError(t, engine.Close())
	for _, json := range []string{`[]`, `[2, 1]`} {
		values := newMaker(ctx, t, 0).parse(primitive.Int8, json)
		assert.ErrorIs(t, failure(arrowsort.SortArray(ctx, values, compute.SortKey{}, arrowsort.On(engine))), module.ErrClosed)
	}
}

// A fuse is a context that is cancelled once it has been asked so many times.
type fuse struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

func TestCancellationAtEveryStepLeaksNothing(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 1)
	columns := []*arrow.Chunked{m.chunked(dictionaryOf(primitive.Int32, text.String), m.ids(50))}
	for _, typ := range nestedTypes {
		columns = append(columns, m.chunked(typ, m.ids(50)))
	}
	table := m.table(columns...)
	for steps := int64(0); ; steps++ {
		f := new(fuse)
		f.Context, f.cancel = context.WithCancel(ctx)
		f.left.Store(steps)
		sorted, err := arrowsort.SortTable(f, table, []compute.SortKey{{}})
		if !errors.Is(err, context.Canceled) {
			require.NoError(t, err)
			assert.EqualValues(t, 50, keep(t, sorted).NumRows())
			assert.Greater(t, steps, int64(20))
			return
		}
		assert.Nil(t, sorted)
	}
}
