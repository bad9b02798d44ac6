package conformance_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/test/conformance/rows"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

type insideKernel func(stream *module.Stream, blocks, threads int, items, spare driver.DevicePtr, n uint32) error

func sortInside[T any](t *testing.T, e *module.Engine, kernel insideKernel, threads int, input []T) []T {
	tr := &mergeTrial{mergeCall: mergeCall{place: inBuffers}, t: t, engine: e}
	items, spare := layOut(tr, input), layOut(tr, make([]T, len(input)))
	stream, err := e.NewStream()
	require.NoError(t, err)
	require.NoError(t, kernel(stream, 1, threads, items.dst.DevicePtr(), spare.dst.DevicePtr(), uint32(len(input))))
	require.NoError(t, stream.Sync(t.Context()))
	spare.result()
	return items.result()
}

func TestMergeSortInsideAKernel(t *testing.T) {
	testkit.Devices(t, standin.Config{SourceDirs: []string{rowSources}}, func(t *testing.T, b testkit.Backend) {
		k, err := rows.LoadInside(b.Engine)
		require.NoError(t, err)
		for _, threads := range []int{1, 33, 256} {
			for _, n := range append(sortcase.Sizes(8), 100, 9001) {
				input := randomRows[rows.Pair](rows.Lawful, n)
				want := sortcase.Gather(input, stableOrder(input, rows.Compare, false))
				require.NoError(t, diffBits(want, sortInside(t, b.Engine, k.SortRows, threads, input)), "%d rows, %d threads", n, threads)
			}

			floats := sortcase.Keys[float32](sortcase.Specials, 1000, 1)
			want := sortcase.Gather(floats, stableOrder(floats, cmp.Compare, false))
			require.NoError(t, diffBits(want, sortInside(t, b.Engine, k.SortFloats, threads, floats)))

			for _, rule := range []rows.Rule{rows.OrEqual, rows.Always, rows.Erratic} {
				input := randomRows[rows.Pair](rule, 3000)
				require.True(t, isPermutation(input, sortInside(t, b.Engine, k.SortRows, threads, input)), "rule %#x, %d threads", rule, threads)
			}
		}
	})
}
