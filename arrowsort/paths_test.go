package arrowsort_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

// A path is a back end, and a further key that ties in all rows but may change the method.
type path struct {
	maker
	on      arrowsort.Option
	padding string
}

// everyPath runs test on each back end: with the keys sent whole, in the smallest chunks,
// and packed on the host because they are long.
func everyPath(t *testing.T, test func(t *testing.T, p path)) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		m := newMaker(checked(t), t, 0)
		test(t, path{m, arrowsort.On(b.Engine), ""})
		test(t, path{m, arrowsort.On(b.Engine), strings.Repeat("x", 3<<19)})
		b.Config.ChunkBytes = 64
		test(t, path{m, arrowsort.On(testkit.Open(t, b.Config)), ""})
	})
}

// column has a chunk for each list.
func (p path) column(typ arrow.DataType, lists ...string) *arrow.Chunked {
	var chunks []arrow.Array
	for _, list := range lists {
		chunks = append(chunks, p.parse(typ, list))
	}
	return keep(p.t, arrow.NewChunked(typ, chunks))
}

// order sorts by each column, with the form of key.
func (p path) order(key compute.SortKey, columns []*arrow.Chunked, options ...arrowsort.Option) []uint64 {
	if p.padding != "" {
		builder := keep(p.t, array.NewStringBuilder(compute.GetAllocator(p.t.Context())))
		for range columns[0].Len() {
			builder.Append(p.padding)
		}
		columns = append(columns, keep(p.t, arrow.NewChunked(text.String, []arrow.Array{keep(p.t, builder.NewArray())})))
	}
	var keys []compute.SortKey
	for key.ColumnIndex = range columns {
		keys = append(keys, key)
	}
	return indices(p.t)(arrowsort.SortIndicesTable(p.t.Context(), p.table(columns...), keys, append(options, p.on)...))
}

func TestCasesThatOtherSortsGotWrong(t *testing.T) {
	everyPath(t, func(t *testing.T, p path) {
		up, down := compute.SortKey{}, compute.SortKey{Order: compute.SortOrderDescending}
		downNullsFirst := compute.SortKey{Order: compute.SortOrderDescending, NullPlacement: compute.SortNullsAtStart}

		two := []*arrow.Chunked{p.column(primitive.Int64, `[5, null]`, `[9, null, 5]`), p.column(primitive.Int64, `[1, 2, 3, 7, 4]`)}
		assert.Equal(t, []uint64{3, 1, 2, 4, 0}, p.order(downNullsFirst, two))
		assert.Equal(t, []uint64{2, 4, 0, 3, 1}, p.order(down, two))

		tied := []*arrow.Chunked{p.column(primitive.Int32, `[null, 4, null, null]`), p.column(primitive.Int8, `[1, 9, 2, 3]`)}
		assert.Equal(t, []uint64{3, 2}, p.order(downNullsFirst, tied, arrowsort.Limit(2)))

		for _, typ := range []arrow.DataType{text.String, text.LargeString, text.StringView} {
			racks := p.column(typ, `["rack two", "rack one", "r\u0000", "r", "rack one and a long tail", "rack one\u0000", ""]`)
			assert.Equal(t, []uint64{6, 3, 2, 1, 5, 4, 0}, p.order(up, []*arrow.Chunked{racks}), typ)
		}

		typ := dictionaryOf(primitive.Int8, text.String)
		encoded := func(indices, entries string) arrow.Array {
			return keep(t, array.NewDictionaryArray(typ, p.parse(primitive.Int8, indices), p.parse(text.String, entries)))
		}
		fruit := keep(t, arrow.NewChunked(typ, []arrow.Array{encoded(`[0, 1, 2]`, `["pear", null, "fig"]`), encoded(`[1, null, 0]`, `["fig", "apple"]`)}))
		assert.Equal(t, []uint64{3, 2, 5, 0, 1, 4}, p.order(up, []*arrow.Chunked{fruit}))

		for _, typ := range []arrow.DataType{&arrow.Decimal128Type{Precision: 9}, &arrow.Decimal256Type{Precision: 9}} {
			decimals := p.column(typ, `[300, -1, 5, -300, 128, 127, -129, 0]`)
			assert.Equal(t, []uint64{3, 6, 1, 7, 2, 5, 4, 0}, p.order(up, []*arrow.Chunked{decimals}))
		}
	})
}

func TestGroupsOfSlicedChunks(t *testing.T) {
	everyPath(t, func(t *testing.T, p path) {
		if p.padding != "" {
			p.padding = p.padding[:10_000]
		}
		const n = 700
		words := make([]string, n)
		for i := range words {
			words[i] = []string{`"b"`, `null`, `"a long word"`, `"b"`, `""`, `"a long ward"`, `"b"`}[i%7]
		}
		whole := p.parse(text.String, fmt.Sprintf("[%s]", strings.Join(words, ",")))
		var chunks []arrow.Array
		for _, cut := range [][2]int64{{0, 3}, {3, 3}, {3, 531}, {531, n}} {
			chunks = append(chunks, keep(t, array.NewSlice(whole, cut[0], cut[1])))
		}
		columns, groups := []*arrow.Chunked{keep(t, arrow.NewChunked(text.String, chunks))}, []int(nil)
		order := p.order(compute.SortKey{}, columns, arrowsort.Groups(&groups))
		assert.Equal(t, []int{0, 100, 200, 300, 600, 700}, groups)
		for i, row := range order {
			assert.Equal(t, []string{`""`, `"a long ward"`, `"a long word"`, `"b"`, `"b"`, `"b"`, `null`}[i/100], words[row])
		}
		assert.Equal(t, order[:150], p.order(compute.SortKey{}, columns, arrowsort.Groups(&groups), arrowsort.Limit(150)))
		assert.Equal(t, []int{0, 100, 150}, groups)
	})
}

func TestAnObserverSeesTheFunctionThatWasCalled(t *testing.T) {
	var seen sync.Map
	e, err := module.Open(module.CPU(), module.Observer(func(_ context.Context, call module.Call) { seen.Store(call.Operation, true) }))
	require.NoError(t, err)
	defer e.Close()
	ctx, on := checked(t), arrowsort.On(e)
	m := newMaker(ctx, t, 0)
	chunked := m.chunked(dictionaryOf(primitive.Int32, text.String), m.ids(9))
	values, table := chunked.Chunk(0), m.table(chunked)
	batch := m.batch(values)
	in := func() array.RecordReader { return streamOf(t, batch.Schema()) }

	check := func(result interface{ Release() }, err error) (names []any) {
		require.NoError(t, err)
		result.Release()
		for name := range seen.Range {
			names = append(names, name)
		}
		seen.Clear()
		return names
	}
	for name, got := range map[string][]any{
		"SortIndicesArray":       check(arrowsort.SortIndicesArray(ctx, values, byFirst[0], on)),
		"SortIndicesChunked":     check(arrowsort.SortIndicesChunked(ctx, chunked, byFirst[0], on)),
		"SortIndicesRecordBatch": check(arrowsort.SortIndicesRecordBatch(ctx, batch, byFirst, on)),
		"SortIndicesTable":       check(arrowsort.SortIndicesTable(ctx, table, byFirst, on)),
		"SortArray":              check(arrowsort.SortArray(ctx, values, byFirst[0], on)),
		"SortChunked":            check(arrowsort.SortChunked(ctx, chunked, byFirst[0], on)),
		"SortRecordBatch":        check(arrowsort.SortRecordBatch(ctx, batch, byFirst, on)),
		"SortTable":              check(arrowsort.SortTable(ctx, table, byFirst, on)),
		"SortStream":             check(arrowsort.SortStream(ctx, in(), byFirst, on)),
		"MergeStreams":           check(arrowsort.MergeStreams(ctx, []array.RecordReader{in()}, byFirst, on)),
	} {
		assert.Equal(t, []any{"arrowsort." + name}, got)
	}
}
