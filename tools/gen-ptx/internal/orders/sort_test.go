package orders

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

var sources = standin.Config{SourceDirs: []string{"."}}

// rowCount spans several tiles of rows, and on a real GPU several rounds of merging.
func rowCount(b testkit.Backend) int {
	if b.RealGPU {
		return 20_001
	}
	return 601
}

// checkSort compares a sort, and a merge of two sorted halves, with Go's stable sort.
func checkSort[T any](t *testing.T, b testkit.Backend, elements []T, compare func(a, b T) int, order *merge.Order[T]) {
	want, got := slices.Clone(elements), slices.Clone(elements)
	slices.SortStableFunc(want, compare)
	require.NoError(t, merge.Sort(t.Context(), got, order, merge.On(b.Engine)))
	require.True(t, bytes.Equal(bytesOf(want), bytesOf(got)), "the sort differs from Go's")

	left, right := elements[:len(elements)/2], elements[len(elements)/2:]
	slices.SortStableFunc(left, compare)
	slices.SortStableFunc(right, compare)
	clear(got)
	require.NoError(t, merge.SlicesBy(t.Context(), got, left, right, order, merge.On(b.Engine)))
	require.True(t, bytes.Equal(bytesOf(want), bytesOf(got)), "the merge differs from Go's")
}

func TestComparatorsGiveGosOrder(t *testing.T) {
	require.GreaterOrEqual(t, cases, 25)
	testkit.Devices(t, sources, func(t *testing.T, b testkit.Backend) {
		for selector := range cases {
			t.Run(fmt.Sprint("case", selector), func(t *testing.T) {
				checkSort(t, b, randomRows(rowCount(b), selector), byCase, byCaseOrder)
			})
		}
		t.Run("byColor", func(t *testing.T) { checkSort(t, b, random[color](33*rowCount(b), 0), byColor, byColorOrder) })
		t.Run("byName", func(t *testing.T) { checkSort(t, b, random[entry](15*rowCount(b), 0), byName, byNameOrder) })
	})
}

func TestFailingComparatorsLoseNothing(t *testing.T) {
	contents := func(rows []Row) []string {
		var all []string
		for row := range slices.Chunk(rows, 1) {
			all = append(all, string(bytesOf(row)))
		}
		slices.Sort(all)
		return all
	}
	testkit.Devices(t, sources, func(t *testing.T, b testkit.Backend) {
		for selector := cases; selector <= loopsForever; selector++ {
			rows := randomRows(rowCount(b), selector)
			before := contents(rows)
			require.NoError(t, merge.Sort(t.Context(), rows, byCaseOrder, merge.On(b.Engine)), "case %d", selector)
			assert.True(t, slices.Equal(before, contents(rows)), "case %d lost a row", selector)
		}
	})
}

func TestTheCPURunsTheGoFunction(t *testing.T) {
	engine, err := module.Open(module.CPU())
	require.NoError(t, err)
	defer engine.Close()
	checkSort(t, testkit.Backend{Engine: engine}, random[entry](5000, 0), byName, byNameOrder)
	assert.Panics(t, func() { _ = merge.Sort(t.Context(), randomRows(100, dividesByZero), byCaseOrder, merge.On(engine)) })
}
