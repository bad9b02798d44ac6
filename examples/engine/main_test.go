package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, ""))
	const keys = `( [0-9a-f]{8}\n?){64}( [0-9a-f]{8}\n?){64}`
	assert.Regexp(t, `^Before:\n`+keys+`After:\n`+keys+`Sorted by bits \[8, 24\) on the .PU.*\nThe result is correct`, out.String())
}

func TestMissingKernelDir(t *testing.T) {
	var out strings.Builder
	assert.ErrorContains(t, run(t.Context(), &out, filepath.Join(t.TempDir(), "no such folder")), "no such folder")
}
