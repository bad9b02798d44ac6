package main

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/module"
)

func TestHostTableCasesAgreeWithTheirPeers(t *testing.T) {
	engine, err := module.Open(module.CPU())
	require.NoError(t, err)
	defer engine.Close()
	for _, name := range []string{
		"table/arrow/numbers/10", "table/arrow/words/10", "table,cpu/arrow/urls+chunked/16", "rows/struct/tenant+time/10", "rows/text/paths/10", "rows,cpu/text/outsize/4",
	} {
		c, err := parseCase(name)
		require.NoError(t, err)
		r, err := c.table(&rig{engine: engine}, c.n, 1)
		require.NoError(t, err, name)
		assert.Positive(t, r.ratio(), name)
	}

	race := structRace(&workspace{rig: &rig{engine: engine}}, engine, false, 100)
	race.time, race.peer.run = wallTime, func() error { return nil }
	_, err = race.measure(1)
	assert.ErrorContains(t, err, "differs")
}

func TestTableInputs(t *testing.T) {
	assert.InDelta(t, 500, numberColumns(10_000)[1].NullN(), 100)
	assert.Equal(t, arrow.STRING, textColumns(10, spellers["words"])[0].DataType().ID())
	text := makeText(100, spellers["prefixed"])
	assert.Equal(t, text.at(0)[:12], text.at(99)[:12])
	assert.NotEqual(t, text.at(0)[:48], text.at(99)[:48])

	for _, name := range []string{"table/arrow/wrods/10", "rows,gpu/text/words/10", "rows/u32/words/10", "columns/u64+u64/zipf/10"} {
		_, err := parseCase(name)
		assert.ErrorContains(t, err, "want", name)
	}
}
