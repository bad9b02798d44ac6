package frozen

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/manifest"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
)

func read(t *testing.T, name string) []byte {
	content, err := manifest.ReadImage(os.DirFS("."), name)
	require.NoError(t, err)
	return content
}

func glob(t *testing.T, pattern string) []string {
	names, err := fs.Glob(os.DirFS("."), pattern)
	require.NoError(t, err)
	return names
}

func TestNothingWasRegenerated(t *testing.T) {
	var sums []manifest.Sum
	for _, name := range slices.Concat(glob(t, "z*"), glob(t, "*/*.zst")) {
		sums = append(sums, manifest.SumOf(name, read(t, name)))
	}
	assert.Equal(t, "858fd3638031f333", manifest.Digest(fmt.Append(nil, sums)), "these files stand for users' packages: restore them")
}

// withOldSources has the stand-in run a family's source from testdata.
func withOldSources(t *testing.T, family string) standin.Config {
	sources, text := map[string]string{}, read(t, "testdata/"+family+".cu.zst")
	for _, name := range glob(t, "ptximages/"+family+".*") {
		marker, _ := manifest.FindMarker(read(t, name))
		large := map[string]int{"portable": 0, "large": 1}[marker.Tuning]
		sources[string(read(t, name))] = fmt.Sprintf("#define PTXSORT_LARGE_SHARED %d\n%s", large, text)
	}
	return standin.Config{Sources: sources}
}

func TestComparator(t *testing.T) {
	testkit.Devices(t, withOldSources(t, "byscore"), func(t *testing.T, b testkit.Backend) {
		// Both sizes take passes of four runs and of two. The larger has launches for its splits.
		n, on := 50_001, merge.On(b.Engine)
		if b.RealGPU {
			n = 9_000_001
		}
		// Hit i has one of 1,000 scores, so its place in the result can be counted.
		hits, want := make([]Hit, n), make([]Hit, 0, n)
		for i := range hits {
			hits[i] = Hit{float32(i % 1000), uint32(i)}
		}
		for score := 999; score >= 0; score-- {
			for i := score; i < n; i += 1000 {
				want = append(want, hits[i])
			}
		}

		sorted, values := slices.Clone(hits), sortcase.Iota[uint32](n)
		require.NoError(t, merge.Sort(t.Context(), sorted, ByScoreOrder, on, merge.Values(module.Host(values))))
		require.NoError(t, sortcase.DiffValues(want, sorted))
		require.True(t, slices.EqualFunc(sorted, values, func(h Hit, id uint32) bool { return h.ID == id }))

		left, right := hits[:n/3], hits[n/3:]
		require.NoError(t, merge.Sort(t.Context(), left, ByScoreOrder, on))
		require.NoError(t, merge.Sort(t.Context(), right, ByScoreOrder, on))
		clear(sorted)
		require.NoError(t, merge.SlicesBy(t.Context(), sorted, left, right, ByScoreOrder, on))
		require.NoError(t, sortcase.DiffValues(want, sorted))
		require.Zero(t, b.Engine.Stats().CPUCalls)
	})
}

func TestKernels(t *testing.T) {
	testkit.Devices(t, withOldSources(t, "tiles"), func(t *testing.T, b testkit.Backend) {
		const n = 20_000
		k, err := LoadTiles(b.Engine)
		require.NoError(t, err)
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		items, err := module.Alloc[int32](t.Context(), b.Engine, n)
		require.NoError(t, err)

		want, got := sortcase.Iota[int32](n), make([]int32, n)
		require.NoError(t, items.Upload(t.Context(), want))
		require.NoError(t, k.Map(stream, n/100, 100, items, TilesLine{Slope: -3, Offset: 7}, n))
		require.NoError(t, k.SortTiles(stream, (n+k.Tile()-1)/k.Tile(), items, n))
		require.NoError(t, stream.Sync(t.Context()))
		require.NoError(t, items.Download(t.Context(), got))

		for i := range want {
			want[i] = 7 - 3*want[i]
		}
		for tile := range slices.Chunk(want, k.Tile()) {
			slices.Sort(tile)
		}
		require.NoError(t, sortcase.Diff(want, got))
	})
}
