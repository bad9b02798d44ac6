package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot/plotter"
)

func TestChartHasAPanelForEachCaseOfSeveralSizes(t *testing.T) {
	cases, err := selectCases("sizes", []string{"sort/u8/equal/10", "sort/u32", "pairs/u32+u32"})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "plot.svg")

	var ch chart
	for i, c := range cases {
		ch.add(c, result{ours: time.Duration(1024 + c.n/64), peer: time.Duration(2048 + c.n/32)})
		if i == 0 {
			require.ErrorContains(t, ch.save(file, "Some GPU"), "differ only in size")
		}
	}
	assert.Equal(t, plotter.XYs{{X: 10, Y: 1024.0 / 1040}}, ch.panels[0].ours)
	require.NoError(t, ch.save(file, "Some <GPU>"))
	svg, err := os.ReadFile(file)
	require.NoError(t, err)
	for _, text := range []string{"sort/u32/uniform", "pairs/u32+u32/uniform", "ptxsort", "CUB", "Some &lt;GPU&gt;"} {
		assert.Contains(t, string(svg), text)
	}
	assert.NotContains(t, string(svg), "sort/u8")
}

func TestTickLabelsHaveNoTrailingZeros(t *testing.T) {
	for top, want := range map[float64][]string{28: {"0", "25"}, 0.7: {"0", "0.3", "0.6"}} {
		drawing, err := panel{}.plot()
		require.NoError(t, err)
		var labels []string
		for _, tick := range drawing.Y.Tick.Marker.Ticks(0, top) {
			if !tick.IsMinor() {
				labels = append(labels, tick.Label)
			}
		}
		assert.Equal(t, want, labels)
	}
}
