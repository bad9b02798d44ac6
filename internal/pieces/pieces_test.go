package pieces

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
)

var errPart = errors.New("the part failed")

// sortOf describes a sort of keys and their positions, whose parts the reference
// sorts. The one that starts as number failing, from 1, erases its rows instead.
func sortOf[K keybits.Number](keys []K, positions []int, order keybits.Order, pieces int, failing int32) Sort {
	var started atomic.Int32
	return Sort{
		Arrays: []Array{{unsafe.Pointer(&keys[0]), order.Bytes}, {unsafe.Pointer(&positions[0]), int(unsafe.Sizeof(0))}},
		N:      len(keys), Order: ByRank(order), Pieces: pieces,
		Part: func(_ context.Context, moves []engine.Move) error {
			keys, positions := arrive[K](moves[0]), arrive[int](moves[1])
			if started.Add(1) == failing {
				clear(keys)
				clear(positions)
				return errPart
			}
			index := sortcase.Argsort(keys, order)
			copy(keys, sortcase.Gather(keys, index))
			copy(positions, sortcase.Gather(positions, index))
			return nil
		},
	}
}

func arrive[T any](m engine.Move) []T {
	bytes := copy(m.To, slices.Concat(m.From...))
	return unsafe.Slice((*T)(unsafe.Pointer(&m.To[0])), bytes/int(unsafe.Sizeof(*new(T))))
}

func TestEveryOrder(t *testing.T) {
	t.Run("u8", testOrders[uint8])
	t.Run("i16", testOrders[int16])
	t.Run("u32", testOrders[uint32])
	t.Run("i64", testOrders[int64])
	t.Run("f32", testOrders[float32])
	t.Run("f64", testOrders[float64])
}

func testOrders[K keybits.Number](t *testing.T) {
	for _, shape := range sortcase.Shapes {
		for i, size := range [][2]int{{1, 1}, {5, 5}, {301, 2}, {300, 7}, {302, 3}, {499, 40}} {
			order := keybits.Of[K]()
			order.Descending = i%2 == 1
			if order.ByBits = i/2%2 == 1; order.ByBits && order.Kind != keybits.Float {
				order.Lo, order.Hi = 2, order.Hi-i%2*3
			}
			input := sortcase.Keys[K](shape, size[0], uint64(i))
			keys, positions := slices.Clone(input), sortcase.Iota[int](len(input))
			require.NoError(t, sortOf(keys, positions, order, size[1], 0).Run(t.Context()))
			require.NoError(t, sortcase.Diff(sortcase.Argsort(input, order), positions), "%s %+v", shape, order)
			require.NoError(t, sortcase.Diff(sortcase.Gather(input, positions), keys))
		}
	}
}

func TestAStableSortCanFinishAfterAnyFailure(t *testing.T) {
	const pieces = 5
	order := keybits.Of[uint8]()
	input := sortcase.Keys[uint8](sortcase.Zipf, 500, 1)
	for failing := range int32(2 * pieces) {
		keys, positions := slices.Clone(input), sortcase.Iota[int](len(input))
		require.ErrorIs(t, sortOf(keys, positions, order, pieces, 1+failing).Run(t.Context()), errPart)
		require.NoError(t, sortcase.Diff(sortcase.Gather(input, positions), keys))
		require.Equal(t, sortcase.Argsort(input, order), sortcase.Gather(positions, sortcase.Argsort(keys, order)))
	}
}

func TestAnInconsistentOrderLosesNothing(t *testing.T) {
	for _, less := range []func(i, j int) bool{
		func(int, int) bool { return true },
		func(int, int) bool { return false },
		func(i, j int) bool { return sortcase.Mix(uint64(i*1000+j))%2 == 0 },
	} {
		input := sortcase.Keys[uint16](sortcase.Uniform, 500, 1)
		keys, positions := slices.Clone(input), sortcase.Iota[int](len(input))
		s := sortOf(keys, positions, keybits.Of[uint16](), 13, 0)
		s.Order = func(unsafe.Pointer, int) func(i, j int) bool { return less }
		require.NoError(t, s.Run(t.Context()))
		require.NoError(t, sortcase.Diff(sortcase.Gather(input, positions), keys))
		require.Equal(t, sortcase.Iota[int](len(input)), slices.Sorted(slices.Values(positions)))
	}
}
