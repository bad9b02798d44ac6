package conformance_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestTopKBadArguments(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, on := t.Context(), radix.On(b.Engine)
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		input, unwritten := []uint32{6, 5, 4}, []uint32{9, 9}
		keys, offsets := placeArray(s, input).buffer, module.Host([]uint32{1, 3})
		results := []guardedArray[uint32]{placeArray(s, unwritten), placeArray(s, unwritten), placeArray(s, unwritten)}
		top, index, topOffsets := results[0].buffer, results[1].buffer, results[2].buffer
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		var nilBuffer *module.Buffer[uint32]

		invalid := func(message string, err error) {
			t.Helper()
			assert.ErrorIs(t, err, module.ErrInvalid, message)
			assert.Regexp(t, `^radix\.(Top|Bottom)K\w*: .*`+message, err)
			for _, result := range results {
				require.Equal(t, unwritten, result.read(), message)
			}
		}
		whole := func(k int, options ...radix.Option) error {
			top, index, err := radix.TopK(ctx, input, k, append(options, on)...)
			assert.True(t, top == nil && index == nil)
			return err
		}
		segments := func(offsets []int, k int) error {
			_, _, _, err := radix.BottomKSegments(ctx, input, offsets, k, on)
			return err
		}

		invalid("k is -1, which is negative", whole(-1))
		invalid("k is 4, and there are only 3 keys", whole(4))
		invalid("there are only 3 keys", whole(math.MaxInt))
		invalid("k is -1, which is negative", segments([]int{0, 3}, -1))
		invalid(`offsets\[1\] is 4, past the end`, segments([]int{0, 4}, 1))
		invalid("offsets decrease", segments([]int{0, 2, 1}, 0))
		invalid(`offsets\[0\] is -1`, segments([]int{-1, 2}, 1))

		invalid("Descending does not apply", whole(1, radix.Descending()))
		invalid("Segments does not apply: TopKSegments", whole(1, radix.Segments(offsets)))
		invalid("Values does not apply: Gather", whole(1, radix.Values(module.Host(input))))
		invalid("asynchronous .* keys", whole(1, radix.Async(stream)))
		invalid("scratch needs keys in a buffer", whole(1, radix.MeasureScratch(new(int))))
		invalid("bit range", whole(1, radix.Bits(0, 33)))

		invalid("k is 1, the result has 2 elements", radix.TopKBuffer(ctx, top, index, keys, 1))
		invalid("index has 1", radix.BottomKBuffer(ctx, top, viewOf(t, index, 0, 1), keys, 2))
		invalid("may fill 3", radix.TopKSegmentsBuffer(ctx, top, index, topOffsets, keys, offsets, 3))
		invalid("2 offsets, and the result has room for 1", radix.TopKSegmentsBuffer(ctx, top, index, viewOf(t, topOffsets, 0, 1), keys, offsets, 2))
		invalid("int8 cannot hold .* 129 keys", radix.TopKBuffer(ctx, top, module.Host(make([]int8, 2)), module.Host(make([]uint32, 129)), 2))
		invalid("keys and the result overlap", radix.TopKBuffer(ctx, viewOf(t, keys, 0, 2), index, keys, 2))
		invalid("the result and index overlap", radix.TopKBuffer(ctx, top, top, keys, 2))
		invalid("offsets and the result's offsets overlap", radix.TopKSegmentsBuffer(ctx, top, index, offsets, keys, offsets, 2))
		invalid("asynchronous .* index", radix.TopKBuffer(ctx, top, module.Host(make([]int, 2)), keys, 2, radix.Async(stream)))
		invalid("keys is nil", radix.TopKBuffer(ctx, top, index, nilBuffer, 2))
		invalid("the result is nil", radix.TopKBuffer(ctx, nilBuffer, index, keys, 2))
		invalid("index is nil", radix.TopKBuffer(ctx, top, nilBuffer, keys, 2))
		invalid("offsets is nil", radix.TopKSegmentsBuffer(ctx, top, index, topOffsets, keys, nilBuffer, 2))
		invalid("the result's offsets is nil", radix.TopKSegmentsBuffer(ctx, top, index, nilBuffer, keys, offsets, 2))
		if b.Device {
			invalid("scratch has 1 bytes", radix.TopKSegmentsBuffer(ctx, top, index, topOffsets, keys, offsets, 2, radix.Scratch(allocOf[byte](t, b.Engine, 1))))
		}
	})
}

// Offsets on the device are refused at the wait, whichever method was planned.
func TestTopKBadOffsetsOnTheDevice(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		const n = 40_000
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		keys, unwritten := placeArray(s, shuffled(n)), make([]uint32, n)
		top, index := placeArray(s, unwritten), placeArray(s, unwritten)
		many := append(sortcase.Iota[int32](3000), 5)
		for i, bad := range [][]int32{{0, n + 1}, {0, n, 5, n}, {-1, n}, {n + 1}, many} {
			offsets, topOffsets := placeArray(s, bad), placeArray(s, make([]int32, len(bad)))
			for j, k := range []int{0, 10, 3000} {
				var err error
				if (i+j)%2 == 0 {
					err = radix.TopKSegmentsBuffer(t.Context(), top.buffer, index.buffer, topOffsets.buffer, keys.buffer, offsets.buffer, k)
				} else if err = radix.TopKSegmentsBuffer(t.Context(), top.buffer, index.buffer, topOffsets.buffer, keys.buffer, offsets.buffer, k, radix.Async(stream)); b.Device {
					require.NoError(t, err)
					err = stream.Sync(t.Context())
				}
				require.ErrorIs(t, err, module.ErrInvalid)
				require.ErrorContains(t, err, "offsets")
			}
			require.NoError(t, sortcase.Diff(make([]int32, len(bad)), topOffsets.read()))
		}
		require.NoError(t, sortcase.Diff(unwritten, top.read()))
		require.NoError(t, sortcase.Diff(unwritten, index.read()))
		require.NoError(t, stream.Sync(t.Context()), "the error is reported once")
	})
}

func TestTopKCancellation(t *testing.T) {
	t.Parallel()
	keys := shuffled(20_000)
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for _, patience := range []int64{0, 1, 2, 3, 100} {
			ctx := &lateCancel{Context: t.Context()}
			ctx.patience.Store(patience)
			least, _, _, err := radix.BottomKSegments(ctx, keys, []int{0, len(keys)}, 3, radix.On(b.Engine))
			if patience < 2 || patience < 100 && err != nil {
				require.ErrorIs(t, err, context.Canceled)
			} else {
				require.Equal(t, []uint32{0, 1, 2}, least)
			}
		}
	})
}

func TestTopKSurvivesEveryDriverFailure(t *testing.T) {
	t.Parallel()
	input, order := sweptKeys(2048)
	testkit.Sweep(t, func(e *module.Engine) testkit.Outcome {
		keys := slices.Clone(input)
		_, index, offsets, err := radix.BottomKSegments(t.Context(), keys, []int{0, len(keys)}, 2, radix.On(e))
		right := slices.Equal(index, order[:2]) && slices.Equal(offsets, []int{0, 2})
		return testkit.Outcome{Err: err, Right: right, Whole: slices.Equal(keys, input)}
	})
}
