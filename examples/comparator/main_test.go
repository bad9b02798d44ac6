package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Contains(t, out.String(), "The best of 1048576 hits: [{score:100 ")
	assert.Contains(t, out.String(), "Before: [9 3 2 0 4 7 8 1 5 6]\nAfter:  [0 1 2 3 4 5 6 7 8 9]\n")
	assert.Regexp(t, `Ran on the .PU.*\nThe results are correct`, out.String())
}
