package cpuradix

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/gather"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
)

func keysOf[K keybits.Number](keys []K, order keybits.Order) Keys {
	return Keys{Data: unsafe.Pointer(unsafe.SliceData(keys)), N: len(keys), Order: order}
}

func columnOf[V any](values []V, pointers bool) call.Operand {
	return call.Operand{
		Operand: engine.Operand{Array: engine.ArrayOf(values), Size: int(unsafe.Sizeof(values[0]))},
		Element: gather.Element[V]{}, Pointers: pointers,
	}
}

func set[T any](t *testing.T, variable *T, value T) {
	before := *variable
	*variable = value
	t.Cleanup(func() { *variable = before })
}

// shrink lets a few thousand keys take the paths of many millions on many cores.
func shrink(t *testing.T) {
	set(t, &cacheBytes, 1024)
	set(t, &bucketBytes, 512)
	set(t, &maxPartitionBits, 4)
	set(t, &grain, 50)
	set(t, &quicksortBytes, 4096)
	set(t, &roomBytes, 256)
	set(t, &blockBytes, 128)
	before := runtime.GOMAXPROCS(7)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

// onEveryPath runs a test for each instruction set.
func onEveryPath(t *testing.T, test func(*testing.T)) {
	for _, path := range simd.Paths {
		t.Run(path.Name, func(t *testing.T) {
			set(t, &simd.Active, path)
			test(t)
		})
	}
}

func TestDeepPartitions(t *testing.T) {
	shrink(t)
	onEveryPath(t, func(t *testing.T) {
		testEveryType(t, 3001)
		set(t, &maxNarrow, 0)
		t.Run("8-byte positions", func(t *testing.T) { testShapes[float64](t, 3001) })
	})
}

func TestOneCoreSortsInPlace(t *testing.T) {
	set(t, &roomBytes, 1024)
	onEveryPath(t, func(t *testing.T) {
		testShapes[float32](t, 5003)
		testShapes[int64](t, 2003)
	})
}

func TestFinishes(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		for _, n := range []int{1, 2, insertionLimit, insertionLimit + 1, maxShort, 100, 700} {
			testEveryType(t, n)
		}
		testShapes[float32](t, maxJoined+1)
	})
}

func testEveryType(t *testing.T, n int) {
	testShapes[uint8](t, n)
	testShapes[int16](t, n)
	testShapes[uint32](t, n)
	testShapes[float32](t, n)
	testShapes[int64](t, n)
	testShapes[float64](t, n)
}

func testShapes[K keybits.Number](t *testing.T, n int) {
	for i, shape := range sortcase.Shapes {
		order := keybits.Of[K]()
		order.Descending = i%2 == 1
		if i%3 == 2 && order.Kind != keybits.Float {
			order.Lo, order.Hi = 2, order.Hi-1
		}
		input := sortcase.Keys[K](shape, n, 1)
		want, shape := sortcase.Argsort(input, order), fmt.Sprintf("%d %s keys of %T", n, shape, input)

		index := make([]int, n)
		require.NoError(t, Argsort(t.Context(), unsafe.Pointer(&index[0]), strconv.IntSize/8, keysOf(input, order)))
		require.NoError(t, sortcase.Diff(want, index), shape)

		keys, values := slices.Clone(input), sortcase.Iota[int](n)
		require.NoError(t, Sort(t.Context(), keysOf(keys, order), []call.Operand{columnOf(values, false)}))
		require.NoError(t, sortcase.Diff(want, values), shape)
		require.NoError(t, sortcase.Diff(sortcase.Gather(input, want), keys), shape)

		order.ByBits = true
		keys = slices.Clone(input)
		require.NoError(t, Sort(t.Context(), keysOf(keys, order), nil))
		sorted := sortcase.Sort(input, order)
		require.NoError(t, sortcase.Diff(sorted, keys), shape)
		if n < 1000 && order.Injective() {
			SortFew(unsafe.Pointer(&input[0]), n, order.Bytes, order.Kind, order.Descending)
			require.NoError(t, sortcase.Diff(sorted, input), shape)
		}
	}
}

func TestOneDescentIsFoundAnywhere(t *testing.T) {
	shrink(t)
	want := sortcase.Iota[uint16](400)
	for i := 1; i < len(want); i++ {
		keys := slices.Clone(want)
		keys[i-1], keys[i] = keys[i], keys[i-1]
		require.NoError(t, Sort(t.Context(), keysOf(keys, keybits.Of[uint16]()), nil))
		require.NoError(t, sortcase.Diff(want, keys))
	}
}

// countdown is a context that is cancelled after a number of checks.
type countdown struct {
	context.Context
	checks atomic.Int64
}

func (c *countdown) Err() error {
	if c.checks.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationKeepsRowsWhole(t *testing.T) {
	shrink(t)
	const n = 3000
	for _, shape := range []sortcase.Shape{sortcase.Normal, sortcase.Specials} {
		input := sortcase.Keys[float32](shape, n, 1)
		for checks := range int64(8) {
			for _, withNames := range []bool{false, true} {
				keys, origins, names := slices.Clone(input), sortcase.Iota[int](n), make([]string, n)
				for i := range names {
					names[i] = strconv.Itoa(i)
				}
				columns := []call.Operand{columnOf(origins, false)}
				if withNames {
					columns = append(columns, columnOf(names, true))
				}
				ctx := &countdown{Context: t.Context()}
				ctx.checks.Store(2 * checks)
				require.ErrorIs(t, Sort(ctx, keysOf(keys, keybits.Of[float32]()), columns), context.Canceled)

				require.NoError(t, sortcase.Diff(sortcase.Gather(input, origins), keys))
				require.NoError(t, sortcase.Diff(sortcase.Iota[int](n), slices.Sorted(slices.Values(origins))))
				for i := 0; withNames && i < n; i++ {
					require.Equal(t, strconv.Itoa(origins[i]), names[i])
				}
			}
		}
	}
}

func TestCancellationKeepsKeysWhole(t *testing.T) {
	shrink(t)
	onEveryPath(t, func(t *testing.T) {
		for _, shape := range []sortcase.Shape{sortcase.Normal, sortcase.Zipf, sortcase.Uniform} {
			if shape == sortcase.Uniform { // on one core, in place
				set(t, &grain, 1<<20)
				set(t, &quicksortBytes, 1<<20)
			}
			input := sortcase.Keys[int64](shape, 6000, 1)
			want := slices.Sorted(slices.Values(input))
			for checks := int64(0); ; checks += 1 + checks/4 {
				keys, ctx := slices.Clone(input), &countdown{Context: t.Context()}
				ctx.checks.Store(checks)
				if Sort(ctx, keysOf(keys, keybits.Of[int64]()), nil) == nil {
					require.NoError(t, sortcase.Diff(want, keys))
					break
				}
				slices.Sort(keys)
				require.NoError(t, sortcase.Diff(want, keys), "after %d checks", checks)
			}
		}
	})
}
