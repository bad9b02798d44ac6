package main

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	for want, c := range map[string]config{
		`^Sorted 1000 uint32 key-value pairs by 32 bits on the .PU.*\nTime.*\nThroughput.*\nThe result is correct`: {n: 1000, keyBits: 32},

		`^Sorted 1000 uint32 keys by 5 bits`:   {n: 1000, keyBits: 5, keysOnly: true},
		`^Sorted 1000 float32 key-value pairs`: {n: 1000, keyBits: 32, float: true},
		`^Sorted 0 uint32`:                     {keyBits: 32},
		`^7 elements, [0-9.]+ s\n$`:            {n: 7, quiet: true},
	} {
		var out strings.Builder
		require.NoError(t, run(t.Context(), &out, c))
		assert.Regexp(t, want, out.String())
	}
}

func TestBadFlags(t *testing.T) {
	flags := flag.NewFlagSet("radixsort", flag.ContinueOnError)
	flags.Int("keybits", 32, "")
	assert.ErrorContains(t, config{n: -1}.check(flags), "-n=-1")
	assert.ErrorContains(t, config{keyBits: 33}.check(flags), "-keybits=33")
	require.NoError(t, flags.Parse([]string{"-keybits=32"}))
	assert.ErrorContains(t, config{keyBits: 32, float: true}.check(flags), "with -float")
	require.NoError(t, flags.Parse([]string{"100"}))
	assert.ErrorContains(t, config{}.check(flags), `"100"`)
}

func TestVerifyFindsFaults(t *testing.T) {
	input, whole := []int{2, 1, 2}, func(key int) int { return key }
	assert.NoError(t, verify(input, []int{1, 2, 2}, []uint32{1, 0, 2}, whole))
	assert.Error(t, verify(input, []int{1, 2, 2}, []uint32{1, 2, 0}, whole), "unstable")
	assert.Error(t, verify(input, []int{1, 2, 2}, []uint32{0, 1, 2}, whole), "values left behind")
	assert.Error(t, verify(input, []int{1, 1, 2}, nil, whole), "key lost")
	assert.Error(t, verify(input, input, nil, whole), "unsorted")
}
