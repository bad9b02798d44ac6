package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

func TestRun(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for _, n := range []int{0, 1, 20_001} {
			var out strings.Builder
			require.NoError(t, run(t.Context(), &out, b.Engine, n))
			assert.Regexp(t, fmt.Sprintf(`^Merged %d ints on the .PU.*\nBest of 5 trials: .+s\nThe result is correct`, n), out.String())
			assert.Equal(t, b.Device && n > 0, strings.Contains(out.String(), "the GPU"))
		}
	})
}
