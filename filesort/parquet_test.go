package filesort_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/filesort"
)

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (levels int64, valuesRead int, err error)
}

type batchWriter[T any] interface {
	WriteBatch(values []T, definitions, repetitions []int16) (int64, error)
}

func keysOf(t testing.TB, by string) []filesort.Key {
	keys, err := filesort.ParseKeys(by)
	require.NoError(t, err)
	return keys
}

func run(ctx context.Context, by, in, out string, options ...filesort.Option) error {
	keys, err := filesort.ParseKeys(by)
	if err != nil {
		return err
	}
	return filesort.Sort(ctx, out, []string{in}, keys, options...)
}

// A column is a field with one leaf, and what each row group holds of it.
type column struct {
	node schema.Node
	put  func(file.ColumnChunkWriter) error
}

var optional, required, repeated = parquet.Repetitions.Optional, parquet.Repetitions.Required, parquet.Repetitions.Repeated

func levels[T any](node schema.Node, values []T, definitions, repetitions []int16) column {
	return column{node, func(w file.ColumnChunkWriter) error {
		_, err := w.(batchWriter[T]).WriteBatch(values, definitions, repetitions)
		return err
	}}
}

func node(name string, repetition parquet.Repetition, physical parquet.Type, logical schema.LogicalType, length int) schema.Node {
	return schema.Must(schema.NewPrimitiveNodeLogical(name, repetition, logical, physical, length, 7))
}

func ints(name string, values ...int32) column {
	return levels(schema.NewInt32Node(name, required, -1), values, nil, nil)
}

func int96(day uint32, nanos uint64) parquet.Int96 {
	return parquet.Int96(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(nil, nanos), day))
}

// sample has four rows.
func sample() []column {
	type (
		bytes = parquet.ByteArray
		fixed = parquet.FixedLenByteArray
	)
	types, none, decimal := parquet.Types, schema.NoLogicalType{}, schema.NewDecimalLogicalType(4, 1)
	list := schema.Must(schema.ListOf(node("tags", optional, types.ByteArray, schema.StringLogicalType{}, -1), optional, -1))
	return []column{
		ints("id", 0, 1, 2, 3),
		// [a null], null, [], [b c d]
		levels(list, []bytes{bytes("a"), bytes("b"), bytes("c"), bytes("d")}, []int16{3, 2, 0, 1, 3, 3, 3}, []int16{0, 1, 0, 0, 0, 1, 1}),
		levels(node("country", optional, types.ByteArray, schema.EnumLogicalType{}, -1), []bytes{bytes("PT"), bytes("DE"), bytes("PT")}, []int16{1, 0, 1, 1}, nil),
		levels(node("price", optional, types.Double, none, -1), []float64{math.NaN(), 1, 9}, []int16{1, 1, 0, 1}, nil),
		levels(node("f32", required, types.Float, none, -1), []float32{2, -1, 0, -3}, nil, nil),
		levels(node("f16", required, types.FixedLenByteArray, schema.Float16LogicalType{}, 2), []fixed{{0, 0x7e}, {0, 0x3c}, {0, 0xfe}, {0, 0xbc}}, nil, nil),
		levels(node("flag", required, types.Boolean, none, -1), []bool{true, false, true, false}, nil, nil),
		levels(node("u32", required, types.Int32, schema.NewIntLogicalType(32, false), -1), []int32{-1, 1, math.MinInt32, 0}, nil, nil),
		levels(node("u64", required, types.Int64, schema.NewIntLogicalType(64, false), -1), []int64{-1, 1, math.MinInt64, 0}, nil, nil),
		levels(node("cents", required, types.Int64, decimal, -1), []int64{-1, 1, -9, 0}, nil, nil),
		levels(node("fixed", required, types.FixedLenByteArray, decimal, 2), []fixed{{0xff, 0xff}, {0, 0x80}, {0xff, 0}, {1, 0}}, nil, nil),
		levels(node("varied", required, types.ByteArray, decimal, -1), []bytes{{0xff}, {0, 0x80}, {0xff, 0}, {2}}, nil, nil),
		levels(node("legacy", required, types.Int96, none, -1), []parquet.Int96{int96(5373484, 0), int96(2460000, 256), int96(2460000, 1), int96(1721426, 999)}, nil, nil),
		levels(node("nothing", optional, types.Int32, schema.NullLogicalType{}, -1), []int32{}, []int16{0, 0, 0, 0}, nil),
		levels(node("span", optional, types.FixedLenByteArray, schema.IntervalLogicalType{}, 12), []fixed{make(fixed, 12)}, []int16{0, 1, 0, 0}, nil),
		levels(node("bare", repeated, types.Int32, none, -1), []int32{1, 2}, []int16{1, 1, 0, 0, 0}, []int16{0, 1, 0, 0, 0}),
		// {a: 2}, null, {a: null}, {a: 1}
		levels(schema.Must(schema.NewGroupNode("s", optional, schema.FieldList{schema.NewInt32Node("a", optional, -1)}, -1)), []int32{2, 1}, []int16{2, 0, 1, 2}, nil),
		levels(node("json", required, types.ByteArray, schema.JSONLogicalType{}, -1), []bytes{bytes("{}"), bytes("1"), bytes("[]"), bytes("0")}, nil, nil),
		ints("price, net", 3, 2, 1, 0), ints("-delta", 1, 0, 3, 2), ints(` "é" `, 2, 3, 0, 1), ints("twice", 0, 0, 0, 0), ints("twice", 0, 0, 0, 0),
	}
}

// save writes a file with so many equal row groups, in a folder of its own.
func save(t testing.TB, columns []column, groups int, properties ...parquet.WriterProperty) (in, out string) {
	var fields schema.FieldList
	for _, c := range columns {
		fields = append(fields, c.node)
	}
	var meta metadata.KeyValueMetadata
	require.NoError(t, meta.Append("pandas", `{"é": 1}`))
	dir := t.TempDir()
	f, err := os.OpenFile(filepath.Join(dir, "in.parquet"), os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(t, err)
	w := file.NewParquetWriter(f, schema.MustGroup(schema.NewGroupNode("root", required, fields, -1)),
		file.WithWriterProps(parquet.NewWriterProperties(properties...)), file.WithWriteMetadata(meta))
	for range groups {
		group, err := w.AppendRowGroupChecked()
		require.NoError(t, err)
		for _, c := range columns {
			chunk, err := group.NextColumn()
			require.NoError(t, err)
			require.NoError(t, c.put(chunk))
		}
	}
	require.NoError(t, w.Close())
	return f.Name(), filepath.Join(dir, "out.parquet")
}

func open(t *testing.T, path string) *file.Reader {
	r, err := file.OpenParquetFile(path, false)
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

// stored returns what the first row group has of a column, without the code under test.
func stored[T any](t *testing.T, path string, column int) (values []T, definitions, repetitions []int16) {
	chunk, err := open(t, path).RowGroup(0).Column(column)
	require.NoError(t, err)
	const most = 1 << 14
	values, definitions, repetitions = make([]T, most), make([]int16, most), make([]int16, most)
	levels, n, err := chunk.(batchReader[T]).ReadBatch(most, values, definitions, repetitions)
	require.NoError(t, err)
	return values[:n], definitions[:levels], repetitions[:levels]
}

// holds checks the names in the folder of path.
func holds(t *testing.T, path string, names ...string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	var found []string
	for _, e := range entries {
		found = append(found, e.Name())
	}
	assert.Equal(t, names, found)
}

func TestOrders(t *testing.T) {
	in, out := save(t, sample(), 1)
	for by, want := range map[string][]int32{
		"country,-price": {2, 3, 0, 1}, " -country , + price ": {3, 0, 2, 1}, "price": {1, 3, 0, 2}, "-price,price": {3, 1, 0, 2},
		"f32": {3, 1, 2, 0}, "f16": {3, 1, 0, 2}, "flag": {1, 3, 0, 2}, "-flag": {0, 2, 1, 3},
		"u32": {3, 1, 2, 0}, "u64": {3, 1, 2, 0}, "cents": {2, 0, 3, 1}, "fixed": {2, 0, 1, 3}, "varied": {2, 0, 3, 1},
		"legacy": {3, 2, 1, 0}, "nothing,-id": {3, 2, 1, 0}, "json": {3, 1, 2, 0},
		"s.a": {3, 0, 1, 2}, "-s.a:nulls-first": {1, 2, 0, 3}, "price:nulls-first": {2, 0, 1, 3}, "-price:nulls-last ": {3, 1, 0, 2},
		`"price, net"`: {3, 2, 1, 0}, `nothing,"-price, net"`: {0, 1, 2, 3}, "+-delta": {1, 0, 3, 2}, "--delta": {2, 3, 0, 1}, `" ""é"" "`: {2, 3, 0, 1},
	} {
		require.NoError(t, run(t.Context(), by, in, out), by)
		ids, _, _ := stored[int32](t, out, 0)
		assert.Equal(t, want, ids, by)
		assert.NoError(t, filesort.Check(t.Context(), []string{out}, keysOf(t, by)), by)
	}
	holds(t, out, "in.parquet", "out.parquet")
}

func TestAllButTheOrderSurvives(t *testing.T) {
	in, out := save(t, sample(), 2, parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionFor("country", compress.Codecs.Gzip))
	require.NoError(t, run(t.Context(), "f32,-country", in, out))

	// Rows 3 and 1, twice each.
	tags, definitions, repetitions := stored[parquet.ByteArray](t, out, 1)
	assert.Equal(t, "[b c d b c d] [3 3 3 3 3 3 0 0] [0 1 1 0 1 1 0 0]", fmt.Sprint(tags, definitions, repetitions))

	a, definitions, _ := stored[int32](t, out, 16)
	assert.Equal(t, "[1 1] [2 2 0 0]", fmt.Sprint(a, definitions))

	before, after := open(t, in).MetaData(), open(t, out).MetaData()
	assert.Equal(t, before.FileMetaData.Schema, after.FileMetaData.Schema)
	assert.Equal(t, before.KeyValueMetadata(), after.KeyValueMetadata())
	require.Equal(t, 2, after.NumRowGroups())
	assert.Equal(t, []parquet.SortingColumn{{ColumnIdx: 4}, {ColumnIdx: 2, Descending: true}}, after.RowGroup(1).SortingColumns())
	for i, chunk := range after.RowGroups[1].Columns {
		assert.Equal(t, before.RowGroups[1].Columns[i].MetaData.Codec, chunk.MetaData.Codec)
	}
	inInfo, _ := os.Stat(in)
	outInfo, _ := os.Stat(out)
	assert.Equal(t, inInfo.Mode(), outInfo.Mode())
}

func TestManyPages(t *testing.T) {
	const n = 8197
	ids, values := make([]int32, n), make([]parquet.FixedLenByteArray, n)
	for i := range ids {
		ids[i], values[i] = int32(i), binary.BigEndian.AppendUint16(nil, uint16(n-1-i))
	}
	in, out := save(t, []column{ints("id", ids...), levels(schema.NewFixedLenByteArrayNode("v", required, 2, -1), values, nil, nil)}, 1,
		parquet.WithDictionaryDefault(false), parquet.WithEncodingFor("v", parquet.Encodings.ByteStreamSplit), parquet.WithDataPageSize(3000))
	require.NoError(t, run(t.Context(), "v", in, out))
	gotIDs, _, _ := stored[int32](t, out, 0)
	got, _, _ := stored[parquet.FixedLenByteArray](t, out, 1)
	for i := range n {
		require.Equal(t, [2]int{n - 1 - i, i}, [2]int{int(gotIDs[i]), int(binary.BigEndian.Uint16(got[i]))})
	}
}

func TestNoRows(t *testing.T) {
	for groups := range 2 {
		in, out := save(t, []column{ints("id")}, groups)
		require.NoError(t, run(t.Context(), "id", in, out))
		assert.Zero(t, open(t, out).NumRows())
		assert.Equal(t, "id", open(t, out).MetaData().Schema.Column(0).Name())
	}
	in, out := save(t, nil, 0)
	assert.ErrorContains(t, run(t.Context(), "id", in, out), "it has no columns")
}

func TestBadKeys(t *testing.T) {
	in, out := save(t, sample(), 1)
	for by, want := range map[string]string{
		"id,-prize":     `no column "prize"; the columns are ["id" "tags" "country" "price" `,
		"id,":           `no column ""`,
		"price, net":    `no column "net"`,
		`-"price, net"`: "quotes go around a name and its sign",
		"id\nprice":     "not one line",
		"-delta":        `column "-delta" needs a sign before its name: +-delta or --delta`,
		"twice":         `several columns are named "twice"`,
		"tags":          `column "tags" is a list`,
		"bare":          `column "bare" is a list`,
		"span":          `column "span" (optional INTERVAL) has no order`,
		"s":             `column "s" is a list, map or struct`,
		"s.b":           `"s" "s.a" "json"`,
	} {
		assert.ErrorContains(t, run(t.Context(), by, in, out), want)
	}
	holds(t, out, "in.parquet")
}

func TestEncryptedInput(t *testing.T) {
	const key = "0123456789abcdef"
	for _, options := range [][]parquet.EncryptOption{nil, {parquet.WithPlaintextFooter()}} {
		in, out := save(t, sample()[:1], 1, parquet.WithEncryptionProperties(parquet.NewFileEncryptionProperties(key, options...)))
		err := run(t.Context(), "id", in, out)
		assert.ErrorContains(t, err, "crypt")
		holds(t, out, "in.parquet")
	}
}

func TestNaNsKeepTheirBitsAndGetNoBounds(t *testing.T) {
	var doubles []float64
	var floats []float32
	for i := range 400 { // so many repeats that they get a dictionary
		doubles = append(doubles, math.Float64frombits([]uint64{0x7ff8000000000001, 0xfff8000000000002, 0x7ff0000000000003, 1 << 63, 0}[i%5]))
		floats = append(floats, math.Float32frombits([]uint32{0x7fc00001, 0xffc00002, 0x7f800003, 1 << 31, 0}[i%5]))
	}
	for _, rows := range []int{5, 400} {
		in, out := save(t, []column{
			ints("k", make([]int32, rows)...),
			levels(schema.NewFloat64Node("d", required, -1), doubles[:rows], nil, nil),
			levels(schema.NewFloat32Node("f", required, -1), floats[:rows], nil, nil),
		}, 1, parquet.WithDictionaryDefault(false))
		require.NoError(t, run(t.Context(), "k", in, out))
		d, _, _ := stored[float64](t, out, 1)
		f, _, _ := stored[float32](t, out, 2)
		assert.Equal(t, arrow.GetBytes(doubles[:rows]), arrow.GetBytes(d))
		assert.Equal(t, arrow.GetBytes(floats[:rows]), arrow.GetBytes(f))
		for i, chunk := range open(t, out).MetaData().RowGroups[0].Columns {
			assert.Equal(t, i == 0, chunk.MetaData.Statistics.IsSetMaxValue())
			assert.Equal(t, i == 0, chunk.IsSetColumnIndexOffset())
			assert.Equal(t, rows == 400 || i == 0, chunk.MetaData.IsSetDictionaryPageOffset())
		}
	}
}

func TestStatisticsAndPageIndexes(t *testing.T) {
	const n = 50_000
	values, definitions := make([]int32, n), make([]int16, n)
	for i := range values {
		values[i], definitions[i] = int32(n-i), 1
	}
	in, out := save(t, []column{ints("zero", make([]int32, n)...), levels(schema.NewInt32Node("k", optional, -1), values, definitions, nil)}, 2)
	require.NoError(t, run(t.Context(), "k", in, out))

	r := open(t, out)
	little := func(v int32) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(v)) }
	stats := r.MetaData().RowGroups[1].Columns[1].MetaData.Statistics
	assert.Equal(t, [][]byte{little(25_001), little(n)}, [][]byte{stats.MinValue, stats.MaxValue})
	indexes, err := r.GetPageIndexReader().RowGroup(1)
	require.NoError(t, err)
	bounds, err := indexes.GetColumnIndex(1)
	require.NoError(t, err)
	assert.Equal(t, metadata.Ascending, bounds.GetBoundaryOrder())
	offsets, err := indexes.GetOffsetIndex(1)
	require.NoError(t, err)
	require.Len(t, offsets.GetPageLocations(), 3)
	for i, page := range offsets.GetPageLocations() {
		chunk, err := r.RowGroup(1).Column(1)
		require.NoError(t, err)
		require.NoError(t, chunk.SeekToRow(page.FirstRowIndex)) // by way of the index
		first := make([]int32, 1)
		_, _, err = chunk.(batchReader[int32]).ReadBatch(1, first, make([]int16, 1), nil)
		require.NoError(t, err)
		assert.EqualValues(t, 25_001+page.FirstRowIndex/2, first[0])
		assert.Equal(t, little(first[0]), bounds.GetMinValues()[i])
	}
}

func TestBoundsFollowTheType(t *testing.T) {
	in, out := save(t, sample(), 1)
	require.NoError(t, run(t.Context(), "id", in, out))
	want := map[string]string{
		"u32": "00000000 ffffffff", "fixed": "ff00 0100", "varied": "ff00 0080", "country": "4445 5054", "flag": "00 01",
		"f16": " ", "legacy": " ", "span": " ", "nothing": " ",
	}
	for _, chunk := range open(t, out).MetaData().RowGroups[0].Columns {
		if name, stats := chunk.MetaData.PathInSchema[0], chunk.MetaData.Statistics; want[name] != "" {
			assert.Equal(t, want[name], fmt.Sprintf("%x %x", stats.MinValue, stats.MaxValue), name)
		}
	}
}

// rewriteFooter changes a file in ways that no writer at hand would write it.
func rewriteFooter(t *testing.T, path string, change func(*format.FileMetaData)) {
	editFooter(t, path, func(b []byte) []byte {
		var footer format.FileMetaData
		require.NoError(t, thrift.Unmarshal(new(thrift.CompactProtocol), b, &footer))
		change(&footer)
		b, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
		require.NoError(t, err)
		return b
	})
}

func editFooter(t *testing.T, path string, edit func([]byte) []byte) {
	b := contents(t, path)
	start := len(b) - 8 - int(binary.LittleEndian.Uint32(b[len(b)-8:]))
	b = append(b[:start:start], edit(b[start:len(b)-8])...)
	require.NoError(t, os.WriteFile(path, append(binary.LittleEndian.AppendUint32(b, uint32(len(b)-start)), "PAR1"...), 0o600))
}

func contents(t testing.TB, path string) []byte {
	b, err := os.ReadFile(path)
	require.NoError(t, err)
	return b
}

func TestAnnotationsAreCopied(t *testing.T) {
	text := levels(node("x", required, parquet.Types.ByteArray, schema.JSONLogicalType{}, -1), []parquet.ByteArray{{'b'}, {'a'}}, nil, nil)
	in, out := save(t, []column{ints("time", 2, 1), text}, 1)
	rewriteFooter(t, in, func(f *format.FileMetaData) {
		f.Schema[1].ConvertedType = thrift.New(deprecated.TimeMillis)
		f.Schema[2].ConvertedType.Valid = false
	})
	const json, unknown = "\x1c\xcc\x00\x00", "\x1c\x0c\x7e\x00\x00" // members 12 and 63 of the union
	editFooter(t, in, func(b []byte) []byte { return []byte(strings.Replace(string(b), json, unknown, 1)) })
	require.Contains(t, string(contents(t, in)), unknown)

	require.NoError(t, run(t.Context(), "time", in, out))
	assert.Contains(t, string(contents(t, out)), unknown)
	editFooter(t, out, func(b []byte) []byte { return []byte(strings.Replace(string(b), unknown, json, 1)) })
	time := open(t, out).MetaData().FileMetaData.Schema[1]
	assert.Equal(t, "TIME_MILLIS", time.GetConvertedType().String())
	assert.Nil(t, time.LogicalType)
	assert.ErrorContains(t, run(t.Context(), "x", in, out), `column "x" (required BYTE_ARRAY with the unknown annotation`)
}

func TestTheMetadataOfChunks(t *testing.T) {
	in, out := save(t, []column{ints("k", 2, 1)}, 2)
	annotate := func(values ...string) {
		rewriteFooter(t, in, func(f *format.FileMetaData) {
			for i, value := range values {
				f.RowGroups[i].Columns[0].MetaData.KeyValueMetadata = []format.KeyValue{{Key: "unit", Value: value}}
			}
		})
	}
	annotate("m", "m")
	require.NoError(t, run(t.Context(), "k", in, out))
	assert.Equal(t, "m", open(t, out).MetaData().RowGroups[1].Columns[0].MetaData.KeyValueMetadata[0].GetValue())

	annotate("m", "ft")
	assert.ErrorContains(t, run(t.Context(), "k", in, out), `column "k" has metadata that differs`)
	var warnings []string
	require.NoError(t, run(t.Context(), "k", in, out, filesort.Warn(func(message string) { warnings = append(warnings, message) })))
	assert.Equal(t, []string{in + `: column "k" has metadata that differs among row groups, and is left out`}, warnings)
}

func TestEncodingsAndCodecs(t *testing.T) {
	type row struct {
		Fixed  [2]byte `parquet:"fixed,delta"`
		Text   string  `parquet:"text,delta,gzip"`
		Number int64   `parquet:"number,delta,brotli"`
		Split  float32 `parquet:"split,split,lz4"`
		Flags  []bool  `parquet:"flags,zstd"`
		Null   *int32  `parquet:"null,snappy"`
	}
	var rows []row
	for i := range 3000 {
		rows = append(rows, row{Fixed: [2]byte{byte(i >> 8), byte(i)}, Text: fmt.Sprint("prefix", i), Number: int64(i * i), Split: float32(i), Flags: []bool{true, i%7 == 0}})
	}
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	for version := 1; version <= 2; version++ {
		require.NoError(t, parquetgo.WriteFile(in, rows, parquetgo.DataPageVersion(version), parquetgo.PageBufferSize(2000)))
		if version == 2 { // as fastparquet labels it
			rewriteFooter(t, in, func(f *format.FileMetaData) { f.RowGroups[0].Columns[3].MetaData.Codec = format.Lz4 })
		}
		require.NoError(t, run(t.Context(), "-fixed", in, out))
		got, err := parquetgo.ReadFile[row](out)
		require.NoError(t, err)
		slices.Reverse(got)
		require.Equal(t, rows, got)
		before := open(t, in).MetaData().RowGroups[0].Columns
		for i, chunk := range open(t, out).MetaData().RowGroups[0].Columns {
			assert.Equal(t, before[i].MetaData.Codec, chunk.MetaData.Codec)
		}
	}
	rewriteFooter(t, in, func(f *format.FileMetaData) { f.RowGroups[0].Columns[1].MetaData.Codec = format.LZO })
	assert.ErrorContains(t, run(t.Context(), "fixed", in, out), `column "text": its codec, LZO, is not supported`)
}

// One long value in a dictionary makes a page of a few bytes stand for many megabytes.
func TestRowsOfUnevenWidths(t *testing.T) {
	type row struct {
		Key  int32   `parquet:"key"`
		Text string  `parquet:"text,dict"`
		List []int64 `parquet:"list"`
	}
	rows, long := make([]row, 6000), strings.Repeat("x", 20_000)
	for i := range rows {
		if rows[i] = (row{Key: int32(-i), Text: fmt.Sprint(i % 1000), List: make([]int64, i%3)}); i < 300 {
			rows[i].Text = long
		} else if i%1000 == 0 {
			rows[i].List = make([]int64, 3000)
		}
	}
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out")
	require.NoError(t, parquetgo.WriteFile(in, rows, parquetgo.PageBufferSize(16<<10)))
	var summary filesort.Summary
	require.NoError(t, run(t.Context(), "key", in, out, filesort.MemoryLimit(2<<20), filesort.Summarize(&summary)))
	assert.Greater(t, summary.SpilledBytes, 300*len(long))
	got, err := parquetgo.ReadFile[row](out)
	require.NoError(t, err)
	slices.Reverse(got)
	assert.True(t, reflect.DeepEqual(rows, got))
}
