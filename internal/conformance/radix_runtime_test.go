package conformance_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/sortcase"
	"github.com/ptxsort/ptxsort/internal/standin"
	"github.com/ptxsort/ptxsort/internal/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// concurrently runs count subtests at once, however few cores there are.
func concurrently(t *testing.T, count int, test func(t *testing.T, i int)) {
	var wg sync.WaitGroup
	for i := range count {
		wg.Go(func() { t.Run(strconv.Itoa(i), func(t *testing.T) { test(t, i) }) })
	}
	wg.Wait()
}

// sizeFor gives a real GPU enough work to overlap, and the others little.
func sizeFor(b testkit.Backend, onRealGPU, elsewhere int) int {
	if b.RealGPU {
		return onRealGPU
	}
	return elsewhere
}

// shuffled returns a permutation of 0 to n-1.
func shuffled(n int) []uint32 {
	keys := sortcase.Iota[uint32](n)
	rand.New(rand.NewPCG(1, 2)).Shuffle(n, func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys
}

func TestRadixGoroutines(t *testing.T) {
	types := slices.Concat(integerTrials, floatTrials)
	var trials []radixTrial
	for i := range 32 {
		trials = append(trials, types[i%len(types)](nthCall(i), sortcase.Shapes[i%len(sortcase.Shapes)], 1+i*i*i%severalTiles))
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		concurrently(t, len(trials)/2, func(t *testing.T, i int) {
			for range sizeFor(b, 4, 1) {
				trials[i].run(t, b)
				trials[len(trials)-1-i].run(t, b)
			}
		})
	})
}

// TestRadixCrowdedDevice has four streams, and in the large run four processes,
// compete for the device, each sorting again and again in the same scratch.
func TestRadixCrowdedDevice(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		n, rounds := sizeFor(b, 1<<20, severalTiles), sizeFor(b, 10, 2)
		if b.Large && !b.Config.ForcePTX {
			n, rounds = 1<<22, 200
			defer startChildren(t, 3)()
		}
		input, want := shuffled(n), sortcase.Iota[uint32](n)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		concurrently(t, 4, func(t *testing.T, _ int) {
			source, keys := allocOf[uint32](t, b.Engine, n), allocOf[uint32](t, b.Engine, n)
			require.NoError(t, source.Upload(ctx, input))
			result, err := module.Pinned[uint32](b.Engine, n)
			require.NoError(t, err)
			stream, err := b.Engine.NewStream()
			require.NoError(t, err)
			var size int
			require.NoError(t, radix.SortBuffer(ctx, keys, radix.MeasureScratch(&size)))
			scratch := allocOf[byte](t, b.Engine, size)

			for round := range rounds {
				require.NoError(t, module.Copy(stream, keys, source))
				require.NoError(t, radix.SortBuffer(ctx, keys, radix.Async(stream), radix.Scratch(scratch)))
				require.NoError(t, module.Copy(stream, result, keys))
				require.NoError(t, stream.Sync(ctx))
				require.True(t, slices.Equal(want, result.Elements()), "round %d", round)
			}
		})
	})
}

// childVariable is set in the processes of startChildren.
const childVariable = "PTXSORT_TEST_CHILD"

// startChildren runs this very subtest in count more processes, unless this is
// one of them. The returned function requires that they pass.
func startChildren(t *testing.T, count int) (wait func()) {
	var wg sync.WaitGroup
	if os.Getenv(childVariable) != "" {
		return wg.Wait
	}
	for range count {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
		child.Env = append(os.Environ(), childVariable+"=1")
		wg.Go(func() {
			output, err := child.CombinedOutput()
			assert.NoError(t, err, "%s", output)
			assert.Contains(t, string(output), "--- PASS: "+t.Name())
		})
	}
	return wg.Wait
}

func TestRadixChildProcess(t *testing.T) {
	if runtime.GOOS == "linux" && os.Getenv(childVariable) != "" {
		require.NoError(t, radix.Sort(t.Context(), []int{2, 1}, radix.On(testkit.Open(t, engine.Config{Backend: engine.Automatic}))))
		maps, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		require.NotContains(t, string(maps), "libcuda", "neither importing nor a small sort loads the driver")
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		checkCall(t, b, radixCall{op: opSort, form: formSlices}, []int{2, 1}, []int{1, 0})
		startChildren(t, 1)()
		checkCall(t, b, radixCall{op: opSort, form: formSlices}, []int{2, 1}, []int{1, 0})
	})
}

// TestRadixAfterUpload would see an earlier round's keys if a sort could
// overtake the upload before it.
func TestRadixAfterUpload(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, n := t.Context(), sizeFor(b, 1<<20, 1000)
		keys, host := allocOf[uint32](t, b.Engine, n), make([]uint32, n)
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		rounds := sizeFor(b, 200, 10)
		ramp := sortcase.Iota[uint32](n + rounds)
		for round := range rounds {
			copy(host, ramp[round:])
			slices.Reverse(host)
			require.NoError(t, keys.Upload(ctx, host))
			require.NoError(t, radix.SortBuffer(ctx, keys, radix.Async(stream)))
			require.NoError(t, stream.Sync(ctx))
			require.NoError(t, keys.Download(ctx, host))
			require.True(t, slices.Equal(ramp[round:round+n], host), "round %d", round)
		}
	})
}

// TestRadixQueuedSorts leaves sorts in flight on two streams, which draw on one
// pool. On each stream, the second sort must see the result of the first.
func TestRadixQueuedSorts(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, n := t.Context(), sizeFor(b, 1<<21, 1<<14)
		input := shuffled(n)
		var streams [2]*module.Stream
		var buffers [2]*module.Buffer[uint32]
		for i := range streams {
			var err error
			streams[i], err = b.Engine.NewStream()
			require.NoError(t, err)
			buffers[i] = allocOf[uint32](t, b.Engine, n)
			require.NoError(t, buffers[i].Upload(ctx, input))
		}
		for _, bits := range []radix.Option{radix.Bits(0, 7), radix.Bits(7, 32)} {
			for i, stream := range streams {
				require.NoError(t, radix.SortBuffer(ctx, buffers[i], bits, radix.Async(stream)))
			}
		}
		for i, stream := range streams {
			require.NoError(t, stream.Sync(ctx))
			require.NoError(t, buffers[i].Download(ctx, input))
			require.NoError(t, sortcase.Diff(sortcase.Iota[uint32](n), input))
		}
	})
}

// TestRadixMovingGoroutines sorts from fresh goroutines, which change threads,
// under constant garbage collection, and frees from another goroutine.
func TestRadixMovingGoroutines(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		buffers := make([]*module.Buffer[int], 64)
		concurrently(t, len(buffers), func(t *testing.T, i int) {
			keys := []int{3, 1, 2}
			buffers[i] = allocOf[int](t, b.Engine, len(keys))
			runtime.Gosched()
			require.NoError(t, buffers[i].Upload(t.Context(), keys))
			runtime.Gosched()
			require.NoError(t, radix.SortBuffer(t.Context(), buffers[i]))
			runtime.Gosched()
			require.NoError(t, buffers[i].Download(t.Context(), keys))
			require.Equal(t, []int{1, 2, 3}, keys)
		})
		for _, buffer := range buffers {
			require.NoError(t, buffer.Close())
		}
	})
}

// TestRadixInputGoneEarly drops or closes the keys of a queued argsort, and then
// overwrites whatever memory it can get.
func TestRadixInputGoneEarly(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, n := t.Context(), sizeFor(b, 1<<20, 5000)
		input := shuffled(n)
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		for _, closes := range []bool{false, true} {
			keys, index := allocOf[uint32](t, b.Engine, n), allocOf[int](t, b.Engine, n)
			require.NoError(t, keys.Upload(ctx, input))
			require.NoError(t, radix.ArgsortBuffer(ctx, index, keys, radix.Async(stream)))
			if closes {
				require.NoError(t, keys.Close())
				require.NoError(t, keys.Close())
			}
			runtime.GC()
			require.NoError(t, allocOf[uint32](t, b.Engine, n).Upload(ctx, make([]uint32, n)))

			got := make([]int, n)
			require.NoError(t, stream.Sync(ctx))
			require.NoError(t, index.Download(ctx, got))
			require.NoError(t, sortcase.Diff(sortcase.Iota[uint32](n), sortcase.Gather(input, got)))
		}
	})
}

// lateCancel is a context that reports cancellation once it has been asked a
// number of times.
type lateCancel struct {
	context.Context
	patience atomic.Int64
}

func (c *lateCancel) Err() error {
	if c.patience.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestRadixCancellation(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		n := 1 << 17
		if b.StandIn != nil {
			n = 1000
		}
		input := shuffled(n)
		for _, patience := range []int64{0, 1, 2, 3, 10} {
			keys, origins, names := slices.Clone(input), sortcase.Iota[int](n), make([]string, n)
			for i := range names {
				names[i] = strconv.Itoa(i)
			}
			ctx := &lateCancel{Context: t.Context()}
			ctx.patience.Store(patience)
			err := radix.SortPairs(ctx, keys, origins, radix.Values(module.Host(names)), radix.On(b.Engine))
			if err != nil || patience < 2 {
				require.ErrorIs(t, err, context.Canceled)
			} else {
				require.True(t, slices.IsSorted(keys))
			}
			seen := make([]bool, n)
			for i, from := range origins {
				if seen[from] || keys[i] != input[from] || names[i] != strconv.Itoa(from) {
					require.Fail(t, fmt.Sprintf("row %d is broken after %d checks", i, patience))
				}
				seen[from] = true
			}
		}
	})
}

func TestRadixRouting(t *testing.T) { t.Run("standin", testRouting) }

func testRouting(t *testing.T) {
	e := testkit.Open(t, engine.Config{Backend: engine.Automatic, DriverPath: standin.New(t, standin.Config{}).Path()})
	b := testkit.Backend{Engine: e}
	sort := func(form callForm, n int) module.Stats {
		checkCall(t, b, radixCall{op: opSort, form: form}, sortcase.Iota[uint32](n), sortcase.Iota[int](n))
		return e.Stats()
	}
	require.Equal(t, module.Stats{CPUCalls: 1, SmallCalls: 1}, sort(formSlices, 1000), "a small slice does not start CUDA")
	const medium = 1 << 15
	for range 1<<20/medium - 1 {
		require.Empty(t, sort(formSlices, medium).GPU, "nor do a few larger ones")
	}
	require.EqualValues(t, 1, sort(formSlices, medium).GPUCalls, "until they add up")
	require.EqualValues(t, 2, sort(formSlices, medium).GPUCalls, "from then on, each repays the trip")
	require.EqualValues(t, 2, sort(formSlices, 1000).GPUCalls, "but a small one does not")
	require.EqualValues(t, 3, sort(formBuffers, 3).GPUCalls, "a buffer that is there already")
}

func TestRadixWarmSortAllocatesNothing(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, sync.Pool drops items at random")
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		if !b.Device {
			t.Skip("the CPU back end starts goroutines")
		}
		ctx, n := t.Context(), sizeFor(b, 1<<20, 10_000)
		keys, values := allocOf[uint32](t, b.Engine, n), allocOf[uint64](t, b.Engine, n)
		require.NoError(t, keys.Upload(ctx, shuffled(n)))
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		sort := func() {
			if err := radix.SortPairsBuffer(ctx, keys, values, radix.Descending(), radix.Async(stream)); err != nil {
				t.Fatal(err)
			}
		}
		sort()
		before := b.Engine.Stats().DeviceAllocations
		assert.Zero(t, testing.AllocsPerRun(8, sort))
		assert.Equal(t, before, b.Engine.Stats().DeviceAllocations)
		require.NoError(t, stream.Sync(ctx))
	})
}
