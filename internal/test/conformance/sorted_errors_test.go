package conformance_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

func errorOf[T any](_ T, err error) error { return err }

func TestSortedBadArguments(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, on := t.Context(), sorted.On(b.Engine)
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		input := []uint32{1, 1, 2}
		keys, long := placeArray(s, input).buffer, module.Host(make([]uint32, 128))
		results, counts := []resultArray[uint32]{placeResult[uint32](s, 3), placeResult[uint32](s, 3)}, placeResult[int](s, 1)
		dst, other, count := results[0].buffer, results[1].buffer, counts.buffer
		length := func(n ...int) sorted.Option { return sorted.Length(module.Host(n)) }
		async, narrow := sorted.Async(must(b.Engine.NewStream())), module.Host(make([]int8, 3))

		invalid := func(message string, err error) {
			t.Helper()
			assert.ErrorIs(t, err, module.ErrInvalid, message)
			assert.Regexp(t, `^sorted\.\w+: .*`+message, err)
			require.NoError(t, errors.Join(results[0].diff(nil), results[1].diff(nil), counts.diff(nil)), message)
		}
		invalid("count has 2 elements, and needs 1", sorted.UniqueBuffer(ctx, dst, module.Host([]int{0, 0}), keys))
		invalid("count is nil", sorted.UntilBuffer(ctx, nil, keys))
		invalid("distinct is nil", sorted.UniqueBuffer(ctx, nil, count, keys))
		invalid("b is nil", sorted.UnionBuffer(ctx, dst, count, keys, nil))
		invalid("keys and distinct overlap", sorted.UniqueBuffer(ctx, keys, count, keys))
		invalid("right and left overlap", sorted.JoinBuffer(ctx, dst, dst, count, keys, keys))
		invalid("count and the length overlap", sorted.UniqueBuffer(ctx, dst, count, keys, sorted.Length(count)))
		invalid("offsets is empty", sorted.GroupsBuffer(ctx, dst, viewOf(t, other, 0, 0), count, keys))
		invalid("offsets has the type int8, which cannot hold the position 128", sorted.GroupsBuffer(ctx, dst, narrow, count, long))
		invalid("at has the type int8", sorted.LowerBoundBuffer(ctx, narrow, long, keys))
		invalid("right has the type int8", sorted.JoinBuffer(ctx, narrow, module.Host(make([]int8, 3)), count, keys, module.Host(make([]uint32, 129))))
		invalid("needles has 128 elements, and at has 3", sorted.UpperBoundBuffer(ctx, dst, keys, long))
		invalid("the offsets make 1 segments, and dst has 3", sorted.SumBuffer(ctx, dst, keys, module.Host([]int{0, 3})))
		invalid(`offsets\[1\] is 4, past the end`, errorOf(sorted.Sum(ctx, input, []int{0, 4}, on)))
		invalid(`offsets\[0\] is -1`, errorOf(sorted.Min(ctx, input, []int32{-1, 2}, on)))
		invalid("offsets decrease", errorOf(sorted.Max(ctx, input, []int{0, 2, 1}, on)))

		invalid("Values has 2 sources, and needs 1: a's", sorted.IntersectionBuffer(ctx, dst, count, keys, keys, sorted.Values(other, keys, keys)))
		invalid("b has 3 elements, and value array 1 of input 1 has 128", sorted.UnionBuffer(ctx, dst, count, keys, keys, sorted.Values(other, keys, long)))
		invalid("Values does not apply", sorted.UniqueBuffer(ctx, dst, count, keys, sorted.Values(other, keys)))
		invalid("Descending does not apply", errorOf(sorted.Sum(ctx, input, []int{0, 3}, sorted.Descending(), on)))
		invalid("SecondLength does not apply", sorted.UniqueBuffer(ctx, dst, count, keys, sorted.SecondLength(count)))
		invalid("Values does not apply: radix.Gather", sorted.JoinBuffer(ctx, dst, other, count, keys, keys, sorted.Values(other, keys)))
		invalid("MaxPairs does not apply, because the buffers' room", sorted.JoinBuffer(ctx, dst, other, count, keys, keys, sorted.MaxPairs(9)))
		invalid("asynchronous .* count", sorted.UniqueBuffer(ctx, dst, module.Host([]int{0}), keys, async))
		invalid("asynchronous .* the length", sorted.UniqueBuffer(ctx, dst, count, keys, length(1), async))
		invalid("only to the call's form for buffers", errorOf(sorted.Unique(ctx, input, length(1), on)))
		invalid("only to the call's form for buffers", errorOf(sorted.Until(ctx, input, length(1), on)))
		invalid(`the length is 4, which is outside \[0, 3\]`, sorted.UniqueBuffer(ctx, dst, count, keys, length(4)))
		invalid("the length is -1", sorted.UniqueBuffer(ctx, dst, count, keys, length(-1)))
		invalid("the length has 2 elements", sorted.UniqueBuffer(ctx, dst, count, keys, length(1, 1)))
		invalid("option Length is nil", sorted.UniqueBuffer(ctx, dst, count, keys, sorted.Length(nil)))
		_, _, err := sorted.Join(ctx, input, input, sorted.MaxPairs(-1), on)
		invalid("the limit is -1", err)
	})
}

// eachWay makes a call that must fail, and returns its error: once waiting for it, and
// once on a stream. A device reports the second at the next Sync, and only there.
func eachWay(t *testing.T, b testkit.Backend, message string, call func(*module.Stream) error) {
	t.Helper()
	stream := must(b.Engine.NewStream())
	defer stream.Close()
	waited, enqueued := call(nil), call(stream)
	if b.Device {
		require.NoError(t, enqueued, message)
		enqueued = stream.Sync(t.Context())
	}
	for _, err := range []error{waited, enqueued} {
		require.ErrorIs(t, err, module.ErrInvalid, message)
		require.Regexp(t, message, err)
	}
	require.NoError(t, stream.Sync(t.Context()))
}

func sortedOn(stream *module.Stream) sorted.Option {
	if stream == nil {
		return sorted.Option{}
	}
	return sorted.Async(stream)
}

func TestSortedSaysHowMuchRoomItNeeds(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		const n = 20_000
		ctx, s := t.Context(), &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		keys, count := placeArray(s, sortcase.Iota[uint32](n)).buffer, placeResult[int](s, 1)
		short, exact := placeResult[uint32](s, n-1), placeResult[uint32](s, n)
		for _, call := range []func(*module.Buffer[int], sorted.Option) error{
			func(count *module.Buffer[int], o sorted.Option) error {
				return sorted.JoinBuffer(ctx, exact.buffer, short.buffer, count, keys, keys, o)
			},
			func(count *module.Buffer[int], o sorted.Option) error {
				require.NoError(t, errors.Join(short.diff(nil), exact.diff(nil)), "a refused join writes no pair")
				return sorted.JoinBuffer(ctx, viewOf(t, exact.buffer, 0, 0), viewOf(t, short.buffer, 0, 0), count, keys, keys, o)
			},
			func(count *module.Buffer[int], o sorted.Option) error {
				return sorted.UniqueBuffer(ctx, short.buffer, count, keys, o)
			},
			func(count *module.Buffer[int], o sorted.Option) error {
				return sorted.GroupsBuffer(ctx, allocOf[uint32](t, b.Engine, n), exact.buffer, count, keys, o)
			},
			func(count *module.Buffer[int], o sorted.Option) error {
				return sorted.UnionBuffer(ctx, exact.buffer, count, keys, keys, sorted.Values(short.buffer, keys, keys), o)
			},
		} {
			const message = "too little room: .* 20000 elements"
			require.NoError(t, count.buffer.Upload(ctx, []int{0}))
			eachWay(t, b, message, func(stream *module.Stream) error { return call(count.buffer, sortedOn(stream)) })
			onHost := []int{0}
			require.Regexp(t, message, call(module.Host(onHost), sorted.Option{}))
			require.Equal(t, []int{n, n}, []int{count.read()[0], onHost[0]})
		}
		short.read()
		exact.read()
	})
}

func TestJoinRefusesAResultBeyondItsLimit(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		on, same := sorted.On(b.Engine), make([]uint8, 100_000)
		left, right, err := sorted.Join(t.Context(), same, same, on) // 160 GB, if it were allocated
		assert.ErrorIs(t, err, module.ErrInvalid)
		assert.ErrorContains(t, err, "are 10000000000 pairs, beyond the limit of 268435456, which option MaxPairs raises")
		assert.True(t, left == nil && right == nil)

		_, _, err = sorted.Join(t.Context(), same[:30], same[:20], sorted.MaxPairs(599), on)
		assert.ErrorContains(t, err, "are 600 pairs, beyond the limit of 599")
		left, _, err = sorted.Join(t.Context(), same[:30], same[:20], sorted.MaxPairs(600), on)
		assert.NoError(t, err)
		assert.Len(t, left, 600)
	})
}

func TestSortedRefusesBadOffsetsAndLengthsOnTheDevice(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		const n = 40_000
		ctx, s := t.Context(), &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		keys, count := placeArray(s, sortcase.Iota[uint32](n)).buffer, placeResult[int](s, 1).buffer
		random, scattered := rand.New(rand.NewPCG(1, 2)), make([]int32, 20_000)
		for i := range scattered {
			scattered[i] = random.Int32N(n)
		}
		oneDip := sortcase.Iota[int32](30_000)
		oneDip[17_000] -= 2
		for _, bad := range [][]int32{{0, n + 1}, {0, n, 5, n}, {-1, n}, {n + 1}, slices.Repeat([]int32{0, n}, 5000), scattered, oneDip} {
			offsets, dst := placeArray(s, bad).buffer, placeResult[uint32](s, len(bad)-1)
			eachWay(t, b, "offsets", func(stream *module.Stream) error {
				return sorted.SumBuffer(ctx, dst.buffer, keys, offsets, sortedOn(stream))
			})
			dst.read()
		}

		dst, other, offsets := placeResult[uint32](s, n), placeResult[uint32](s, n), placeArray(s, make([]int32, n+1)).buffer
		for _, bad := range []int{-1, n + 1} {
			length := placeArray(s, []int{bad}).buffer
			first, second := sorted.Length(length), sorted.SecondLength(length)
			for _, call := range []func(sorted.Option) error{
				func(o sorted.Option) error { return sorted.UniqueBuffer(ctx, dst.buffer, count, keys, first, o) },
				func(o sorted.Option) error { return sorted.UntilBuffer(ctx, count, keys, first, o) },
				func(o sorted.Option) error { return sorted.MaxBuffer(ctx, dst.buffer, keys, offsets, first, o) },
				func(o sorted.Option) error { return sorted.LowerBoundBuffer(ctx, dst.buffer, keys, keys, second, o) },
				func(o sorted.Option) error {
					return sorted.IntersectionBuffer(ctx, dst.buffer, count, keys, keys, second, o)
				},
				func(o sorted.Option) error {
					return sorted.JoinBuffer(ctx, dst.buffer, other.buffer, count, keys, keys, first, o)
				},
			} {
				eachWay(t, b, "length .*(negative|outside)", func(stream *module.Stream) error { return call(sortedOn(stream)) })
			}
		}
		require.NoError(t, errors.Join(dst.diff(nil), other.diff(nil)))
	})
}

// everySortedCall makes each kind of call on slices, and returns the results end to end.
func everySortedCall(ctx context.Context, e *module.Engine, keys []uint32) ([]int, error) {
	on, half := sorted.On(e), keys[len(keys)/2:]
	_, offsets, errGroups := sorted.Groups(ctx, keys, on)
	until, errUntil := sorted.Until(ctx, keys, on)
	sums, errSum := sorted.Sum(ctx, keys, []int{0, 3, len(keys)}, on)
	bounds, errBounds := sorted.UpperBound(ctx, keys, half, on)
	rest, errSets := sorted.Difference(ctx, keys, half, on)
	left, right, errJoin := sorted.Join(ctx, keys, half, on)
	picked, errSelect := radix.Select(ctx, keys, []int{len(keys) / 2}, radix.On(e))
	all := slices.Concat(offsets, []int{until}, bounds, left, right)
	for _, key := range slices.Concat(sums, rest, picked) {
		all = append(all, int(key))
	}
	return all, errors.Join(errGroups, errUntil, errSum, errBounds, errSets, errJoin, errSelect)
}

// thirds returns 0, 0, 0, 1, 1, 1, ...
func thirds(n int) []uint32 {
	keys := make([]uint32, n)
	for i := range keys {
		keys[i] = uint32(i / 3)
	}
	return keys
}

func TestSortedTakesHostDataThatTheDeviceCannotHoldToTheCPU(t *testing.T) {
	t.Parallel()
	keys := thirds(300_000)
	want := must(everySortedCall(t.Context(), referenceEngine(), keys))
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		e := withLimit(t, b, 1<<20).Engine
		require.NoError(t, sortcase.Diff(want, must(everySortedCall(t.Context(), e, keys))))
		assert.EqualValues(t, 7, e.Stats().CPUCalls)

		_, err := sorted.Until(t.Context(), keys[:100], sorted.On(e))
		require.NoError(t, err)
		assert.EqualValues(t, 1, e.Stats().GPUCalls)
		assert.ErrorIs(t, sorted.UntilBuffer(t.Context(), allocOf[int](t, e, 1), module.Host(keys)), module.ErrOutOfMemory)
	})
}

func TestSortedUploadsOnlyWhatTheGPUDoesFaster(t *testing.T) {
	t.Parallel()
	config := testkit.StandIn(t, standin.Config{}, engine.Config{Backend: engine.Automatic}).Config
	config.IgnoreThresholds = false
	var onGPU []string
	config.Observer = func(_ context.Context, c engine.Call) {
		if c.Backend == "gpu" {
			onGPU = append(onGPU, c.Operation)
		}
	}
	e := testkit.Open(t, config)
	require.NoError(t, (*engine.Engine)(e).Start())
	must(everySortedCall(t.Context(), e, thirds(9000)))
	assert.Empty(t, onGPU)
	must(everySortedCall(t.Context(), e, thirds(340_000)))
	assert.Equal(t, []string{"sorted.UpperBound", "sorted.Difference", "sorted.Join", "radix.Select"}, onGPU)
}

func TestSortedCancellation(t *testing.T) {
	t.Parallel()
	keys := thirds(6000)
	want := must(everySortedCall(t.Context(), referenceEngine(), keys))
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for patience := int64(0); ; patience += 1 + patience/8 {
			ctx := &lateCancel{Context: t.Context()}
			ctx.patience.Store(patience)
			got, err := everySortedCall(ctx, b.Engine, keys)
			if err == nil {
				require.Positive(t, patience)
				require.NoError(t, sortcase.Diff(want, got))
				return
			}
			require.ErrorIs(t, err, context.Canceled)
		}
	})
}

// Beyond its result, each of these needs at most 1% of its input.
func TestSortedScratchIsSmall(t *testing.T) {
	t.Parallel()
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		checkScratchIsSmall[uint8](t, b.Engine)
		checkScratchIsSmall[float32](t, b.Engine)
		checkScratchIsSmall[float64](t, b.Engine)
	})
}

func checkScratchIsSmall[K sorted.Number](t *testing.T, e *module.Engine) {
	const n = 1 << 20
	keys, dst, offsets, count := allocOf[K](t, e, n), allocOf[K](t, e, n), allocOf[int32](t, e, n/1000+1), allocOf[int](t, e, 1)
	var groups, sums, sets int
	require.NoError(t, errors.Join(
		sorted.GroupsBuffer(t.Context(), dst, offsets, count, keys, sorted.MeasureScratch(&groups)),
		sorted.SumBuffer(t.Context(), viewOf(t, dst, 0, n/1000), keys, offsets, sorted.MeasureScratch(&sums)),
		sorted.UnionBuffer(t.Context(), dst, count, viewOf(t, keys, 0, n/2), viewOf(t, keys, n/2, n), sorted.MeasureScratch(&sets))))
	assert.LessOrEqual(t, max(groups, sums, sets), n*len(rawBytes([]K{0}))/100, "%T", K(0))
}

func TestSortedSurvivesEveryDriverFailure(t *testing.T) {
	t.Parallel()
	input := thirds(600)
	for name, call := range map[string]func(keys []uint32, e *module.Engine) ([]int, error){
		"groups": func(keys []uint32, e *module.Engine) ([]int, error) {
			_, offsets, err := sorted.Groups(t.Context(), keys, sorted.On(e))
			return offsets, err
		},
		"sum": func(keys []uint32, e *module.Engine) ([]int, error) {
			sums, err := sorted.Sum(t.Context(), keys, []int{0, 7, len(keys)}, sorted.On(e))
			return widen(sums), err
		},
		"union with values": func(keys []uint32, e *module.Engine) ([]int, error) {
			values, from := make([]int, 2*len(keys)), module.Host(sortcase.Iota[int](len(keys)))
			union, err := sorted.Union(t.Context(), keys, keys, sorted.Values(module.Host(values), from, from), sorted.On(e))
			return append(values, widen(union)...), err
		},
		"join, which searches, and runs twice": func(keys []uint32, e *module.Engine) ([]int, error) {
			left, right, err := sorted.Join(t.Context(), keys, keys, sorted.On(e))
			return append(left, right...), err
		},
		"select": func(keys []uint32, e *module.Engine) ([]int, error) {
			picked, err := radix.Select(t.Context(), keys, []int{500, 3}, radix.On(e))
			return widen(picked), err
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := must(call(input, referenceEngine()))
			testkit.Sweep(t, func(e *module.Engine) testkit.Outcome {
				keys := slices.Clone(input)
				got, err := call(keys, e)
				return testkit.Outcome{Err: err, Right: slices.Equal(want, got), Whole: slices.Equal(keys, input)}
			})
		})
	}
}

func widen(keys []uint32) (wide []int) {
	for _, key := range keys {
		wide = append(wide, int(key))
	}
	return wide
}
