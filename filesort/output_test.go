package filesort_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/filesort"
)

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
	assert.ErrorContains(t, run(t.Context(), "-id", dir, in), "is the input file")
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

func TestACancelledSortKeepsTheOldOutput(t *testing.T) {
	in, out := save(t, sample(), 30)
	require.NoError(t, os.WriteFile(out, []byte("old"), 0o600))
	for _, when := range []float64{0, 0.2, 0.9} {
		ctx, cancel := context.WithCancel(t.Context())
		assert.ErrorIs(t, run(ctx, "id", in, out, filesort.Progress(func(fraction float64) {
			if fraction >= when {
				cancel()
			}
		})), context.Canceled)
		cancel()
		assert.Equal(t, "old", string(contents(t, out)))
		holds(t, out, "in.parquet", "out.parquet")
	}
}

func TestAFolderOfFiles(t *testing.T) {
	const rows, size = 30_000, 64 << 10
	in := saveArrow(t, "in.arrow", numbered(t, rows))
	for _, format := range []filesort.Format{filesort.Parquet, filesort.ArrowFile, filesort.ArrowStream} {
		out := filepath.Join(t.TempDir(), "out")
		var summary filesort.Summary
		require.NoError(t, run(t.Context(), "k", in, out+"/", filesort.FileSize(size), filesort.As(format), filesort.Summarize(&summary)))
		parts, err := filepath.Glob(out + "/*")
		require.NoError(t, err)
		require.Len(t, parts, summary.Files)
		require.Greater(t, summary.Files, 3)
		for _, part := range parts[:len(parts)-1] {
			assert.InDelta(t, size, len(contents(t, part)), size/3)
		}
		require.NoError(t, filesort.Check(t.Context(), []string{out}, keysOf(t, "k"), filesort.Summarize(&summary)))
		assert.Equal(t, rows, summary.Rows)

		err = filesort.Check(t.Context(), []string{parts[0], parts[2], parts[1]}, keysOf(t, "k"))
		assert.ErrorIs(t, err, filesort.ErrUnsorted)
		assert.ErrorContains(t, err, parts[1]+": not sorted: row 0,")
		assert.ErrorContains(t, run(t.Context(), "k", in, out, filesort.FileSize(size)), "it exists")
		holds(t, out, "out")
	}
}
