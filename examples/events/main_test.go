package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/filesort"
)

func TestTheFileNeedsSortingAndCanBeSorted(t *testing.T) {
	in, out := filepath.Join(t.TempDir(), "events.parquet"), filepath.Join(t.TempDir(), "sorted.parquet")
	keys := []filesort.Key{{Column: "tenant"}, {Column: "time"}}
	require.NoError(t, run(in, 2500))
	assert.ErrorIs(t, filesort.Check(t.Context(), []string{in}, keys), filesort.ErrUnsorted)

	var summary filesort.Summary
	require.NoError(t, filesort.Sort(t.Context(), out, []string{in}, keys))
	require.NoError(t, filesort.Check(t.Context(), []string{out}, keys, filesort.Summarize(&summary)))
	assert.Equal(t, 2500, summary.Rows)
}
