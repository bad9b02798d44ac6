package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

func TestSaysThatItNeedsAGPU(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, testkit.Open(t, engine.Config{Backend: engine.CPU})))
	assert.Contains(t, out.String(), "needs a GPU")
}

func TestRun(t *testing.T) {
	testkit.Devices(t, standin.Config{SourceDirs: []string{"."}}, func(t *testing.T, b testkit.Backend) {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, b.Engine))
		assert.Contains(t, out.String(), "One thread sorted 1000 int32: ")
		assert.Contains(t, out.String(), "One block sorted 300000 int8: [-128 -128 -128] ... [127]\n")
		assert.Regexp(t, `Ran on the GPU \(.+\).\nThe results are correct`, out.String())
	})
}
