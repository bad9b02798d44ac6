package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/module"
)

func TestEveryCaseAgreesWithItsPeer(t *testing.T) {
	engine, err := module.Open(module.CPU())
	require.NoError(t, err)
	defer engine.Close()
	var names []string
	require.NoError(t, measure(cases, 3000, []*module.Engine{engine}, 1, func(r result) { names = append(names, r.name) }))
	assert.Equal(t, caseNames(), names)

	_, err = structs(100).ours(engine)
	assert.ErrorIs(t, err, errDiffers, "the peer has not sorted")
}

func TestReportJudgesTheAutomaticEngine(t *testing.T) {
	var out strings.Builder
	const ms = time.Millisecond
	result{benchCase{name: "slow", target: 20}, 1000 * ms, []time.Duration{10 * ms, 40 * ms, 100 * ms}}.print(&out)
	result{benchCase{name: "fast", target: 20}, 1000 * ms, []time.Duration{100 * ms, 100 * ms, 50 * ms}}.print(&out)
	assert.Regexp(t, `slow +1000.0 +10.0 +100.0 +40.0 +25.0 +100.0 +10.0 +20  short\nfast .* 20.0 +20  met\n`, out.String())
}

func TestUnknownCase(t *testing.T) {
	_, err := choose([]string{"words", "wrods"})
	assert.ErrorContains(t, err, `unknown case "wrods": want one of ["numbers" "words" "urls" "structs"]`)
}
