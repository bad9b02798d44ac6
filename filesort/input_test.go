package filesort_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/module"
)

func TestAFolderStandsForItsFiles(t *testing.T) {
	type row struct{ Key, From string }
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(os.MkdirAll("in/_temporary", 0o700), os.WriteFile("in/.b.crc", nil, 0o600)))
	keys := keysOf(t, "Key")
	err := filesort.Merge(t.Context(), "out", []string{"in"}, keys)
	assert.ErrorIs(t, err, module.ErrInvalid)
	assert.ErrorContains(t, err, "the folder in has no files")

	for _, name := range []string{"in/b", "in/a", "first"} {
		require.NoError(t, parquetgo.WriteFile(name, []row{{"x", name}, {"y", name}}))
	}
	require.NoError(t, filesort.Merge(t.Context(), "out", []string{"first", "in/"}, keys, filesort.Limit(4)))
	got, err := parquetgo.ReadFile[row]("out")
	require.NoError(t, err)
	assert.Equal(t, []row{{"x", "first"}, {"x", "in/a"}, {"x", "in/b"}, {"y", "first"}}, got)
	assert.ErrorContains(t, filesort.Check(t.Context(), []string{"in"}, keys), "in/b: not sorted: row 0,")

	require.NoError(t, os.Mkdir(filepath.Join("in", "year=2025"), 0o700))
	assert.ErrorContains(t, filesort.Check(t.Context(), []string{"in"}, keys), "in/year=2025 is a folder within a folder")
}
