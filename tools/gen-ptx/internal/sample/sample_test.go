package sample

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

var here = standin.Config{SourceDirs: []string{"."}}

func open(t *testing.T, e *module.Engine, factor int) (*sampleKernels, *module.Stream) {
	k, err := loadSample(e, factor)
	require.NoError(t, err)
	stream, err := e.NewStream()
	require.NoError(t, err)
	return k, stream
}

func upload[T any](t *testing.T, e *module.Engine, items []T) *module.Buffer[T] {
	b, err := module.Alloc[T](t.Context(), e, len(items))
	require.NoError(t, err)
	require.NoError(t, b.Upload(t.Context(), items))
	return b
}

func download[T any](t *testing.T, stream *module.Stream, b *module.Buffer[T]) []T {
	require.NoError(t, stream.Sync(t.Context()))
	items := make([]T, b.Len())
	require.NoError(t, b.Download(t.Context(), items))
	return items
}

func TestParametersArrive(t *testing.T) {
	testkit.Devices(t, here, func(t *testing.T, b testkit.Backend) {
		k, stream := open(t, b.Engine, 1)
		settings := sampleSettings{Tag: 200, Sign: sampleSignMinus, Colour: sampleColourDarkGreen}
		settings.Cells[1] = sampleCell{Set: true, Weights: [2][2]float64{{1, 2}, {0.25, 4}}, Id: -300}
		settings.Extra = sampleSpan{Data: upload(t, b.Engine, []int32{5, 6, 7}).DevicePtr(), Count: 3}
		out := upload(t, b.Engine, make([]float64, 10))

		require.NoError(t, k.Unpack(stream, 1, -9, settings, out, 1.5, 65535))
		assert.Equal(t, []float64{-9, 200, -1, 1, 0.25, -300, 1, 7, 1.5, 65535}, download(t, stream, out))
	})
}

func TestInstancesAndTunings(t *testing.T) {
	testkit.Devices(t, here, func(t *testing.T, b testkit.Backend) {
		for _, factor := range []int{1, 3} {
			k, stream := open(t, b.Engine, factor)
			assert.Equal(t, factor-3, k.BelowFactor())
			assert.Equal(t, 4*k.Tile(), k.ReverseTilesShared())
			assert.Equal(t, map[int]int{15000: 128, 40000: 256}[k.Tile()], k.ReverseTilesThreads())
			if strings.HasSuffix(b.Name, "-ptx") {
				assert.Equal(t, 15000, k.Tile())
			}

			items, want := make([]int32, 2*k.Tile()), make([]int32, 2*k.Tile())
			for i := range items {
				items[i], want[i] = int32(i), int32(i*factor)
			}
			slices.Reverse(want[:k.Tile()])
			slices.Reverse(want[k.Tile():])
			buffer := upload(t, b.Engine, items)
			require.NoError(t, k.ReverseTiles(stream, 2, buffer))
			assert.True(t, slices.Equal(want, download(t, stream, buffer)))
		}
	})
}

func TestCallerChoosesBlockSize(t *testing.T) {
	testkit.Devices(t, here, func(t *testing.T, b testkit.Backend) {
		k, stream := open(t, b.Engine, 1)
		cells := upload(t, b.Engine, make([]sampleCell, 7))
		require.NoError(t, k.Number(stream, 0, 7, cells), "no blocks is no work")
		require.NoError(t, k.Number(stream, 2, 3, cells))
		var ids []int16
		for _, cell := range download(t, stream, cells) {
			if cell.Set {
				ids = append(ids, cell.Id)
			}
		}
		assert.Equal(t, []int16{0, 1, 2, 3, 4, 5}, ids)
	})
}

func TestBadLaunches(t *testing.T) {
	b, other := testkit.StandIn(t, here, engine.Config{}), testkit.StandIn(t, here, engine.Config{})
	k, stream := open(t, b.Engine, 1)
	_, otherStream := open(t, other.Engine, 1)
	cells, closed := upload(t, b.Engine, make([]sampleCell, 1)), upload(t, b.Engine, make([]sampleCell, 1))
	otherCells := upload(t, other.Engine, make([]sampleCell, 1))
	require.NoError(t, closed.Close())
	_, unbuilt := loadSample(b.Engine, 2)
	_, noEngine := loadSample(nil, 1)

	assert.ErrorIs(t, k.Number(stream, 1, 1, closed), module.ErrClosed)
	for text, err := range map[string]error{
		"FACTOR=2":                           unbuilt,
		"the engine is nil":                  noEngine,
		"not loaded":                         (*sampleKernels)(nil).Number(stream, 1, 1, cells),
		"-1 blocks":                          k.Number(stream, -1, 1, cells),
		"0 threads":                          k.Number(stream, 1, 0, cells),
		"1025 threads":                       k.Number(stream, 1, 1025, cells),
		"the stream is nil":                  k.Number(nil, 1, 1, cells),
		"parameter cells":                    k.Number(stream, 1, 1, nil),
		"host memory":                        k.Number(stream, 1, 1, module.Host(make([]sampleCell, 1))),
		"buffer belongs to another engine":   k.Number(stream, 1, 1, otherCells),
		"stream belongs to another engine":   k.Number(otherStream, 1, 1, otherCells),
		`no kernel "missing"`:                (*module.Kernels)(k).Launch(stream, "missing", 1, 1, nil),
		"takes 8 bytes of parameters, not 4": (*module.Kernels)(k).Launch(stream, "number", 1, 1, make([]byte, 4)),
		"blocks of 32 threads, not 64":       (*module.Kernels)(k).Launch(stream, "unpack", 1, 64, make([]byte, 158)),
	} {
		assert.ErrorIs(t, err, module.ErrInvalid, text)
		assert.ErrorContains(t, err, text)
	}
	assert.Empty(t, b.StandIn.Launches())
}

func TestWithoutGPU(t *testing.T) {
	e := testkit.Open(t, engine.Config{Backend: engine.CPU})
	require.NoError(t, e.Warm(t.Context()))
	_, err := loadSample(e, 1)
	assert.ErrorIs(t, err, module.ErrNoGPU)
}

func TestWarmLoadsWhatIsImported(t *testing.T) {
	b := testkit.StandIn(t, here, engine.Config{})
	assert.Zero(t, b.StandIn.Usage().Modules)
	require.NoError(t, b.Engine.Warm(t.Context()))
	assert.EqualValues(t, 2, b.StandIn.Usage().Modules, "the two instances of sample.cu, and none of the library's")
}

func TestWarmLaunchAllocatesNothing(t *testing.T) {
	b := testkit.StandIn(t, here, engine.Config{})
	_, stream := open(t, b.Engine, 1)
	cells := upload(t, b.Engine, make([]sampleCell, 1))
	// The race detector makes sync.Pool drop items, so take the best of many launches.
	least := 1.0
	for range 50 {
		least = min(least, testing.AllocsPerRun(1, func() {
			k, err := loadSample(b.Engine, 1)
			if err == nil {
				err = k.Number(stream, 1, 1, cells)
			}
			if err != nil {
				t.Fatal(err)
			}
		}))
	}
	assert.Zero(t, least)
}
