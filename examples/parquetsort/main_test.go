package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
		ints("price, net", 3, 2, 1, 0), ints("-delta", 1, 0, 3, 2), ints(` "é" `, 2, 3, 0, 1), ints("twice", 0, 0, 0, 0), ints("twice", 0, 0, 0, 0),
	}
}

// save writes a file with so many equal row groups, in a folder of its own.
func save(t *testing.T, columns []column, groups int, properties ...parquet.WriterProperty) (in, out string) {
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
		"legacy": {3, 2, 1, 0}, "nothing,-id": {3, 2, 1, 0},
		`"price, net"`: {3, 2, 1, 0}, `nothing,"-price, net"`: {0, 1, 2, 3}, "+-delta": {1, 0, 3, 2}, "--delta": {2, 3, 0, 1}, `" ""é"" "`: {2, 3, 0, 1},
	} {
		require.NoError(t, run(t.Context(), by, in, out), by)
		ids, _, _ := stored[int32](t, out, 0)
		assert.Equal(t, want, ids, by)
	}
	holds(t, out, "in.parquet", "out.parquet")
}

func TestAllButTheOrderSurvives(t *testing.T) {
	in, out := save(t, sample(), 2, parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionFor("country", compress.Codecs.Gzip))
	require.NoError(t, run(t.Context(), "f32,-country", in, out))

	// Rows 3 and 1, twice each.
	tags, definitions, repetitions := stored[parquet.ByteArray](t, out, 1)
	assert.Equal(t, "[b c d b c d] [3 3 3 3 3 3 0 0] [0 1 1 0 1 1 0 0]", fmt.Sprint(tags, definitions, repetitions))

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

// These decoders reuse the memory that they are given.
func TestManyBatches(t *testing.T) {
	const n = 2*batchSize + 5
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
		"span":          `column "span": type Interval has no order`,
	} {
		assert.ErrorContains(t, run(t.Context(), by, in, out), want)
	}
	holds(t, out, "in.parquet")
}

func TestDamagedInput(t *testing.T) {
	in, out := save(t, sample()[:3], 1)
	whole, err := os.ReadFile(in)
	require.NoError(t, err)
	for _, data := range [][]byte{nil, []byte("id,country\n1,PT\n"), whole[:len(whole)/2], whole[:len(whole)-1]} {
		require.NoError(t, os.WriteFile(in, data, 0o600))
		assert.ErrorContains(t, run(t.Context(), "id", in, out), "in.parquet: cannot read it as Parquet")
		holds(t, out, "in.parquet")
	}

	// A changed byte may only be another value. It must never lose a row, or panic.
	refused := 0
	for i := range whole {
		whole[i] ^= 0x15
		require.NoError(t, os.WriteFile(in, whole, 0o600))
		whole[i] ^= 0x15
		f, err := os.Open(in)
		require.NoError(t, err)
		if sorted, err := load(t.Context(), f, "id"); err != nil || sorted.write(t.Context(), io.Discard) != nil {
			refused++
		} else {
			assert.Len(t, sorted.order, 4, "byte %d", i)
		}
		f.Close()
	}
	assert.Greater(t, refused, len(whole)/4)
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

func TestOutputIsNeverTheInput(t *testing.T) {
	in, _ := save(t, sample(), 1)
	before, err := os.ReadFile(in)
	require.NoError(t, err)
	dir := filepath.Dir(in)
	soft, hard := filepath.Join(dir, "soft"), filepath.Join(dir, "hard")
	require.NoError(t, errors.Join(os.Symlink(in, soft), os.Link(in, hard)))
	for _, paths := range [][2]string{{in, in}, {in, dir + "/./in.parquet"}, {in, soft}, {soft, in}, {in, hard}} {
		assert.ErrorContains(t, run(t.Context(), "-id", paths[0], paths[1]), "is the input file")
	}
	assert.ErrorContains(t, run(t.Context(), "-id", in, dir), "not a regular file")
	assert.ErrorContains(t, run(t.Context(), "-id", dir, in), "not a regular file")
	after, err := os.ReadFile(in)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	holds(t, in, "hard", "in.parquet", "soft")
}

// These come before the input is parsed: the key is unknown too.
func TestOutputThatCannotBeWritten(t *testing.T) {
	in, out := save(t, sample()[:1], 1)
	dir := filepath.Dir(in)
	missing, dangling := filepath.Join(dir, "missing"), filepath.Join(dir, "dangling")
	require.NoError(t, errors.Join(os.WriteFile(out, []byte("old"), 0o400), os.Symlink(missing, dangling)))
	assert.ErrorContains(t, run(t.Context(), "x", in, out), "out.parquet: it is read-only")
	assert.ErrorContains(t, run(t.Context(), "x", in, filepath.Join(missing, "out")), "folder "+missing+": ")
	assert.ErrorIs(t, run(t.Context(), "x", in, dangling), os.ErrNotExist)
	holds(t, in, "dangling", "in.parquet", "out.parquet")
}

func TestArguments(t *testing.T) {
	by, in, out, err := parseArgs(strings.Fields("-by -a --by=b,c in out"))
	require.NoError(t, err)
	assert.Equal(t, []string{"-a,b,c", "in", "out"}, []string{by, in, out})
	for args, want := range map[string]string{
		"in out -by a":    "must come before the files",
		"-by a in":        `not ["in"]`,
		"-by a, b in out": `not ["b" "in" "out"]`,
		"-desc in out":    "not defined: -desc",
		"--help":          "help requested",
	} {
		_, _, _, err := parseArgs(strings.Fields(args))
		assert.ErrorContains(t, err, want)
	}
}

func TestFailedWriteKeepsTheOldOutput(t *testing.T) {
	path, full := filepath.Join(t.TempDir(), "out"), errors.New("disk full")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	for _, failure := range []error{full, context.Canceled} {
		ctx, interrupt := context.WithCancel(t.Context())
		err := output{path, 0o600}.write(ctx, func(w io.Writer) error {
			_, err := w.Write(make([]byte, 1<<16))
			if errors.Is(failure, full) {
				return full
			}
			interrupt()
			return err
		})
		interrupt()
		assert.ErrorIs(t, err, failure)
		kept, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "old", string(kept))
		holds(t, path, "out")
	}
}
