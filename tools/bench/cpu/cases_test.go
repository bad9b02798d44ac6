package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/module"
)

func TestSelectCases(t *testing.T) {
	cases, err := selectCases([]string{"vq/u32/uniform/2", "vq,all", "cpu/f32/zipf/n=7"})
	require.NoError(t, err)
	var sizes []int
	for _, c := range cases {
		sizes = append(sizes, c.n)
	}
	assert.Equal(t, []int{4, 1 << 17, 1 << 24, 7}, sizes)
	assert.Equal(t, 11.0, cases[2].target)

	for _, bad := range []string{"nothing", "vq/u32/uniform/31", "vq/u32/uniform/n=0", "vq/u32/odd/4"} {
		_, err := selectCases([]string{bad})
		assert.ErrorContains(t, err, bad)
	}
}

func TestSidesAgree(t *testing.T) {
	var err error
	engine, err = module.Open(module.CPU())
	require.NoError(t, err)
	defer engine.Close()
	all, err := table()
	require.NoError(t, err)
	all = slices.CompactFunc(all, func(a, b benchCase) bool { return a.operation == b.operation && a.kind == b.kind })
	for _, c := range slices.DeleteFunc(all, func(c benchCase) bool { return strings.HasPrefix(c.name, "vq") }) {
		c.n = 20
		race, err := c.setUp()
		require.NoError(t, err, c.name)
		_, _, err = race.measure(1)
		require.NoError(t, err, c.name)

		race.sides[0].run = func() error { return nil }
		_, _, err = race.measure(1)
		assert.ErrorContains(t, err, "differs", c.name)
	}
}
