package main

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	for _, n := range []int{0, 300_000} {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, n))
		assert.Regexp(t, `^\r\[ +\]   0%.*\r\[#+\] 100%\nSorted \d+ pairs on the .PU.*\nThe result is correct.\n$`, out.String())
	}
}

func TestErrors(t *testing.T) {
	require.ErrorContains(t, run(t.Context(), io.Discard, -1), "-n -1")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, run(ctx, io.Discard, 10), context.Canceled)
}
