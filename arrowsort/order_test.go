package arrowsort_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

// oracle returns the order that Arrow gives to the ids of each type. It gets
// them in single chunks, because it misplaces NaNs when it merges several.
func (m maker) oracle(ctx context.Context, types []arrow.DataType, ids [][]int, keys []compute.SortKey) []uint64 {
	arrays := make([]arrow.Array, len(types))
	for i, typ := range types {
		if typ = plain(typ); typ.ID() == arrow.NULL {
			arrays[i] = m.array(primitive.Int8, make([]int, len(ids[i])))
		} else {
			arrays[i] = m.array(typ, ids[i])
		}
	}
	want, err := compute.SortIndicesRecordBatch(ctx, m.batch(arrays...), keys)
	require.NoError(m.t, err)
	return keep(m.t, want).(*array.Uint64).Uint64Values()
}

// indices returns a function that unpacks the result of a call.
func indices(t *testing.T) func(*array.Uint64, error) []uint64 {
	return func(got *array.Uint64, err error) []uint64 {
		t.Helper()
		require.NoError(t, err)
		require.NoError(t, array.ValidateFull(keep(t, got)))
		return got.Uint64Values()
	}
}

// sameOrder names the first difference, where assert.Equal would print everything.
func sameOrder(t *testing.T, want, got []uint64, about string) {
	t.Helper()
	require.Len(t, got, len(want), about)
	for i := range want {
		if want[i] != got[i] {
			require.Failf(t, "orders differ", "%s: place %d of %d has row %d, not %d", about, i, len(want), got[i], want[i])
		}
	}
}

func TestEveryTypeAsArrowOrdersIt(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, on := checked(t), arrowsort.On(b.Engine)
		for seed, typ := range keyTypes {
			m := newMaker(ctx, t, seed)
			keys := keyForms(0)
			if b.StandIn != nil { // the device sees only packed keys, whatever their type was
				keys = []compute.SortKey{m.key(0)}
			}
			for _, key := range keys {
				ids, about := m.ids(m.IntN(400)), fmt.Sprintf("%s by %+v", typ, key)
				want := m.oracle(ctx, []arrow.DataType{typ}, [][]int{ids}, []compute.SortKey{key})
				key.ColumnIndex = 7
				sameOrder(t, want, indices(t)(arrowsort.SortIndicesArray(ctx, m.array(typ, ids), key, on)), about)
				sameOrder(t, want, indices(t)(arrowsort.SortIndicesChunked(ctx, m.chunked(typ, ids), key, on)), about+", chunked")
			}
		}
	})
}

func TestRandomTablesAsArrowOrdersThem(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		sizes := []int{0, 1, 2, 33, 300, 3000}
		switch {
		case b.RealGPU:
			sizes = append(sizes, 20_000, 25_000)
		case !b.Device:
			sizes = append(sizes, 100, 100, 100, 100, 1000, 1000)
		}
		for seed := range 6 * len(sizes) {
			ctx, on, n := checked(t), arrowsort.On(b.Engine), sizes[seed%len(sizes)]
			m := newMaker(ctx, t, seed)
			var (
				types   []arrow.DataType
				ids     [][]int
				arrays  []arrow.Array
				chunked []*arrow.Chunked
				keys    []compute.SortKey
			)
			for i := range 1 + m.IntN(5) {
				types, ids = append(types, keyTypes[m.IntN(len(keyTypes))]), append(ids, m.ids(n))
				arrays, chunked = append(arrays, m.array(types[i], ids[i])), append(chunked, m.chunked(types[i], ids[i]))
			}
			for range 1 + m.IntN(7) {
				keys = append(keys, m.key(m.IntN(len(types))))
			}
			want, about := m.oracle(ctx, types, ids, keys), fmt.Sprintf("seed %d: %s by %+v", seed, types, keys)
			sameOrder(t, want, indices(t)(arrowsort.SortIndicesRecordBatch(ctx, m.batch(arrays...), keys, on)), about)
			sameOrder(t, want, indices(t)(arrowsort.SortIndicesTable(ctx, m.table(chunked...), keys, on)), about)
			k := m.IntN(1 + n>>m.IntN(8))
			sameOrder(t, want[:k], indices(t)(arrowsort.SortIndicesTable(ctx, m.table(chunked...), keys, on, arrowsort.Limit(k))), about)
		}
	})
}

// The dictionary has several blocks of entries, and ties span several cores' rows.
func TestLongTable(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		n := 40_000
		if b.RealGPU {
			n = 300_000
		}
		ctx := checked(t)
		m := newMaker(ctx, t, 0)
		types := []arrow.DataType{fixed.Boolean, dictionaryOf(primitive.Int32, text.String), primitive.Float32}
		ids := make([][]int, len(types))
		var columns []*arrow.Chunked
		for i, typ := range types {
			for range n {
				ids[i] = append(ids[i], m.IntN(n)-n/10)
			}
			columns = append(columns, m.chunked(typ, ids[i]))
		}
		keys := []compute.SortKey{m.key(0), m.key(1), m.key(2)}
		sameOrder(t, m.oracle(ctx, types, ids, keys),
			indices(t)(arrowsort.SortIndicesTable(ctx, m.table(columns...), keys, arrowsort.On(b.Engine))), "")
		assert.Equal(t, b.Device, b.Engine.Stats().GPUCalls > 0)
	})
}

func TestKnownOrders(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, on := checked(t), arrowsort.On(b.Engine)
		m := newMaker(ctx, t, 0)
		raw := func(typ arrow.DataType, n int, bytes []byte) arrow.Array {
			return keep(t, array.MakeFromData(array.NewData(typ, n, []*memory.Buffer{nil, memory.NewBufferBytes(bytes)}, nil, 0, 0)))
		}
		halves := raw(fixed.Float16, 4, arrow.GetBytes([]uint16{0x7e00, 0x3c00, 0xfe00, 0xbc00}))
		zeros := raw(primitive.Float64, 4, arrow.GetBytes([]float64{0, math.Copysign(0, -1), 0, -1}))
		up, down, total := compute.SortKey{}, compute.SortKey{Order: compute.SortOrderDescending}, compute.SortKey{FloatTotalOrder: true}
		for _, c := range []struct {
			values arrow.Array
			key    compute.SortKey
			want   []uint64
		}{
			{halves, up, []uint64{3, 1, 0, 2}},
			{halves, down, []uint64{1, 3, 0, 2}},
			{halves, compute.SortKey{NullPlacement: compute.SortNullsAtStart}, []uint64{0, 2, 3, 1}},
			{halves, total, []uint64{2, 3, 1, 0}},
			{zeros, up, []uint64{3, 0, 1, 2}},
			{zeros, down, []uint64{0, 1, 2, 3}},
			{zeros, total, []uint64{3, 1, 0, 2}},
			{m.parse(primitive.Int32, `[0, 1, 0, -2147483648]`), down, []uint64{1, 0, 2, 3}},
			{m.parse(primitive.Int16, `[-1, 32767, -32768, 0]`), down, []uint64{1, 3, 0, 2}},
			{m.parse(fixed.Boolean, `[true, false, false, true, true]`), up, []uint64{1, 2, 0, 3, 4}},
			{m.parse(text.String, `["a\u0000", null, "", "a"]`), up, []uint64{2, 3, 0, 1}},
			{m.parse(text.String, `[null, null]`), down, []uint64{0, 1}},
		} {
			assert.Equal(t, c.want, indices(t)(arrowsort.SortIndicesArray(ctx, c.values, c.key, on)), "%s by %+v", c.values, c.key)
		}

		// No padding shows, whatever part of the last byte is in use.
		const pattern = 0xf9_d9_19_39_19
		for n := 1; n <= 40; n++ {
			var want [2][]uint64
			for i := range uint64(n) {
				want[uint64(pattern)>>i&1] = append(want[uint64(pattern)>>i&1], i)
			}
			got := indices(t)(arrowsort.SortIndicesArray(ctx, raw(fixed.Boolean, n, little(pattern, 5)), up, on))
			assert.Equal(t, append(want[0], want[1]...), got)
		}
	})
}

func TestNaNsStayBesideNullsAfterManyKeys(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	batch := m.batch(m.parse(primitive.Int8, `[0, 0, 0]`), m.parse(primitive.Float64, `[null, "NaN", 1]`))
	keys := append(make([]compute.SortKey, 8), compute.SortKey{ColumnIndex: 1, Order: compute.SortOrderDescending})
	assert.Equal(t, []uint64{2, 1, 0}, indices(t)(arrowsort.SortIndicesRecordBatch(ctx, batch, keys)))
}

// Arrow 18.9 gives 1, 2, 0, 3 here, against its own documentation.
func TestNaNsStayBesideNullsAcrossChunks(t *testing.T) {
	ctx := checked(t)
	m := newMaker(ctx, t, 0)
	values := keep(t, arrow.NewChunked(primitive.Float64,
		[]arrow.Array{m.parse(primitive.Float64, `[1]`), m.parse(primitive.Float64, `["NaN"]`), m.parse(primitive.Float64, `[2, null]`)}))
	got := indices(t)(arrowsort.SortIndicesChunked(ctx, values, compute.SortKey{Order: compute.SortOrderDescending}))
	assert.Equal(t, []uint64{2, 0, 1, 3}, got)
}
