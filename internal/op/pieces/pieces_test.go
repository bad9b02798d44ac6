package pieces_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/internal/op/pieces"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
)

var errPart = errors.New("the part failed")

// A reference is a device that sorts keys and their positions with the reference
// sort, in at most so many rows. The piece that starts as number failing, from 1,
// erases its rows instead.
type reference[K keybits.Number] struct {
	rows    int
	failing int32
	started atomic.Int32
}

func (*reference[K]) Capacity() (int, error) { return 100, nil }

func (r *reference[K]) Need(piece *call.Args) (int, error) {
	return piece.Keys.Len / (r.rows + 1) * 100, nil
}

func (r *reference[K]) Run(_ context.Context, piece *call.Args) error {
	keys, positions := arrive[K](&piece.Keys), arrive[int](&piece.Values[0])
	if r.started.Add(1) == r.failing {
		clear(keys)
		clear(positions)
		return errPart
	}
	index := sortcase.Argsort(keys, piece.Order)
	copy(keys, sortcase.Gather(keys, index))
	copy(positions, sortcase.Gather(positions, index))
	return nil
}

func arrive[T any](o *call.Operand) []T {
	elements := call.Elements[T](o.Array)[:0]
	for _, from := range o.From {
		elements = append(elements, call.Elements[T](from)...)
	}
	return elements
}

func sortInPieces[K keybits.Number](ctx context.Context, keys []K, positions []int, a call.Args, count int, failing int32) error {
	a.Keys, a.Values = op.Slice(keys), []call.Operand{op.Slice(positions)}
	return pieces.Sort(ctx, &reference[K]{rows: (len(keys) + count - 1) / count, failing: failing}, &a)
}

// answers is a comparison that only answers.
type answers struct {
	call.Comparison
	less func(i, j int) bool
}

func (a answers) Less(x, y unsafe.Pointer) bool {
	return a.less(int(*(*uint16)(x)), int(*(*uint16)(y)))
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
			require.NoError(t, sortInPieces(t.Context(), keys, positions, call.Args{Order: order}, size[1], 0))
			require.NoError(t, sortcase.Diff(sortcase.Argsort(input, order), positions), "%s %+v", shape, order)
			require.NoError(t, sortcase.Diff(sortcase.Gather(input, positions), keys))
		}
	}
}

func TestAStableSortCanFinishAfterAnyFailure(t *testing.T) {
	const count = 5
	order := keybits.Of[uint8]()
	input := sortcase.Keys[uint8](sortcase.Zipf, 500, 1)
	for failing := range int32(2 * count) {
		keys, positions := slices.Clone(input), sortcase.Iota[int](len(input))
		require.ErrorIs(t, sortInPieces(t.Context(), keys, positions, call.Args{Order: order}, count, 1+failing), errPart)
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
		require.NoError(t, sortInPieces(t.Context(), keys, positions, call.Args{Order: keybits.Of[uint16](), Comparison: answers{less: less}}, 13, 0))
		require.NoError(t, sortcase.Diff(sortcase.Gather(input, positions), keys))
		require.Equal(t, sortcase.Iota[int](len(input)), slices.Sorted(slices.Values(positions)))
	}
}
