package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	for _, candidates := range []int{1, 3000} {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, 40, candidates, 100))
		assert.Regexp(t, `^Kept the best 100 of each of 40 queries, .* on the .PU.*\n(Query \d: candidate \d+ is the best.*\n){3}The result is correct.\n$`, out.String())
	}
}

func TestErrors(t *testing.T) {
	require.ErrorContains(t, run(t.Context(), io.Discard, 512, 10, 0), "must be positive")
	require.ErrorContains(t, run(t.Context(), io.Discard, 1<<20, 1<<20, 1), "fewer than 2^31")
}
