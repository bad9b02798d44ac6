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
	// The stand-in driver cannot run PTX, so it runs this in its place.
	const twin = `extern "C" __global__ void scramble(unsigned* keys, unsigned n) {
		unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
		if (i < n) keys[i] *= 2654435761u;
	}`
	testkit.Devices(t, standin.Config{Sources: map[string]string{string(scramblePTX): twin}}, func(t *testing.T, b testkit.Backend) {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, b.Engine))
		assert.Regexp(t, `^Scrambled and sorted 1000 keys on the GPU .*\nThe result is correct`, out.String())
	})
}
