package arrowsort_test

import (
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
)

// checked returns a context whose allocator fails the test if anything leaks.
func checked(t *testing.T) context.Context {
	mem := memory.NewCheckedAllocator(memory.NewGoAllocator())
	t.Cleanup(func() { mem.AssertSize(t, 0) })
	return compute.WithAllocator(t.Context(), mem)
}

// keep releases a value when the test ends.
func keep[T interface{ Release() }](t *testing.T, value T) T {
	t.Cleanup(value.Release)
	return value
}

func dictionaryOf(index, value arrow.DataType) arrow.DataType {
	return &arrow.DictionaryType{IndexType: index, ValueType: value}
}

var (
	primitive = arrow.PrimitiveTypes
	fixed     = arrow.FixedWidthTypes
	text      = arrow.BinaryTypes
)

var keyTypes = []arrow.DataType{
	primitive.Int8, primitive.Int16, primitive.Int32, primitive.Int64,
	primitive.Uint8, primitive.Uint16, primitive.Uint32, primitive.Uint64,
	fixed.Float16, primitive.Float32, primitive.Float64, fixed.Boolean,
	fixed.Date32, fixed.Date64, fixed.Time32ms, fixed.Time64ns, fixed.Timestamp_us, fixed.Duration_s,
	fixed.MonthInterval, fixed.DayTimeInterval, fixed.MonthDayNanoInterval,
	&arrow.Decimal32Type{Precision: 9, Scale: 2}, &arrow.Decimal64Type{Precision: 18},
	&arrow.Decimal128Type{Precision: 38, Scale: 4}, &arrow.Decimal256Type{Precision: 76},
	text.String, text.LargeString, text.StringView, text.Binary, text.LargeBinary, text.BinaryView,
	&arrow.FixedSizeBinaryType{ByteWidth: 3}, &arrow.FixedSizeBinaryType{ByteWidth: 8}, &arrow.FixedSizeBinaryType{ByteWidth: 21},
	arrow.Null, extensions.NewUUIDType(), extensions.NewBool8Type(),
	dictionaryOf(primitive.Int32, text.String), dictionaryOf(primitive.Uint16, primitive.Float64),
	dictionaryOf(primitive.Int64, &arrow.Decimal128Type{Precision: 38}), dictionaryOf(primitive.Int16, fixed.Boolean),
	dictionaryOf(primitive.Uint32, text.BinaryView), dictionaryOf(primitive.Int32, arrow.Null),
}

// plain returns a type that Arrow can sort, and in which the same ids have the
// same order as in typ.
func plain(typ arrow.DataType) arrow.DataType {
	switch typ := typ.(type) {
	case *arrow.DictionaryType:
		return plain(typ.ValueType)
	case arrow.ExtensionType:
		return typ.StorageType()
	case *arrow.StringViewType:
		return text.String
	case *arrow.BinaryViewType:
		return text.Binary
	}
	return typ
}

// A maker makes arrays from ids. An id stands for one value of each type, and a
// negative one for a null, which lies on top of some other value.
type maker struct {
	t   *testing.T
	mem memory.Allocator
	*rand.Rand
}

func newMaker(ctx context.Context, t *testing.T, seed int) maker {
	return maker{t, compute.GetAllocator(ctx), rand.New(rand.NewPCG(uint64(seed), 1))}
}

// ids draws from few values or many, with no nulls, some, or mostly nulls.
func (m maker) ids(n int) []int {
	distinct, nulls := []int{2, 30, 300, 1 << 30}[m.IntN(4)], []float64{0, 0.1, 0.1, 0.8}[m.IntN(4)]
	ids := make([]int, n)
	for i := range ids {
		if ids[i] = m.IntN(distinct); m.Float64() < nulls {
			ids[i] = ^ids[i]
		}
	}
	return ids
}

// chunked cuts the ids into up to six chunks, some perhaps empty.
func (m maker) chunked(typ arrow.DataType, ids []int) *arrow.Chunked {
	cuts := []int{0, len(ids)}
	for range m.IntN(6) {
		cuts = append(cuts, m.IntN(len(ids)+1))
	}
	slices.Sort(cuts)
	var chunks []arrow.Array
	for i := range cuts[1:] {
		chunks = append(chunks, m.array(typ, ids[cuts[i]:cuts[i+1]]))
	}
	return keep(m.t, arrow.NewChunked(typ, chunks))
}

// array returns a slice of a longer array.
func (m maker) array(typ arrow.DataType, ids []int) arrow.Array {
	before := m.ids(m.IntN(11))
	whole := m.data(typ, slices.Concat(before, ids, m.ids(m.IntN(3))))
	part := keep(m.t, array.NewSliceData(whole, int64(len(before)), int64(len(before)+len(ids))))
	return keep(m.t, array.MakeFromData(part))
}

func (m maker) data(typ arrow.DataType, ids []int) arrow.ArrayData {
	valid, nulls, values := make([]byte, len(ids)/8+1), 0, slices.Clone(ids)
	for i, id := range ids {
		if bitutil.SetBitTo(valid, i, id >= 0); id < 0 {
			values[i] = ^id
			nulls++
		}
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid)}
	var children []arrow.ArrayData

	layout := typ
	if extension, ok := typ.(arrow.ExtensionType); ok {
		layout = extension.StorageType()
	}
	switch layout := layout.(type) {
	case *arrow.NullType:
		buffers[0], nulls = nil, len(ids)
	case *arrow.DictionaryType:
		return m.encoded(layout, ids)
	case *arrow.BooleanType:
		bits := make([]byte, len(valid))
		for i, id := range values {
			bitutil.SetBitTo(bits, i, id%2 == 1)
		}
		buffers = append(buffers, memory.NewBufferBytes(bits))
	case arrow.BinaryDataType:
		buffers = append(buffers, m.strings(layout, values).Buffers()[1:]...)
	case *arrow.StructType:
		for _, field := range layout.Fields() {
			children = append(children, m.child(field, values))
		}
	case *arrow.FixedSizeListType:
		children = append(children, m.child(layout.ElemField(), elements(values, func(int) int { return int(layout.Len()) })))
	case arrow.ListLikeType:
		width, offsets, end := layout.Layout().Buffers[1].ByteWidth, []byte{}, 0
		for _, id := range append(slices.Clip(values), 0) {
			offsets = append(offsets, little(uint64(end), width)...)
			end += id % 4
		}
		buffers = append(buffers, memory.NewBufferBytes(offsets))
		children = append(children, m.child(layout.ElemField(), elements(values, func(id int) int { return id % 4 })))
	case arrow.FixedWidthDataType:
		var bytes []byte
		for _, id := range values {
			bytes = append(bytes, fixedValue(layout, id)...)
		}
		buffers = append(buffers, memory.NewBufferBytes(bytes))
	}
	return keep(m.t, array.NewData(typ, len(ids), buffers, children, nulls, 0))
}

// child returns a sliced array with nulls, unless the field may have none.
func (m maker) child(field arrow.Field, values []int) arrow.ArrayData {
	if !field.Nullable {
		return m.data(field.Type, values)
	}
	ids := slices.Clone(values)
	for i, id := range ids {
		if m.IntN(5) == 0 {
			ids[i] = ^id
		}
	}
	return m.array(field.Type, ids).Data()
}

func elements(ids []int, length func(id int) int) (all []int) {
	for _, id := range ids {
		for i := range length(id) {
			all = append(all, id+i)
		}
	}
	return all
}

// encoded makes a dictionary with unsorted, repeated, unused and null entries.
func (m maker) encoded(typ *arrow.DictionaryType, ids []int) arrow.ArrayData {
	entries := m.ids(m.IntN(3))
	at := map[int]int{}
	indices := keep(m.t, array.NewBuilder(m.mem, primitive.Int64).(*array.Int64Builder))
	for _, id := range ids {
		if id < 0 && m.IntN(2) == 0 {
			indices.AppendNull()
			continue
		}
		if _, ok := at[id]; !ok || m.IntN(50) == 0 {
			at[id], entries = len(entries), append(entries, id)
		}
		indices.Append(int64(at[id]))
	}
	narrow, err := compute.CastToType(compute.WithAllocator(m.t.Context(), m.mem), keep(m.t, indices.NewArray()), typ.IndexType)
	require.NoError(m.t, err)
	return keep(m.t, array.NewDictionaryArray(typ, keep(m.t, narrow), m.array(typ.ValueType, entries))).Data()
}

// strings makes values that are often prefixes of each other, with zero bytes.
func (m maker) strings(typ arrow.BinaryDataType, ids []int) arrow.ArrayData {
	b := keep(m.t, array.NewBuilder(m.mem, typ))
	letters := []string{"\x00", "a", "b", "\xff"}
	if typ.IsUtf8() {
		letters[3] = "é"
	}
	for _, id := range ids {
		r := rand.New(rand.NewPCG(uint64(id), 2))
		s := strings.Repeat("a", []int{0, 0, 6, 14, 70}[r.IntN(5)])
		for range r.IntN(6) {
			s += letters[r.IntN(len(letters))]
		}
		if typ.IsUtf8() {
			b.(interface{ Append(string) }).Append(s)
		} else {
			b.(interface{ Append([]byte) }).Append([]byte(s))
		}
	}
	return keep(m.t, b.NewArray()).Data()
}

func little(v uint64, width int) []byte { return binary.LittleEndian.AppendUint64(nil, v)[:width] }

// fixedValue favours the extremes of integers, and the special values of floats.
func fixedValue(typ arrow.FixedWidthDataType, id int) (bytes []byte) {
	r, width := rand.New(rand.NewPCG(uint64(id), 3)), typ.Bytes()
	if arrow.IsFloating(typ.ID()) {
		sign := uint64(1) << (8*width - 1)
		infinity := map[int]uint64{2: 0x7c00, 4: 0x7f800000, 8: math.Float64bits(math.Inf(1))}[width]
		magnitude := []uint64{0, 1, infinity - 1, infinity, infinity + 1, sign - 1, r.Uint64N(sign), r.Uint64N(sign)}[id/2%8]
		return little(magnitude|sign*uint64(id%2), width)
	}
	for len(bytes) < width {
		word := min(width-len(bytes), 4)
		sign := uint64(1) << (8*word - 1)
		bytes = append(bytes, little([]uint64{0, 0, 1, sign - 1, sign, math.MaxUint64, r.Uint64()}[r.IntN(7)], word)...)
	}
	return bytes
}

// key returns any sort key for the column.
func (m maker) key(column int) compute.SortKey { return keyForms(column)[m.IntN(8)] }

func keyForms(column int) []compute.SortKey {
	keys := make([]compute.SortKey, 8)
	for i := range keys {
		keys[i] = compute.SortKey{ColumnIndex: column, FloatTotalOrder: i&4 != 0}
		if i&1 != 0 {
			keys[i].Order = compute.SortOrderDescending
		}
		if i&2 != 0 {
			keys[i].NullPlacement = compute.SortNullsAtStart
		}
	}
	return keys
}

func (m maker) table(columns ...*arrow.Chunked) arrow.Table {
	fields, chunks := make([]arrow.Field, len(columns)), make([][]arrow.Array, len(columns))
	for i, c := range columns {
		fields[i], chunks[i] = arrow.Field{Name: string(rune('a' + i)), Type: c.DataType(), Nullable: true}, c.Chunks()
	}
	metadata := arrow.NewMetadata([]string{"origin"}, []string{"test"})
	return keep(m.t, array.NewTableFromSlice(arrow.NewSchema(fields, &metadata), chunks))
}

func (m maker) batch(columns ...arrow.Array) arrow.RecordBatch {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: string(rune('a' + i)), Type: c.DataType(), Nullable: true}
	}
	return keep(m.t, array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, -1))
}

func (m maker) parse(typ arrow.DataType, json string) arrow.Array {
	a, _, err := array.FromJSON(m.mem, typ, strings.NewReader(json))
	require.NoError(m.t, err)
	return keep(m.t, a)
}
