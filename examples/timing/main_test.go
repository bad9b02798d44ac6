package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	for args, printed := range map[string]int{"1000 7 1": 1000, "1000 -7 0": 0, "0 0 1": 0} {
		var stdout, stderr strings.Builder
		require.NoError(t, run(t.Context(), &stdout, &stderr, strings.Fields(args)))
		assert.Len(t, strings.Fields(stdout.String()), printed)
		assert.Regexp(t, `on the .PU.*\nThe result is correct.\nTotal time in seconds: [0-9.]+\n$`, stderr.String())
	}
}

func TestUsage(t *testing.T) {
	for _, args := range []string{"", "10 1", "10 1 1 1", "ten 1 1", "-1 1 1", "2147483648 1 0", "10 x 1", "10 1 2"} {
		assert.ErrorIs(t, run(t.Context(), io.Discard, io.Discard, strings.Fields(args)), errUsage, args)
	}
}
