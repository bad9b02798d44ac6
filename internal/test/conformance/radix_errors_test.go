package conformance_test

import (
	"context"
	"math"
	"slices"
	"strconv"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestRadixBadArguments(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, on := t.Context(), radix.On(b.Engine)
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		input := []uint32{6, 5, 4, 3, 2, 1}
		keys, values, floats := slices.Clone(input), slices.Clone(input), []float32{2, 1}
		names := []string{"f", "e", "d", "c", "b", "a"}
		onDevice, scratch := placeArray(s, input), placeArray(s, []byte{9, 8, 7})
		buffer := onDevice.buffer
		head, tail := viewOf(t, buffer, 0, 4), viewOf(t, buffer, 2, 6)

		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		closedStream, err := b.Engine.NewStream()
		require.NoError(t, err)
		require.NoError(t, closedStream.Close())
		closed := allocOf[uint32](t, b.Engine, len(input))
		closedView := viewOf(t, closed, 0, len(input))
		require.NoError(t, closed.Close())
		other := testkit.Open(t, engine.Config{Backend: engine.CPU})
		foreign := allocOf[uint32](t, other, len(input))
		closedEngine := testkit.Open(t, engine.Config{Backend: engine.CPU})
		require.NoError(t, closedEngine.Close())
		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		var (
			size      int
			nilBuffer *module.Buffer[uint32]
			noContext context.Context
		)

		refused := func(sentinel error, message string, err error) {
			t.Helper()
			assert.ErrorIs(t, err, sentinel, message)
			assert.Regexp(t, `^radix\.\w+: .*`+message, err)
			require.Equal(t, [][]uint32{input, input, input}, [][]uint32{keys, values, onDevice.read()}, message)
			require.Equal(t, []float32{2, 1}, floats, message)
			require.Equal(t, []string{"f", "e", "d", "c", "b", "a"}, names, message)
			require.Equal(t, []byte{9, 8, 7}, scratch.read(), message)
		}
		invalid := func(message string, err error) {
			t.Helper()
			refused(module.ErrInvalid, message, err)
		}

		invalid("keys has 6 .* values has 5", radix.SortPairs(ctx, keys, values[:5], on))
		invalid("keys has 0 .* values has 6", radix.SortPairs(ctx, keys[:0], names, on))
		invalid("keys has 6 .* values has 7", radix.SortPairs(ctx, keys, make([]struct{}, 7), on))
		invalid("value array 2 has 5", radix.SortPairs(ctx, keys, values, on, radix.Values(module.Host(names[:5]))))
		invalid("index has 5", radix.Argsort(ctx, values[:5], keys, on))
		invalid("keys has 4 .* values has 6", radix.SortPairsBuffer(ctx, head, module.Host(values)))

		keyBytes := unsafe.Slice((*byte)(unsafe.Pointer(&keys[0])), 24)
		invalid("keys and values overlap", radix.SortPairs(ctx, keys, keys, on))
		invalid("keys and values overlap", radix.SortPairs(ctx, keys[:3], keys[2:5], on))
		invalid("keys and values overlap", radix.SortPairs(ctx, keys[:3], keyBytes[11:14], on))
		invalid("keys and values overlap", radix.SortPairs(ctx, keys, keys, on, radix.Bits(0, 0)))
		invalid("keys and values overlap", radix.SortPairsBuffer(ctx, head, tail))
		invalid("keys and index overlap", radix.Argsort(ctx, keys[1:], keys[:5], on))
		invalid("keys and index overlap", radix.ArgsortBuffer(ctx, head, tail))
		invalid("values and value array 2 overlap", radix.SortPairs(ctx, keys, names, on, radix.Values(module.Host(names))))
		invalid("keys and scratch overlap", radix.SortBuffer(ctx, scratch.buffer, radix.Scratch(scratch.buffer)))

		invalid(`bit range \[5, 4\)`, radix.Sort(ctx, keys, on, radix.Bits(5, 4)))
		invalid(`bit range \[-1, 4\)`, radix.Sort(ctx, keys, on, radix.Bits(-1, 4)))
		invalid(`bit range \[0, 33\).* 32`, radix.SortBuffer(ctx, buffer, radix.Bits(0, 33)))
		invalid(`bit range \[33, 33\)`, radix.Argsort(ctx, values[:0], keys[:0], on, radix.Bits(33, 33)))
		invalid("bit range .* floats", radix.Sort(ctx, floats, on, radix.Bits(0, 32)))

		invalid("int8 cannot hold .* 129 keys", radix.Argsort(ctx, make([]int8, 129), make([]uint8, 129), on))
		invalid("uint8 cannot hold .* 257 keys", radix.Argsort(ctx, make([]uint8, 257), make([]uint8, 257), on))
		invalid("uint16 cannot hold", radix.Argsort(ctx, make([]uint16, 1<<16+1), make([]uint8, 1<<16+1), on))

		invalid("Groups does not apply: the function sorted.Groups", radix.Sort(ctx, keys, on, radix.Groups(new([]int))))
		invalid("Values does not apply", radix.Argsort(ctx, values, keys, on, radix.Values(module.Host(names))))
		invalid("Bits is given twice", radix.Sort(ctx, keys, on, radix.Bits(0, 8), radix.Bits(0, 4)))
		invalid("On is given twice", radix.Sort(ctx, keys, on, radix.On(other)))
		invalid("asynchronous .* keys", radix.Sort(ctx, keys, radix.Async(stream)))
		invalid("asynchronous .* values", radix.SortPairsBuffer(ctx, buffer, module.Host(names), radix.Async(stream)))
		invalid("asynchronous .* index", radix.ArgsortBuffer(ctx, module.Host(values), buffer, radix.Async(stream)))
		invalid("scratch needs keys in a buffer", radix.Sort(ctx, keys, radix.Scratch(scratch.buffer)))
		invalid("scratch needs keys in a buffer", radix.Sort(ctx, keys, on, radix.MeasureScratch(&size)))
		invalid("Scratch does not apply with MeasureScratch", radix.SortBuffer(ctx, buffer, radix.Scratch(scratch.buffer), radix.MeasureScratch(&size)))
		invalid("scratch is a host buffer", radix.SortBuffer(ctx, buffer, radix.Scratch(module.Host(make([]byte, 1<<20)))))

		invalid("On is nil", radix.Sort(ctx, keys, radix.On(nil)))
		invalid("Async is nil", radix.SortBuffer(ctx, buffer, radix.Async(nil)))
		invalid("Scratch is nil", radix.SortBuffer(ctx, buffer, radix.Scratch(nil)))
		invalid("MeasureScratch is nil", radix.SortBuffer(ctx, buffer, radix.MeasureScratch(nil)))
		invalid("keys is nil", radix.SortBuffer(ctx, nilBuffer, on))
		invalid("keys is nil", radix.SortBuffer(ctx, new(module.Buffer[uint32]), on))
		invalid("values is nil", radix.SortPairsBuffer(ctx, buffer, nilBuffer))
		invalid("index is nil", radix.ArgsortBuffer(ctx, nilBuffer, buffer))
		invalid("context is nil", radix.SortPairs(noContext, keys, names, on))

		invalid("values .* engine", radix.SortPairsBuffer(ctx, buffer, foreign))
		invalid("keys .* engine", radix.SortBuffer(ctx, buffer, radix.On(other)))
		invalid("keys .* engine", radix.SortBuffer(ctx, foreign, radix.Async(stream)))

		refused(module.ErrClosed, "keys is closed", radix.SortBuffer(ctx, closed))
		refused(module.ErrClosed, "keys is closed", radix.SortBuffer(ctx, closedView, radix.Bits(0, 0)))
		refused(module.ErrClosed, "values is closed", radix.SortPairsBuffer(ctx, buffer, closed))
		refused(module.ErrClosed, "stream is closed", radix.SortBuffer(ctx, buffer, radix.Async(closedStream)))
		refused(module.ErrClosed, "engine is closed", radix.Sort(ctx, keys, radix.On(closedEngine)))
		refused(context.Canceled, "canceled", radix.SortPairs(cancelled, keys, names, on))
		refused(context.Canceled, "canceled", radix.SortBuffer(cancelled, buffer))

		require.NoError(t, radix.SortPairsBuffer(ctx, buffer, module.Host(names), radix.MeasureScratch(&size)))
		require.Equal(t, input, onDevice.read(), "a query sorts nothing")
		require.NoError(t, radix.SortPairs(ctx, keys[:3], keys[3:], on), "neighbours do not overlap")
		require.Equal(t, []uint32{4, 5, 6, 1, 2, 3}, keys)
	})
}

func TestRadixScratchTooSmall(t *testing.T) {
	input := sortcase.Keys[uint32](sortcase.Uniform, severalTiles, 1)
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		keys, size := placeArray(s, input), -1
		require.NoError(t, radix.SortBuffer(t.Context(), keys.buffer, radix.MeasureScratch(&size)))
		if !b.Device {
			require.Zero(t, size)
			return
		}
		err := radix.SortBuffer(t.Context(), keys.buffer, radix.Scratch(allocOf[byte](t, b.Engine, size/2)))
		require.ErrorIs(t, err, module.ErrInvalid)
		require.ErrorContains(t, err, "scratch has "+strconv.Itoa(size/2)+" bytes")
		require.NoError(t, sortcase.Diff(input, keys.read()))
	})
}

func TestRadixOutOfMemory(t *testing.T) {
	input := sortcase.Keys[uint64](sortcase.Uniform, 1<<20, 1)
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		if !b.Device {
			t.Skip("the limit is on device memory")
		}
		b.Config.MemoryLimit = 12 << 20 // room for the keys, but not for their scratch
		e := testkit.Open(t, b.Config)
		keys := allocOf[uint64](t, e, len(input))
		require.NoError(t, keys.Upload(t.Context(), input))
		require.ErrorIs(t, radix.SortBuffer(t.Context(), keys), module.ErrOutOfMemory)

		after := make([]uint64, len(input))
		require.NoError(t, keys.Download(t.Context(), after))
		require.NoError(t, sortcase.Diff(input, after))
		require.NoError(t, keys.Close())
		small := []int{2, 1}
		require.NoError(t, radix.Sort(t.Context(), small, radix.On(e)))
		require.Equal(t, []int{1, 2}, small)
	})
}

// TestRadixHugeCounts borrows memory that is not there: the calls must not get
// as far as touching it.
func TestRadixHugeCounts(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		if !b.Device || math.MaxInt == math.MaxInt32 {
			t.Skip("needs a device and 64-bit lengths")
		}
		ctx, size := t.Context(), 0
		query := radix.MeasureScratch(&size)
		two31 := 1 << (strconv.IntSize/2 - 1)

		for _, n := range []int{two31, two31 + 1, 2 * two31, 2*two31 + 1} {
			keys := phantomOf[uint8](t, b, 1, n)
			signed := radix.ArgsortBuffer(ctx, phantomOf[int32](t, b, 2, n), keys, query)
			unsigned := radix.ArgsortBuffer(ctx, phantomOf[uint32](t, b, 2, n), keys, query)
			for greatest, err := range map[int]error{two31 - 1: signed, 2*two31 - 1: unsigned} {
				if n-1 <= greatest {
					assert.NoError(t, err)
				} else {
					assert.ErrorIs(t, err, module.ErrInvalid)
				}
			}
		}

		// Scratch stays within what the documentation promises.
		for _, n := range []int{1, 1 << 20, 1 << 28, 2*two31 + 256} {
			within := func(bytesPerKey int, err error) {
				t.Helper()
				require.NoError(t, err)
				assert.LessOrEqual(t, size, n*bytesPerKey/10*11+8<<20, "n=%d", n)
			}
			index := 4 + 4*(n/(2*two31))
			u32, u64 := phantomOf[uint32](t, b, 1, n), phantomOf[uint64](t, b, 2, n)
			within(1, radix.SortBuffer(ctx, phantomOf[uint8](t, b, 3, n), query))
			within(4, radix.SortBuffer(ctx, u32, query))
			within(8, radix.SortBuffer(ctx, u64, query))
			within(4+8, radix.SortPairsBuffer(ctx, u32, u64, query))
			within(8+4, radix.SortPairsBuffer(ctx, u64, u32, query))
			within(4+2*index+12, radix.SortPairsBuffer(ctx, u32, phantomOf[[3]uint32](t, b, 3, n), query))
			within(2*4+8, radix.ArgsortBuffer(ctx, u64, u32, query))
		}
	})
}

// phantomOf borrows the given terabyte of the device's address space.
func phantomOf[T any](t *testing.T, b testkit.Backend, terabyte uint64, n int) *module.Buffer[T] {
	buffer, err := module.Borrow[T](b.Engine, driver.DevicePtr(terabyte<<40), n)
	require.NoError(t, err)
	return buffer
}
