package conformance_test

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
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
			result, err := module.Pinned[uint32](ctx, b.Engine, n)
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
			require.True(t, hasEachPosition(origins), "rows were lost after %d checks", patience)
			for i, from := range origins {
				if keys[i] != input[from] || names[i] != strconv.Itoa(from) {
					require.Fail(t, fmt.Sprintf("row %d is broken after %d checks", i, patience))
				}
			}
		}
	})
}

func TestRadixWarmSortAllocatesNothing(t *testing.T) {
	skipUnderRace(t)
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
