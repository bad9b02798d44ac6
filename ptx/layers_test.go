package ptx_test

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/ptx"
)

var layers = []string{"common", "keys", "warp", "block"}

// mayInclude reports whether a header in one folder may include one in another.
func mayInclude(from, to string) bool {
	switch own, other := slices.Index(layers, from), slices.Index(layers, to); {
	case own >= 0:
		return 0 <= other && other <= own
	case from == "segments" && to == "radix":
		return true // a segmented sort fills the radix sort's work lists
	default:
		return other >= 0 || from == to
	}
}

func TestHeadersIncludeOnlyDownwards(t *testing.T) {
	names, err := fs.Glob(ptx.Headers(), "*/*.cuh")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	include := regexp.MustCompile(`#include "(.*)"`)
	for _, name := range names {
		text, err := fs.ReadFile(ptx.Headers(), name)
		require.NoError(t, err)
		for _, m := range include.FindAllStringSubmatch(string(text), -1) {
			included := path.Join(path.Dir(name), m[1])
			assert.True(t, mayInclude(path.Dir(name), path.Dir(included)), "%s includes %s", name, included)
		}
	}
}
