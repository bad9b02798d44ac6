package main

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	for _, c := range []struct {
		orders, customers int
		rows              string
	}{{200_000, 5000, "{10}"}, {9, 5000, "{1,9}"}, {1, 1, "{0,1}"}} {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, c.orders, c.customers))
		assert.Regexp(t, fmt.Sprintf(`^(The \w+ query .* on the .PU.*\n){2}Go maps took .*\n(Customer .*\n)%sThe answers agree.\n$`, c.rows), out.String())
	}
}

func TestErrors(t *testing.T) {
	require.ErrorContains(t, run(t.Context(), io.Discard, 10, 0), "must be positive")
}
