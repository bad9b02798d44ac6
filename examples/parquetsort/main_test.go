package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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

func TestRun(t *testing.T) {
	type row struct {
		Country string `parquet:"country"`
		Price   int32  `parquet:"price"`
	}
	in, out := filepath.Join(t.TempDir(), "in"), filepath.Join(t.TempDir(), "out.arrow") // which is Parquet all the same
	require.NoError(t, parquet.WriteFile(in, []row{{"PT", 1}, {"DE", 2}, {"PT", 3}}))
	require.NoError(t, run(t.Context(), "country,-price", in, out))
	rows, err := parquet.ReadFile[row](out)
	require.NoError(t, err)
	assert.Equal(t, []row{{"DE", 2}, {"PT", 3}, {"PT", 1}}, rows)

	assert.EqualError(t, run(t.Context(), "prize", in, out), in+`: no column "prize"; the columns are ["country" "price"]`)
	assert.ErrorIs(t, run(t.Context(), "price", "-", out), os.ErrNotExist)
}
