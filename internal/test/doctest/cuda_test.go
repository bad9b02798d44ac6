package doctest_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
)

// cudaBlock matches those that use our headers. The others quote another library.
var cudaBlock = regexp.MustCompile("(?m)^```cuda\n([^`]*#include <ptxsort/[^`]*)^```")

func TestCUDACompiles(t *testing.T) {
	const image = ".version 8.0\n.target sm_75\n" // stands for the source
	blocks := 0
	for name, page := range readPages(t) {
		for _, m := range cudaBlock.FindAllStringSubmatch(page, -1) {
			b := testkit.StandIn(t, standin.Config{Sources: map[string]string{image: m[1]}}, engine.Config{})
			_, err := b.Engine.Load([]byte(image))
			assert.NoError(t, err, name)
			blocks++
		}
	}
	require.Positive(t, blocks)
}
