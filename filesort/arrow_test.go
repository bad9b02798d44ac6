package filesort_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/module"
)

var (
	mem       = memory.DefaultAllocator
	int64Type = arrow.PrimitiveTypes.Int64
	textType  = arrow.BinaryTypes.String
)

func parse(t testing.TB, typ arrow.DataType, json string) arrow.Array {
	values, _, err := array.FromJSON(mem, typ, strings.NewReader(json))
	require.NoError(t, err)
	return values
}

// batchOf names its columns k, c1, c2 and so on.
func batchOf(metadata map[string]string, columns ...arrow.Array) arrow.RecordBatch {
	var fields []arrow.Field
	for i, column := range columns {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: column.DataType(), Nullable: true})
	}
	fields[0].Name = "k"
	return array.NewRecordBatch(arrow.NewSchema(fields, new(arrow.MetadataFrom(metadata))), columns, -1)
}

// numbered has scattered keys, each about three times, beside the number of each row.
func numbered(t testing.TB, rows int) (batches []arrow.RecordBatch) {
	keys, numbers := array.NewInt64Builder(mem), array.NewInt64Builder(mem)
	for row := range int64(rows) {
		keys.Append(row * 7919 % int64(rows) / 3)
		if numbers.Append(row); keys.Len() == 500 || row == int64(rows)-1 {
			batches = append(batches, batchOf(nil, keys.NewArray(), numbers.NewArray()))
		}
	}
	require.NotEmpty(t, batches)
	return batches
}

// saveArrow writes the format of the name's extension.
func saveArrow(t testing.TB, name string, batches []arrow.RecordBatch, options ...ipc.Option) string {
	var b bytes.Buffer
	var w interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
	var err error
	switch options = append(options, ipc.WithSchema(batches[0].Schema())); filepath.Ext(name) {
	case ".arrow":
		w, err = ipc.NewFileWriter(&b, options...)
	case ".arrows":
		w = ipc.NewWriter(&b, options...)
	default:
		w, err = pqarrow.NewFileWriter(batches[0].Schema(), &b, nil, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	}
	require.NoError(t, err)
	for _, batch := range batches {
		require.NoError(t, w.Write(batch))
	}
	require.NoError(t, w.Close())
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, b.Bytes(), 0o600))
	return path
}

// load reads the format of the path's extension, with arrow-go.
func load(t *testing.T, path string) arrow.Table {
	var r interface {
		Schema() *arrow.Schema
		Read() (arrow.RecordBatch, error)
	}
	var err error
	switch data := bytes.NewReader(contents(t, path)); filepath.Ext(path) {
	case ".arrow":
		r, err = ipc.NewFileReader(data)
	case ".arrows":
		r, err = ipc.NewReader(data)
	default:
		table, err := pqarrow.ReadTable(t.Context(), data, nil, pqarrow.ArrowReadProperties{}, mem)
		require.NoError(t, err)
		return table
	}
	require.NoError(t, err)
	var batches []arrow.RecordBatch
	batch, err := r.Read()
	for ; err == nil; batch, err = r.Read() {
		batch.Retain()
		batches = append(batches, batch)
	}
	require.ErrorIs(t, err, io.EOF)
	return array.NewTableFromRecords(r.Schema(), batches)
}

func shown(table arrow.Table, column int) (values []string) {
	for _, chunk := range table.Column(column).Data().Chunks() {
		for i := range chunk.Len() {
			values = append(values, chunk.ValueStr(i))
		}
	}
	return values
}

var formats = []string{".parquet", ".arrow", ".arrows"}

func TestFromEveryFormatToEvery(t *testing.T) {
	const rows = 12_000
	batches := numbered(t, rows)
	want := make([]int, rows)
	for i := range want {
		want[i] = i
	}
	slices.SortStableFunc(want, func(a, b int) int { return b*7919%rows/3 - a*7919%rows/3 })
	for _, from := range formats {
		ins := []string{saveArrow(t, "a"+from, batches[:5]), saveArrow(t, "b"+from, batches[5:])}
		for _, to := range formats {
			out := filepath.Join(t.TempDir(), "out"+to)
			var summary filesort.Summary
			var reports []float64
			require.NoError(t, filesort.Sort(t.Context(), out, ins, keysOf(t, "-k"), filesort.MemoryLimit(600<<10), filesort.SpillDir(filepath.Dir(out)),
				filesort.Summarize(&summary), filesort.Progress(func(fraction float64) { reports = append(reports, fraction) })))
			assert.Equal(t, fmt.Sprint(want), fmt.Sprint(shown(load(t, out), 1)), from+to)
			assert.Positive(t, summary.SpilledBytes)
			assert.True(t, slices.IsSorted(reports) && len(reports) > 2 && reports[0] == 0 && reports[len(reports)-1] == 1)
			holds(t, out, "out"+to)
		}
	}
}

func TestMerge(t *testing.T) {
	for _, format := range formats {
		file := func(name, keys, labels string) string {
			return saveArrow(t, name+format, []arrow.RecordBatch{batchOf(nil, parse(t, int64Type, keys), parse(t, textType, labels))})
		}
		a, b, bad := file("a", `[1, 3, null]`, `["a", "b", "c"]`), file("b", `[1, 2]`, `["d", "e"]`), file("bad", `[1, 5, 4]`, `["", "", ""]`)
		out := filepath.Join(t.TempDir(), "out"+format)
		err := filesort.Merge(t.Context(), out, []string{a, bad}, keysOf(t, "k"))
		assert.ErrorIs(t, err, filesort.ErrUnsorted)
		assert.ErrorContains(t, err, bad+": not sorted: row 2,")
		holds(t, out)

		require.NoError(t, filesort.Merge(t.Context(), out, []string{a, b}, keysOf(t, "k")))
		assert.Equal(t, []string{"a", "d", "e", "b", "c"}, shown(load(t, out), 1))
		require.NoError(t, filesort.Merge(t.Context(), out, []string{b, a}, keysOf(t, "k"), filesort.Limit(2)))
		assert.Equal(t, []string{"d", "a"}, shown(load(t, out), 1))
	}
}

func mixedBatch(t testing.TB) arrow.RecordBatch {
	return batchOf(map[string]string{"origin": "test"},
		parse(t, arrow.StructOf(arrow.Field{Name: "a", Type: int64Type, Nullable: true}), `[{"a": 2}, null, {"a": 1}]`),
		parse(t, arrow.BinaryTypes.StringView, `["a view that is not inline", null, "short"]`),
		parse(t, arrow.LargeListOf(arrow.BinaryTypes.StringView), `[["a", null], [], null]`),
		parse(t, arrow.FixedWidthTypes.Duration_ms, `[1, 2, 3]`),
		parse(t, arrow.Null, `[null, null, null]`),
		parse(t, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: textType}, `["x", null, "y"]`))
}

func TestArrowKeepsItsSchemaAndCodec(t *testing.T) {
	batch := mixedBatch(t)
	for magic, codec := range map[string]ipc.Option{"\x28\xb5\x2f\xfd": ipc.WithZstd(), "\x04\x22\x4d\x18": ipc.WithLZ4()} {
		for _, format := range formats[1:] {
			in, out := saveArrow(t, "in"+format, []arrow.RecordBatch{batch}, codec), filepath.Join(t.TempDir(), "out")
			require.NoError(t, run(t.Context(), "k.a", in, out))
			assert.Contains(t, string(contents(t, out)), magic)
			require.NoError(t, os.Rename(out, out+format))
			before, after := load(t, in), load(t, out+format)
			assert.Equal(t, before.Schema().String(), after.Schema().String())
			for i := range int(batch.NumCols()) {
				values := shown(before, i)
				assert.Equal(t, []string{values[2], values[0], values[1]}, shown(after, i))
			}
		}
	}
}

func TestTypesThatParquetLacks(t *testing.T) {
	in, out := saveArrow(t, "in.arrow", []arrow.RecordBatch{mixedBatch(t)}, ipc.WithZstd()), filepath.Join(t.TempDir(), "out.parquet")
	require.NoError(t, run(t.Context(), "k.a", in, out))
	require.NoError(t, run(t.Context(), "k.a", out, out+".arrow"))
	before, after := load(t, in), load(t, out+".arrow")
	for i := range int(before.NumCols()) {
		values := shown(before, i)
		assert.Equal(t, []string{values[2], values[0], values[1]}, shown(after, i))
	}
	group := open(t, out).MetaData().RowGroups[0]
	assert.Equal(t, "ZSTD", group.Columns[0].MetaData.Codec.String())
	assert.Len(t, group.SortingColumns, 1)

	interval := batchOf(nil, parse(t, int64Type, `[1]`), parse(t, arrow.FixedWidthTypes.MonthInterval, `[{"months": 1}]`))
	assert.ErrorContains(t, run(t.Context(), "k", saveArrow(t, "in.arrow", []arrow.RecordBatch{interval}), out), `column "c1" of type month_interval cannot be written as Parquet`)

	nullEntry := batchOf(nil, parse(t, int64Type, `[1]`), categories(t, `["a", null]`, `[1]`))
	assert.ErrorContains(t, run(t.Context(), "k", saveArrow(t, "in.arrow", []arrow.RecordBatch{nullEntry}), out), `column "c1": converting to Parquet`)
}

func TestParquetsMetadataBecomesArrows(t *testing.T) {
	in, out := save(t, []column{sample()[0], sample()[2]}, 1)
	require.NoError(t, run(t.Context(), "id", in, out+".arrow"))
	want := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int32},
		{Name: "country", Type: textType, Nullable: true, Metadata: arrow.MetadataFrom(map[string]string{"PARQUET:field_id": "7"})},
	}, new(arrow.MetadataFrom(map[string]string{"pandas": `{"é": 1}`})))
	assert.Equal(t, want.String(), load(t, out+".arrow").Schema().String())

	in, out = save(t, []column{sample()[0], sample()[12]}, 1)
	assert.ErrorContains(t, run(t.Context(), "id", in, out+".arrow"), `column "legacy": converting to Arrow`) // the year 9999
}

func categories(t testing.TB, entries, indices string) arrow.Array {
	typ := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: textType, Ordered: true}
	return array.NewDictionaryArray(typ, parse(t, typ.IndexType, indices), parse(t, textType, entries))
}

func TestCategoriesKeepTheirOrder(t *testing.T) {
	for _, from := range formats {
		var ins []string
		for _, entries := range []string{`["low", "unused", "high"]`, `["low", "extra", "high"]`} {
			var batches []arrow.RecordBatch
			levels := categories(t, entries, "["+strings.Repeat("2, 0, null, 0, ", 124)+"2, 0, null, 0]")
			for _, batch := range numbered(t, 8000) {
				batches = append(batches, batchOf(nil, batch.Column(0), levels))
			}
			ins = append(ins, saveArrow(t, "in"+from, batches))
		}
		for _, to := range formats {
			out := filepath.Join(t.TempDir(), "out"+to)
			require.NoError(t, filesort.Sort(t.Context(), out, ins, keysOf(t, "c1,k"), filesort.MemoryLimit(600<<10)), from+to)
			table := load(t, out)
			assert.Equal(t, []string{"high", "low", "(null)"}, slices.Compact(shown(table, 1)), from+to)
			require.Greater(t, len(table.Column(1).Data().Chunks()), 1)
			for _, chunk := range table.Column(1).Data().Chunks() {
				require.Equal(t, `["low" "unused" "high" "extra"]`, chunk.(*array.Dictionary).Dictionary().String(), from+to)
			}
		}
	}
}

func TestDictionariesThatOutgrowTheirIndices(t *testing.T) {
	var batches []arrow.RecordBatch
	for i := range 200 {
		batches = append(batches, batchOf(nil, categories(t, fmt.Sprintf(`["%03d"]`, i), `[0]`)))
	}
	in, out := saveArrow(t, "in.arrows", batches), filepath.Join(t.TempDir(), "out")
	assert.ErrorContains(t, run(t.Context(), "-k", in, out+".arrow"), `column "k": an Arrow file has one dictionary`)
	require.NoError(t, run(t.Context(), "-k", in, out+".arrows", filesort.Warn(func(string) {})))
	values := shown(load(t, out+".arrows"), 0)
	assert.Equal(t, []string{"199", "000"}, []string{values[0], values[199]})
}

func TestTheIndexOfPandas(t *testing.T) {
	for _, format := range formats {
		file := func(name string, start, stop, step int) string {
			pandas := fmt.Sprintf(`{"index_columns": [{"kind": "range", "name": %s, "start": %d, "stop": %d, "step": %d}], "columns": [{"name": "k"}]}`, name, start, stop, step)
			return saveArrow(t, "in"+format, []arrow.RecordBatch{batchOf(map[string]string{"pandas": pandas}, parse(t, int64Type, `[3, 1, 2]`))})
		}
		sort := func(ins ...string) arrow.Table {
			out := filepath.Join(t.TempDir(), "out"+format)
			require.NoError(t, filesort.Sort(t.Context(), out, ins, keysOf(t, "k")))
			if format == ".parquet" { // this has the metadata of the Arrow schema within
				require.NoError(t, run(t.Context(), "k", out, out+".arrow"))
				out += ".arrow"
			}
			return load(t, out)
		}
		table := sort(file(`"id"`, 101, 104, 1))
		assert.Equal(t, []string{"102", "103", "101"}, shown(table, 1))
		pandas, _ := table.Schema().Metadata().GetValue("pandas")
		assert.JSONEq(t, `{"index_columns": ["id"], "columns": [{"name": "k"},
			{"name": "id", "field_name": "id", "pandas_type": "int64", "numpy_type": "int64", "metadata": null}]}`, pandas)

		table = sort(file(`null`, 0, 3, 1), file(`null`, 9, 4, -2))
		assert.Equal(t, "__index_level_0__", table.Schema().Field(1).Name)
		assert.Equal(t, []string{"1", "7", "2", "5", "0", "9"}, shown(table, 1))
		assert.EqualValues(t, 1, sort(file(`null`, 0, 3, 1)).NumCols())

		// pandas ignores a range of another length, which a stream shows only at its end.
		if stale := file(`"id"`, 0, 9, 1); format == ".arrows" {
			assert.ErrorContains(t, run(t.Context(), "k", stale, stale+".out"), "is for 9 rows rather than 3")
		} else {
			assert.EqualValues(t, 1, sort(stale).NumCols())
		}
	}
}

func TestInputsThatDiffer(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	for _, format := range formats {
		file := func(format, note string, columns ...arrow.Array) string {
			return saveArrow(t, "in"+format, []arrow.RecordBatch{batchOf(map[string]string{"note": note}, columns...)})
		}
		one := parse(t, int64Type, `[1]`)
		first := file(format, "a", one)
		for want, other := range map[string]string{
			"where the first input has":   file(format, "a", parse(t, arrow.PrimitiveTypes.Uint64, `[1]`)),
			"it has 2 columns":            file(format, "a", one, one),
			`its metadata "note" differs`: file(format, "b", one),
			"cannot be mixed":             file(map[bool]string{true: ".arrow", false: ".parquet"}[format == ".parquet"], "a", one),
		} {
			err := filesort.Sort(t.Context(), out, []string{first, other}, keysOf(t, "k"))
			assert.ErrorIs(t, err, module.ErrInvalid)
			assert.ErrorContains(t, err, other+": ")
			assert.ErrorContains(t, err, want)
		}
	}
	holds(t, out)
}

func TestStandardStreams(t *testing.T) {
	stream := contents(t, saveArrow(t, "in.arrows", numbered(t, 10)))
	var out bytes.Buffer
	require.NoError(t, run(t.Context(), "-c1", "-", "-", filesort.Stdio(bytes.NewReader(stream), &out), filesort.Limit(2)))
	r, err := ipc.NewReader(&out)
	require.NoError(t, err)
	require.True(t, r.Next())
	assert.Equal(t, "[9 8]", r.RecordBatch().Column(1).String())

	for want, in := range map[string][]byte{
		"standard input: damaged: it is truncated":  stream[:len(stream)-8],
		"more data follows":                         slices.Concat(stream, stream),
		"only an Arrow stream can come through a p": contents(t, saveArrow(t, "in.parquet", numbered(t, 10))),
	} {
		assert.ErrorContains(t, run(t.Context(), "k", "-", "-", filesort.Stdio(bytes.NewReader(in), io.Discard)), want)
	}

	// Neither pipe is ever served.
	silent, deaf := io.Pipe()
	defer silent.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stalled := io.MultiReader(bytes.NewReader(stream[:len(stream)-8]), readerFunc(func(b []byte) (int, error) { cancel(); return silent.Read(b) }))
	assert.ErrorIs(t, run(ctx, "k", "-", "-", filesort.Stdio(stalled, deaf)), context.Canceled)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(b []byte) (int, error) { return f(b) }

func TestTheIntegersOfPolars(t *testing.T) {
	wide := &arrow.FixedSizeBinaryType{ByteWidth: 16}
	numbers := array.NewFixedSizeBinaryBuilder(mem, wide)
	numbers.AppendValues([][]byte{append(make([]byte, 12), 16, 0, 0, 0), bytes.Repeat([]byte{0xff}, 16), append([]byte{5}, make([]byte, 15)...)}, nil)
	in := saveArrow(t, "in.parquet", []arrow.RecordBatch{batchOf(nil, numbers.NewArray(), parse(t, textType, `["2^100", "-1", "5"]`))})

	// arrow-go has no such type, so one of 64 bits is widened in the stored schema.
	var message bytes.Buffer
	payload := ipc.GetSchemaPayload(batchOf(nil, parse(t, int64Type, `[]`), parse(t, textType, `[]`)).Schema(), mem)
	_, err := payload.WritePayload(&message)
	require.NoError(t, err)
	widened := base64.StdEncoding.EncodeToString(bytes.Replace(message.Bytes(), []byte{1, 64, 0, 0, 0}, []byte{1, 128, 0, 0, 0}, 1))
	rewriteFooter(t, in, func(f *format.FileMetaData) {
		f.KeyValueMetadata = []format.KeyValue{{Key: "ARROW:schema", Value: widened}}
	})

	require.NoError(t, run(t.Context(), "k", in, in+".out"))
	labels, _, _ := stored[parquet.ByteArray](t, in+".out", 1)
	assert.Equal(t, "[-1 5 2^100]", fmt.Sprint(labels))
	assert.False(t, open(t, in+".out").MetaData().RowGroups[0].Columns[0].MetaData.Statistics.IsSetMinValue())
}

func TestAnErrorDoesNotWaitForAnIdlePipe(t *testing.T) {
	stream, err := os.ReadFile(saveArrow(t, "in.arrows", numbered(t, 100)))
	require.NoError(t, err)
	silent, _ := io.Pipe()
	defer silent.Close()
	idle := func() filesort.Option {
		return filesort.Stdio(io.MultiReader(bytes.NewReader(stream[:len(stream)-8]), silent), io.Discard)
	}
	ins, keys := []string{"-"}, []filesort.Key{{Column: "k"}}
	assert.ErrorIs(t, filesort.Check(t.Context(), ins, keys, idle()), filesort.ErrUnsorted)

	// A key that is a list is refused when the pipe is already being read.
	stream = contents(t, saveArrow(t, "in.arrows", []arrow.RecordBatch{batchOf(nil, parse(t, arrow.ListOf(int64Type), `[]`))}))
	stream = stream[:16+binary.LittleEndian.Uint32(stream[4:])] // the schema, and 8 bytes that are cut off
	assert.ErrorIs(t, filesort.Check(t.Context(), ins, keys, idle()), arrow.ErrNotImplemented)
	assert.ErrorIs(t, filesort.Merge(t.Context(), "-", ins, keys, idle()), arrow.ErrNotImplemented)
	assert.ErrorIs(t, filesort.Sort(t.Context(), "-", ins, keys, idle()), arrow.ErrNotImplemented)
}

func TestMergeOfLongNarrowBatches(t *testing.T) {
	zeros := array.NewInt64Builder(mem)
	zeros.AppendValues(make([]int64, 30_000), nil)
	in := saveArrow(t, "in.arrow", []arrow.RecordBatch{batchOf(nil, zeros.NewArray())})
	require.NoError(t, filesort.Merge(t.Context(), in+".arrow", slices.Repeat([]string{in}, 8), []filesort.Key{{Column: "k"}}, filesort.MemoryLimit(16<<20)))
	assert.EqualValues(t, 240_000, load(t, in+".arrow").NumRows())
}

func TestLosingTheOrderOfCategoriesIsNotSilent(t *testing.T) {
	typ := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: int64Type, Ordered: true}
	var batches []arrow.RecordBatch
	for first := range int64(2) {
		entries := array.NewInt64Builder(mem)
		for i := range int64(100) {
			entries.Append(100*first + i)
		}
		batches = append(batches, batchOf(nil, parse(t, int64Type, `[1]`), array.NewDictionaryArray(typ, parse(t, typ.IndexType, `[0]`), entries.NewArray())))
	}
	in := saveArrow(t, "in.arrows", batches)
	for _, out := range []string{in + ".arrows", in + ".parquet"} {
		assert.ErrorContains(t, run(t.Context(), "k", in, out), `the categories of column "c1"`)
		assert.NoError(t, run(t.Context(), "k", in, out, filesort.Warn(func(string) {})))
	}
}

// pandas stores categories that are all missing in this way.
func TestADictionaryOfTheNullType(t *testing.T) {
	typ := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.Null}
	missing := array.NewDictionaryArray(typ, parse(t, typ.IndexType, `[null, null]`), array.NewNull(0))
	for _, format := range formats[1:] {
		in := saveArrow(t, "in"+format, []arrow.RecordBatch{batchOf(nil, parse(t, int64Type, `[2, 1]`), missing)})
		require.NoError(t, run(t.Context(), "c1,k", in, in+format))
		sorted := load(t, in+format)
		assert.Equal(t, []string{"1", "2"}, shown(sorted, 0))
		assert.Equal(t, []string{"(null)", "(null)"}, shown(sorted, 1))
	}
}
