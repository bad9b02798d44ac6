package arrowsort_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

var (
	record = arrow.StructOf(
		arrow.Field{Name: "id", Type: primitive.Int16},
		arrow.Field{Name: "tags", Type: arrow.ListOf(text.String), Nullable: true},
		arrow.Field{Name: "kind", Type: dictionaryOf(primitive.Int32, text.String), Nullable: true})
	nestedTypes = []arrow.DataType{
		record, arrow.StructOf(), arrow.ListOf(record), arrow.LargeListOf(arrow.ListOf(fixed.Boolean)), arrow.ListOf(arrow.Null),
		arrow.FixedSizeListOf(3, text.StringView), arrow.MapOf(text.String, arrow.FixedSizeListOf(2, primitive.Int64)),
		dictionaryOf(primitive.Int32, arrow.ListOf(primitive.Int8)),
	}
)

// shown returns the rows as text, which tells the zeros apart and equates NaNs.
func shown(chunks ...arrow.Array) []string {
	rows := []string{}
	for _, chunk := range chunks {
		for i := range chunk.Len() {
			rows = append(rows, chunk.ValueStr(i))
		}
	}
	return rows
}

// sameRows checks that got holds the rows of from, in the given order.
func sameRows(t *testing.T, from []arrow.Array, order []uint64, got ...arrow.Array) {
	t.Helper()
	all, want := shown(from...), []string{}
	for _, row := range order {
		want = append(want, all[row])
	}
	require.Equal(t, want, shown(got...), "%s", from[0].DataType())
	for _, chunk := range got {
		require.True(t, arrow.TypeEqual(from[0].DataType(), chunk.DataType()))
		if array.ValidateFull(from[0]) == nil {
			require.NoError(t, array.ValidateFull(chunk))
		}
	}
}

func TestSortedColumns(t *testing.T) {
	ctx := checked(t)
	for seed, typ := range keyTypes {
		m := newMaker(ctx, t, seed)
		ids, key := m.ids(100), m.key(0)
		order := m.oracle(ctx, []arrow.DataType{typ}, [][]int{ids}, []compute.SortKey{key})

		values := m.array(typ, ids)
		sorted, err := arrowsort.SortArray(ctx, values, key)
		require.NoError(t, err)
		sameRows(t, []arrow.Array{values}, order, keep(t, sorted))

		chunked := m.chunked(typ, ids)
		first, err := arrowsort.SortChunked(ctx, chunked, key, arrowsort.Limit(60))
		require.NoError(t, err)
		sameRows(t, chunked.Chunks(), order[:60], keep(t, first).Chunks()...)
	}
}

func TestSortedTables(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		all := append(append([]arrow.DataType{primitive.Int32}, keyTypes...), nestedTypes...)
		long := []arrow.DataType{primitive.Int32, fixed.Boolean, text.String}
		for seed, c := range []struct {
			types       []arrow.DataType
			rows, limit int
		}{{all, 0, 5}, {all, 1, 1}, {all, 70, 0}, {all, 70, 9}, {all, 130, math.MaxInt}, {long, 34_567, math.MaxInt}} {
			if b.StandIn != nil && c.rows != 130 {
				continue
			}
			ctx := checked(t)
			m := newMaker(ctx, t, seed)
			ids, keys := m.ids(c.rows), []compute.SortKey{m.key(0)}
			order := m.oracle(ctx, c.types[:1], [][]int{ids}, keys)[:min(c.rows, c.limit)]
			var arrays []arrow.Array
			var chunked []*arrow.Chunked
			for _, typ := range c.types {
				arrays, chunked = append(arrays, m.array(typ, ids)), append(chunked, m.chunked(typ, ids))
				ids = m.ids(c.rows)
			}
			options := []arrowsort.Option{arrowsort.On(b.Engine), arrowsort.Limit(c.limit), {}, {}}

			batch, err := arrowsort.SortRecordBatch(ctx, m.batch(arrays...), keys, options...)
			require.NoError(t, err)
			assert.EqualValues(t, len(order), keep(t, batch).NumRows())
			input := m.table(chunked...)
			table, err := arrowsort.SortTable(ctx, input, keys, options...)
			require.NoError(t, err)
			assert.EqualValues(t, len(order), keep(t, table).NumRows())
			assert.Same(t, input.Schema(), table.Schema())
			for i := range c.types {
				sameRows(t, arrays[i:i+1], order, batch.Column(i))
				sameRows(t, chunked[i].Chunks(), order, table.Column(i).Data().Chunks()...)
			}
		}
	})
}

// Arrow's reader lays some types out unlike its builders: nulls have no buffers.
func TestBatchesFromAStream(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	for _, typ := range slices.Concat(keyTypes, nestedTypes) {
		for _, n := range []int{0, 20} {
			ids, keys := m.ids(n), []compute.SortKey{{}}
			batch := m.batch(m.array(primitive.Int32, ids), m.array(typ, ids))
			var stream bytes.Buffer
			w := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()))
			require.NoError(t, errors.Join(w.Write(batch), w.Close()), "%s", typ)
			r, err := ipc.NewReader(&stream)
			require.NoError(t, err)
			require.True(t, keep(t, r).Next(), "%s: %v", typ, r.Err())

			sorted, err := arrowsort.SortRecordBatch(ctx, r.RecordBatch(), keys)
			require.NoError(t, err)
			order := m.oracle(ctx, []arrow.DataType{primitive.Int32}, [][]int{ids}, keys)
			sameRows(t, r.RecordBatch().Columns()[1:], order, keep(t, sorted).Column(1))
		}
	}
}

func TestBatchKeepsItsMetadata(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	bare, metadata := m.batch(m.parse(primitive.Int8, `[2, 1]`)), arrow.NewMetadata([]string{"shard"}, []string{"7"})
	sorted, err := arrowsort.SortRecordBatch(ctx, keep(t, array.NewRecordBatchWithMetadata(bare.Schema(), bare.Columns(), 2, metadata)), []compute.SortKey{{}})
	require.NoError(t, err)
	assert.Equal(t, metadata, keep(t, sorted).(arrow.RecordBatchWithMetadata).Metadata())
}

func TestTableShorterThanItsColumns(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	whole := m.table(keep(t, arrow.NewChunked(primitive.Int8, []arrow.Array{m.parse(primitive.Int8, `[5, 4, 3]`), m.parse(primitive.Int8, `[2]`)})))
	sorted, err := arrowsort.SortTable(ctx, keep(t, array.NewTable(whole.Schema(), []arrow.Column{*whole.Column(0)}, 2)), []compute.SortKey{{}})
	require.NoError(t, err)
	assert.Equal(t, []string{"4", "5"}, shown(keep(t, sorted).Column(0).Data().Chunks()...))
}

func TestNoChunks(t *testing.T) {
	ctx := checked(t)
	for _, typ := range keyTypes {
		sorted, err := arrowsort.SortChunked(ctx, keep(t, arrow.NewChunked(typ, nil)), compute.SortKey{})
		require.NoError(t, err)
		assert.Zero(t, keep(t, sorted).Len())
	}
}

func TestEmptyBatchWithoutColumns(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: text.String}, {Name: "b", Type: record}}, nil)
	sorted, err := arrowsort.SortRecordBatch(checked(t), keep(t, array.NewRecordBatch(schema, nil, 0)), []compute.SortKey{{}})
	require.NoError(t, err)
	assert.Zero(t, keep(t, sorted).NumRows())
	assert.Len(t, sorted.Columns(), 2)
}

func TestSlicesOfViewsShareTheirBuffersOnce(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	views := m.parse(text.StringView, `["b, too long to be inline", "a, too long to be inline"]`)
	other := m.parse(text.StringView, `["c, too long to be inline"]`)
	chunks := []arrow.Array{other, keep(t, array.NewSlice(views, 0, 1)), keep(t, array.NewSlice(views, 1, 2))}
	sorted, err := arrowsort.SortChunked(ctx, keep(t, arrow.NewChunked(text.StringView, chunks)), compute.SortKey{})
	require.NoError(t, err)
	sameRows(t, chunks, []uint64{2, 1, 0}, keep(t, sorted).Chunks()...)
	assert.Len(t, sorted.Chunk(0).Data().Buffers(), 4)
}

func TestEmptyListsWithoutADictionary(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	typ := dictionaryOf(primitive.Int8, text.String)
	child := array.NewData(typ, 0, make([]*memory.Buffer, 2), nil, 0, 0)
	offsets := memory.NewBufferBytes(arrow.GetBytes([]int32{0, 0, 0}))
	lists := array.MakeFromData(array.NewData(arrow.ListOf(typ), 2, []*memory.Buffer{nil, offsets}, []arrow.ArrayData{child}, 0, 0))
	sorted, err := arrowsort.SortRecordBatch(ctx, m.batch(m.parse(primitive.Int8, `[2, 1]`), lists), []compute.SortKey{{}})
	require.NoError(t, err)
	assert.Equal(t, []string{"[]", "[]"}, shown(keep(t, sorted).Column(1)))
}

func TestDictionariesOfChunks(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	typ := dictionaryOf(primitive.Int8, text.String)
	chunk := func(indices string, entries arrow.Array) arrow.Array {
		return keep(t, array.NewDictionaryArray(typ, m.parse(primitive.Int8, indices), entries))
	}
	sort := func(chunks ...arrow.Array) []arrow.Array {
		sorted, err := arrowsort.SortChunked(ctx, keep(t, arrow.NewChunked(typ, chunks)), compute.SortKey{})
		require.NoError(t, err)
		return keep(t, sorted).Chunks()
	}
	entries := m.parse(text.String, `["z", "unused", "a"]`)

	shared := sort(chunk(`[0]`, entries), chunk(`[2]`, entries))
	assert.Same(t, entries.Data(), shared[0].Data().Dictionary())

	merged := sort(chunk(`[0, 2]`, entries), chunk(`[1, 0]`, m.parse(text.String, `["a", "m"]`)))
	assert.Equal(t, []string{"a", "a", "m", "z"}, shown(merged...))
	assert.Equal(t, []string{"z", "unused", "a", "m"}, shown(merged[0].(*array.Dictionary).Dictionary()))

	// An int8 tells 128 values apart.
	for values, wantChunks := range map[int]int{128: 1, 129: 2, 300: 4} {
		var chunks []arrow.Array
		var want []string
		for i := range values {
			want = append(want, fmt.Sprintf("%03d", i))
			chunks = append(chunks, chunk(`[1]`, m.parse(text.String, fmt.Sprintf(`["unused", "%03d"]`, values-1-i))))
		}
		split := sort(chunks...)
		assert.Equal(t, want, shown(split...))
		assert.Len(t, split, wantChunks)
	}
}

func TestOffsetsTooNarrowForAllRows(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		if !b.Large {
			t.Skip("needs 3 GiB; set PTXSORT_TEST_LARGE=1")
		}
		ctx := checked(t)
		const length = 900 << 20
		bytes := make([]byte, length+2)
		copy(bytes, "cba")
		var chunks []arrow.Array
		for i := range int32(3) {
			buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes([]int32{i, i + length})), memory.NewBufferBytes(bytes)}
			chunks = append(chunks, array.MakeFromData(array.NewData(text.Binary, 1, buffers, nil, 0, 0)))
		}
		sorted, err := arrowsort.SortChunked(ctx, arrow.NewChunked(text.Binary, chunks), compute.SortKey{}, arrowsort.On(b.Engine))
		require.NoError(t, err)
		var starts []string
		for _, chunk := range keep(t, sorted).Chunks() {
			for i := range chunk.Len() {
				value := chunk.(*array.Binary).Value(i)
				starts = append(starts, fmt.Sprint(string(value[:1]), len(value)>>20))
			}
		}
		assert.Equal(t, []string{"a900", "b900", "c900"}, starts)
	})
}
