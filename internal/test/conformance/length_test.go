package conformance_test

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

func radixOn(stream *module.Stream) radix.Option {
	if stream == nil {
		return radix.Option{}
	}
	return radix.Async(stream)
}

func TestLengthBoundsTheCallsOfRadix(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		const k = 5
		ctx, room := t.Context(), sizeFor(b, 3_000_000, 20_000)
		input := sortcase.Keys[uint32](sortcase.Zipf, room, 1)
		for i, n := range []int{room - room/3, 3, room, 0, 700, 1} {
			s := &radixSession{t: t, backend: b, form: callForms[i%4]}
			length := []radix.Option{radix.Length(placeArray(s, []int{n}).buffer), radix.On(b.Engine)}
			onBuffers := func(call func(...radix.Option) error) {
				s.call(length[:1], func(...radix.Option) error { return call(length...) }, call)
			}
			order := append(sortcase.Argsort(input[:n], keybits.Of[uint32]()), sortcase.Iota[int](room)[n:]...)
			want := sortcase.Gather(input, order)

			keys, index := placeArray(s, input), placeResult[int32](s, room)
			onBuffers(func(o ...radix.Option) error { return radix.ArgsortBuffer(ctx, index.buffer, keys.buffer, o...) })
			require.NoError(t, index.diff(convert[int32](order)))

			gathered, positions := placeResult[uint32](s, room), placeArray(s, slices.Concat(order[:n], slices.Repeat([]int{-1}, room-n)))
			onBuffers(func(o ...radix.Option) error {
				return radix.GatherBuffer(ctx, gathered.buffer, keys.buffer, positions.buffer, o...)
			})
			require.NoError(t, gathered.diff(want[:n]))

			least, places := placeResult[uint32](s, k), placeResult[int](s, k)
			onBuffers(func(o ...radix.Option) error {
				return radix.BottomKBuffer(ctx, least.buffer, places.buffer, keys.buffer, k, o...)
			})
			require.NoError(t, errors.Join(least.diff(want[:min(k, n)]), places.diff(order[:min(k, n)])))

			if picked := placeResult[uint32](s, 2); n > 0 {
				onBuffers(func(o ...radix.Option) error {
					return radix.SelectBuffer(ctx, picked.buffer, keys.buffer, []int{n - 1, n / 2}, o...)
				})
				require.NoError(t, picked.diff([]uint32{want[n-1], want[n/2]}))
			}

			values := placeArray(s, sortcase.Iota[int](room))
			onBuffers(func(o ...radix.Option) error { return radix.SortPairsBuffer(ctx, keys.buffer, values.buffer, o...) })
			require.NoError(t, errors.Join(sortcase.Diff(want, keys.read()), sortcase.Diff(order, values.read())))
			s.close()
		}
		requireRanOnBackend(t, b)
	})
}

func TestRadixRefusesBadLengths(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, s := t.Context(), &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		input := shuffled(1000)
		keys, top, index := placeArray(s, input), placeResult[uint32](s, 2), placeResult[int](s, 2)
		for _, bad := range []int{-1, 1001} {
			const message = "length .*(negative|outside)"
			length := radix.Length(placeArray(s, []int{bad}).buffer)
			eachWay(t, b, message, func(stream *module.Stream) error { return radix.SortBuffer(ctx, keys.buffer, length, radixOn(stream)) })
			eachWay(t, b, message, func(stream *module.Stream) error {
				return radix.TopKBuffer(ctx, top.buffer, index.buffer, keys.buffer, 2, length, radixOn(stream))
			})
		}
		length := radix.Length(placeArray(s, []int{500}).buffer)
		eachWay(t, b, "500.* outside", func(stream *module.Stream) error {
			return radix.SelectBuffer(ctx, top.buffer, keys.buffer, []int{500, 500}, length, radixOn(stream))
		})
		require.NoError(t, errors.Join(sortcase.Diff(input, keys.read()), top.diff(nil), index.diff(nil)))
		assert.ErrorContains(t, radix.SortBuffer(ctx, keys.buffer, length, radix.Segments(module.Host([]int{0, 1}))), "Length does not apply with offsets")
		_, _, err := radix.TopK(ctx, input, 2, length)
		assert.ErrorContains(t, err, "only to the call's form for buffers")
	})
}

// A result on the host keeps the elements that a length on the device leaves out.
func TestALengthOnTheDeviceBoundsAResultOnTheHost(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		keys, two := module.Host([]int{1, 3, 5}), placeArray(s, []int{2}).buffer
		at, sums, top, index := []int{9, 9, 9}, []int{9, 9, 9}, []int{9, 9, 9}, []int{9, 9, 9}
		require.NoError(t, errors.Join(
			sorted.UpperBoundBuffer(t.Context(), module.Host(at), keys, keys, sorted.SecondLength(two)),
			sorted.SumBuffer(t.Context(), module.Host(sums), keys, module.Host([]int{0, 2, 3, 3}), sorted.Length(two)),
			radix.TopKBuffer(t.Context(), module.Host(top), module.Host(index), keys, 3, radix.Length(two))))
		assert.Equal(t, [][]int{{1, 2, 9}, {4, 5, 9}, {3, 1, 9}, {1, 0, 9}}, [][]int{at, sums, top, index})
	})
}

func TestCallsChainOnAStreamWithoutWaiting(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		const users, k = 3000, 4
		ctx, n, random := t.Context(), sizeFor(b, 2_000_000, 5000), rand.New(rand.NewPCG(1, 2))
		who, amounts, lists := make([]uint32, n), make([]int, n), map[uint32][]int{}
		for i := range who {
			who[i], amounts[i] = random.Uint32N(users/2)*2, random.IntN(1e9)
			lists[who[i]] = append(lists[who[i]], amounts[i])
		}
		var wantSorted, wantBest, wantTotals []int
		for _, user := range slices.Sorted(maps.Keys(lists)) {
			list := slices.Sorted(slices.Values(lists[user]))
			wantSorted, wantBest = append(wantSorted, list...), append(wantBest, list[len(list)-1])
			if user%3 == 0 {
				wantTotals = append(wantTotals, documentedSum(list))
			}
		}
		slices.SortFunc(wantTotals, func(a, b int) int { return cmp.Compare(b, a) })

		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		keys, values, members := placeArray(s, who).buffer, placeArray(s, amounts), make([]uint32, users/3)
		for i := range members {
			members[i] = uint32(3 * i)
		}
		e, wanted := b.Engine, placeArray(s, members).buffer
		distinct, common, totals, kept := allocOf[uint32](t, e, users), allocOf[uint32](t, e, users), allocOf[int](t, e, users), allocOf[int](t, e, users)
		offsets, groups, matches := allocOf[int32](t, e, users+1), allocOf[int](t, e, 1), allocOf[int](t, e, 1)
		best, top, index, bestOffsets := placeResult[int](s, users), placeResult[int](s, k), allocOf[int](t, e, users), allocOf[int32](t, e, users+1)
		stream := must(e.NewStream())
		async, radixAsync := sorted.Async(stream), radix.Async(stream)
		var before int
		if b.StandIn != nil {
			before = len(b.StandIn.Calls())
		}
		require.NoError(t, errors.Join(
			radix.SortPairsBuffer(ctx, keys, values.buffer, radixAsync),
			sorted.GroupsBuffer(ctx, distinct, offsets, groups, keys, async),
			radix.TopKSegmentsBuffer(ctx, best.buffer, index, bestOffsets, values.buffer, offsets, 1, radixAsync),
			radix.SortBuffer(ctx, values.buffer, radix.Segments(offsets), radixAsync),
			sorted.SumBuffer(ctx, totals, values.buffer, offsets, async),
			sorted.IntersectionBuffer(ctx, common, matches, distinct, wanted, sorted.Values(kept, totals), sorted.Length(groups), async),
			radix.TopKBuffer(ctx, top.buffer, viewOf(t, index, 0, k), kept, k, radix.Length(matches), radixAsync)))
		if b.StandIn != nil {
			for _, call := range b.StandIn.Calls()[before:] {
				require.NotRegexp(t, "Synchronize|DtoH", call)
			}
		}
		require.NoError(t, stream.Sync(ctx))
		require.NoError(t, errors.Join(sortcase.Diff(wantSorted, values.read()), best.diff(wantBest), top.diff(wantTotals[:k])))
	})
}
