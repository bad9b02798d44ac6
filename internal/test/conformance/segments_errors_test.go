package conformance_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestSegmentsRefuseBadOffsets(t *testing.T) {
	t.Parallel()
	const n = 300
	cases := []struct {
		cause   string // on the host
		n       int
		offsets func([]int, bool) valueArray
		values  []int
		more    radix.Option
	}{
		{"offsets[2] is 2, after 5", n, segmentsOption[uint32], []int{0, 5, 2, n}, radix.Option{}},
		{"offsets[2] is 0, after 300", n, segmentsOption[int], slices.Repeat([]int{0, n}, 3000), radix.Option{}},
		{"offsets[2] is 301, past the end of 300 keys", n, segmentsOption[uint16], []int{0, 9, n + 1}, radix.Option{}},
		{"past the end", n, segmentsOption[uint64], []int{0, math.MaxInt}, radix.Option{}},
		{"past the end", n, segmentsOption[int32], []int{n + 1}, radix.Option{}},
		{"offsets[0] is -1, which is negative", n, segmentsOption[int64], []int{-1, 4}, radix.Option{}},
		{"offsets[1] is -100, which is negative", n, segmentsOption[int8], []int{0, -100}, radix.Option{}},
		{"past the end of 0 keys", 0, segmentsOption[int], []int{0, 1}, radix.Option{}},
		{"decrease", n, segmentsOption[int], []int{2, 1}, radix.Bits(4, 4)},
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		s := &radixSession{t: t, backend: b, form: formBuffers}
		defer s.close()
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		s.open = append(s.open, stream)
		for _, bad := range cases {
			input := sortcase.Keys[uint32](sortcase.Uniform, bad.n, 1)
			for _, onHost := range []bool{true, false} {
				offsets, _ := bad.offsets(bad.values, onHost).place(s, nil)
				keys, slice, index := placeArray(s, input), slices.Clone(input), make([]int, bad.n)
				wide, checkWide := plainValues[[3]uint32]("12B").place(s, sortcase.Iota[int](bad.n))
				errs := []error{
					radix.Sort(background, slice, offsets, bad.more, radix.On(b.Engine)),
					radix.Argsort(background, index, slice, offsets, bad.more, radix.On(b.Engine)),
					radix.SortBuffer(background, keys.buffer, offsets, bad.more, wide),
				}
				err := radix.SortBuffer(background, keys.buffer, offsets, bad.more, radix.Async(stream))
				cause := bad.cause
				if b.Device && !onHost {
					require.NoError(t, err)
					err, cause = stream.Sync(background), "offsets on the device"
				}
				for _, err := range append(errs, err) {
					require.ErrorIs(t, err, module.ErrInvalid, bad.cause)
					require.ErrorContains(t, err, cause)
				}
				require.NoError(t, stream.Sync(background), "an error is reported once")
				require.Equal(t, input, keys.read())
				require.Equal(t, input, slice)
				require.Equal(t, make([]int, bad.n), index)
				checkWide()
			}
		}
		checkCall(t, b, radixCall{op: opPairs, form: formBuffers, values: []valueArray{segmentsOption[int]([]int{1, 3}, false)}}, []int{3, 2, 1}, []int{0, 2, 1})
	})
}

func TestSegmentsRefuseBadArguments(t *testing.T) {
	e, other := testkit.Open(t, engine.Config{Backend: engine.CPU}), testkit.Open(t, engine.Config{Backend: engine.CPU})
	foreign, err := module.Alloc[int](t.Context(), other, 2)
	require.NoError(t, err)
	keys, whole := []int{0, 2, 1}, radix.Segments(module.Host([]int{0, 3}))
	for cause, options := range map[string][]radix.Option{
		"option Segments is nil":            {radix.Segments[int](nil)},
		"offsets is nil or uninitialized":   {radix.Segments(new(module.Buffer[int]))},
		"option Segments is given twice":    {whole, whole},
		"keys and offsets overlap":          {radix.Segments(module.Host(keys[:2]))},
		"offsets belongs to another engine": {radix.Segments(foreign)},
	} {
		err := radix.Sort(background, keys, append(options, radix.On(e))...)
		require.ErrorIs(t, err, module.ErrInvalid, cause)
		require.ErrorContains(t, err, cause)
	}
	require.NoError(t, foreign.Close())
	require.ErrorIs(t, radix.Sort(background, keys, radix.Segments(foreign)), module.ErrClosed)
	assert.Equal(t, []int{0, 2, 1}, keys)
}

func TestSegmentsSurviveEveryDriverFailure(t *testing.T) {
	t.Parallel()
	testkit.Sweep(t, func(e *module.Engine) testkit.Outcome {
		keys := []uint32{3, 1, 2, 7, 5}
		err := radix.Sort(t.Context(), keys, radix.Segments(module.Host([]int{0, 3, 5})), radix.On(e))
		right := slices.Equal(keys, []uint32{1, 2, 3, 5, 7})
		return testkit.Outcome{Err: err, Right: right, Whole: right || slices.Equal(keys, []uint32{3, 1, 2, 7, 5})}
	})
}
