package filesort_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/module"
)

// smallInputs have three or four rows, and a column k.
func smallInputs(t testing.TB) (inputs [][]byte) {
	columns := slices.Concat(sample()[1:4], []column{ints("k", 3, 1, 2, 0)})
	for _, properties := range [][]parquet.WriterProperty{
		{parquet.WithStats(false)},
		{
			parquet.WithStats(false), parquet.WithDataPageVersion(parquet.DataPageV2), parquet.WithDictionaryDefault(false), parquet.WithCompressionFor("price", compress.Codecs.Snappy),
			parquet.WithEncodingFor("k", parquet.Encodings.DeltaBinaryPacked), parquet.WithEncodingFor("country", parquet.Encodings.DeltaByteArray),
		},
	} {
		in, _ := save(t, columns, 1, properties...)
		inputs = append(inputs, contents(t, in))
	}
	batch := []arrow.RecordBatch{batchOf(nil, parse(t, int64Type, `[3, 1, 2]`), mixedBatch(t).Column(2), mixedBatch(t).Column(5))}
	return append(inputs, contents(t, saveArrow(t, "in.arrow", batch)), contents(t, saveArrow(t, "in.arrows", batch, ipc.WithZstd())))
}

// survives sorts any bytes. They are refused by name, or give an output that is sorted.
func survives(t *testing.T, in string, data []byte) (refused bool) {
	require.NoError(t, os.WriteFile(in, data, 0o600))
	var out bytes.Buffer
	options := []filesort.Option{filesort.MemoryLimit(64 << 20), filesort.Stdio(&out, &out), filesort.Warn(func(string) {}), filesort.As(filesort.ArrowStream)}
	if bytes.HasPrefix(data, []byte("PAR1")) {
		options[3] = filesort.As(filesort.Parquet)
	}
	if err := run(t.Context(), "k", in, "-", options...); err != nil {
		require.True(t, errors.Is(err, module.ErrInvalid) || errors.Is(err, module.ErrOutOfMemory), "%v", err)
		return true
	}
	require.NoError(t, os.WriteFile(in, out.Bytes(), 0o600))
	require.NoError(t, filesort.Check(t.Context(), []string{in}, keysOf(t, "k")))
	return false
}

func TestDamagedInputs(t *testing.T) {
	in := filepath.Join(t.TempDir(), "in")
	for _, whole := range smallInputs(t) {
		require.False(t, survives(t, in, whole))
		for length := 0; length < len(whole); length += 1 + length/8 {
			assert.True(t, survives(t, in, whole[:length]), "%d bytes", length)
		}
		refused := 0
		for i := 0; i < len(whole); i += 3 { // a changed byte may only be another value
			changed := bytes.Clone(whole)
			if changed[i] ^= 0x55; survives(t, in, changed) {
				refused++
			}
		}
		assert.Greater(t, refused, len(whole)/12)
	}
}

func FuzzInputs(f *testing.F) {
	for _, input := range smallInputs(f) {
		f.Add(input)
	}
	in := filepath.Join(f.TempDir(), "in")
	f.Fuzz(func(t *testing.T, data []byte) { survives(t, in, data) })
}

func FuzzParseKeys(f *testing.F) {
	f.Add(`a, -b.c:nulls-first,"+d,""e"`)
	f.Fuzz(func(t *testing.T, list string) {
		if keys, err := filesort.ParseKeys(list); err != nil {
			assert.ErrorIs(t, err, module.ErrInvalid)
		} else {
			assert.NotEmpty(t, keys)
		}
	})
}

func TestOtherContents(t *testing.T) {
	in := filepath.Join(t.TempDir(), "in.parquet")
	for data, want := range map[string]string{
		"":                   "it is empty",
		"id,country\n1,PT\n": "cannot read it as Parquet, an Arrow IPC file or an Arrow IPC stream; CSV",
		"PAR1 and no more":   "in.parquet: damaged: it is truncated",
	} {
		require.NoError(t, os.WriteFile(in, []byte(data), 0o600))
		assert.ErrorContains(t, run(t.Context(), "id", in, in+".out"), want)
		holds(t, in, "in.parquet")
	}
}

func TestPagesAreChecked(t *testing.T) {
	type row struct {
		Text string `parquet:"k,plain"`
	}
	in := filepath.Join(t.TempDir(), "in")
	require.NoError(t, parquetgo.WriteFile(in, []row{{"a"}, {"the middle of a page"}, {"z"}}))
	whole := contents(t, in)
	require.NoError(t, os.WriteFile(in, bytes.Replace(whole, []byte("middle"), []byte("muddle"), 1), 0o600))
	assert.ErrorContains(t, run(t.Context(), "k", in, in+".out"), in+`: column "k": damaged: a page does not match its checksum`)

	var header format.PageHeader
	require.NoError(t, thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(bytes.Clone(whole[4:]))).Decode(&header))
	header.UncompressedPageSize = 1<<30 + 1
	huge, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	require.NoError(t, err)
	copy(whole[4:], huge)
	require.NoError(t, os.WriteFile(in, whole, 0o600))
	assert.ErrorContains(t, run(t.Context(), "k", in, in+".out"), `column "k": a page has 1073741825 bytes and 3 values, and the limits are`)
	holds(t, in, "in")
}

func TestTooSmallALimitSaysWhatWouldDo(t *testing.T) {
	const rows = 40_000
	column := parse(t, int64Type, "[0"+string(bytes.Repeat([]byte(",0"), rows-1))+"]")
	for _, format := range formats {
		in := saveArrow(t, "in"+format, []arrow.RecordBatch{batchOf(nil, column, column)})
		for _, call := range []func(context.Context, string, []string, []filesort.Key, ...filesort.Option) error{filesort.Sort, filesort.Merge} {
			within := func(bytes int) error {
				return call(t.Context(), in+".out", []string{in, in, in}, keysOf(t, "k"), filesort.MemoryLimit(bytes))
			}
			err := within(100 << 10)
			require.ErrorIs(t, err, module.ErrOutOfMemory, format)
			need, err := strconv.Atoi(regexp.MustCompile(`limit of (\d+)MiB`).FindStringSubmatch(err.Error())[1])
			require.NoError(t, err)
			assert.NoError(t, within(need<<20), format)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestBadArguments(t *testing.T) {
	in, out := save(t, sample(), 1)
	ins, keys := []string{in}, keysOf(t, "id")
	for want, err := range map[string]error{
		"no inputs":                       filesort.Sort(t.Context(), out, nil, keys),
		"no keys":                         filesort.Sort(t.Context(), out, ins, nil),
		"Limit is -1, which is less than": filesort.Sort(t.Context(), out, ins, keys, filesort.Limit(-1)),
		"option Stdio is nil":             filesort.Sort(t.Context(), out, ins, keys, filesort.Stdio(nil, nil)),
		"Stdio has no reader":             filesort.Sort(t.Context(), out, []string{"-"}, keys, filesort.Stdio(nil, io.Discard)),
		"Stdio has no writer":             filesort.Sort(t.Context(), "-", ins, keys, filesort.Stdio(os.Stdin, nil)),
		"option Limit is given twice":     filesort.Sort(t.Context(), out, ins, keys, filesort.Limit(1), filesort.Limit(1)),
		"option SpillDir does not apply":  filesort.Merge(t.Context(), out, ins, keys, filesort.SpillDir(".")),
		"option FileSize does not apply":  filesort.Check(t.Context(), ins, keys, filesort.FileSize(1)),
	} {
		assert.ErrorIs(t, err, module.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, filesort.Sort(t.Context(), out, ins, keys, filesort.SpillDir(in)), "cannot spill to "+in)
	err := filesort.Sort(t.Context(), "-", ins, keys, filesort.Stdio(nil, fullDisk{}), filesort.As(filesort.Parquet))
	assert.ErrorIs(t, err, io.ErrShortWrite)
	assert.ErrorContains(t, err, "writing standard output")
	holds(t, in, "in.parquet")
}
