package conformance_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestColumnsRefuseBadArguments(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		bytes := func(n int) *module.Buffer[byte] { return allocOf[byte](t, b.Engine, n) }
		index, good := allocOf[int8](t, b.Engine, 9), radix.Numbers(uploaded(t, b.Engine, make([]byte, 9)))
		text := radix.Text(uploaded(t, b.Engine, make([]int32, 10)), bytes(0))
		for cause, c := range map[string]struct {
			column radix.Column
			option radix.Option
		}{
			"column 2 did not come from Numbers":                  {column: radix.Column{}},
			"column 2 is nil":                                     {column: radix.Numbers[int](nil)},
			"the offsets of column 2 is nil":                      {column: radix.Text[int](nil, bytes(1))},
			"the bitmap of column 2 is nil":                       {column: good.NullsLast(nil)},
			"column 2 has 8 rows, and index has 9":                {column: radix.Numbers(bytes(8))},
			"column 2 has 9 offsets, and the 9 elements":          {column: radix.Text(bytes(9), bytes(1))},
			"the bitmap of column 2 has 1 bytes, and 9 rows need": {column: good.NullsFirst(bytes(1))},
			"the width of column 2 is 0":                          {column: radix.Binary(bytes(0), 0)},
			"has 19 bytes, which is no multiple of its width, 2":  {column: radix.Binary(bytes(19), 2)},
			"index and column 2 overlap":                          {column: radix.Numbers(index)},
			"option Async does not apply to column 2":             {text, radix.Async(stream)},
			"an asynchronous call needs column 2 in a buffer":     {radix.Numbers(module.Host(make([]int, 9))), radix.Async(stream)},
			"option Values does not apply":                        {good, radix.Values(bytes(9))},
			"the argument of option Groups is nil":                {good, radix.Groups(nil)},
			"the count of the groups has 2 elements":              {good, radix.GroupsBuffer(bytes(10), allocOf[int](t, b.Engine, 2))},
			"the offsets of the groups need room for 2 elements":  {good, radix.GroupsBuffer(bytes(1), allocOf[int](t, b.Engine, 1))},
		} {
			err := radix.ArgsortColumns(t.Context(), index, []radix.Column{good, c.column}, c.option)
			assert.ErrorIs(t, err, module.ErrInvalid, cause)
			assert.ErrorContains(t, err, cause)
		}
		assert.ErrorContains(t, radix.ArgsortColumns(t.Context(), index, nil), "there are no columns")
		assert.ErrorContains(t, radix.ArgsortColumns[int](t.Context(), nil, []radix.Column{good}), "index is nil")
		assert.ErrorContains(t, radix.ArgsortColumns(t.Context(), index, []radix.Column{good}, radix.Async(stream), radix.Groups(new([]int))), "Groups does not apply")
		assert.ErrorContains(t, radix.ArgsortColumns(t.Context(), bytes(257), []radix.Column{radix.Numbers(bytes(257))}), "cannot hold the positions")
		assert.ErrorContains(t, radix.ArgsortColumns(t.Context(), bytes(256), []radix.Column{radix.Numbers(bytes(256))}, radix.GroupsBuffer(bytes(257), allocOf[int](t, b.Engine, 1))), "cannot hold the end")
	})
}

func TestBadOffsetsOfTextAreRefusedWhereverTheyAre(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		distinct, letters := radix.Numbers(module.Host([]int{3, 1, 2})), uploaded(t, b.Engine, []byte("abcdef"))
		for _, offsets := range [][]int32{{-1, 1, 2, 3}, {0, 4, 2, 6}, {0, 2, 4, 7}, {0, 1 << 30, 1 << 30, 1 << 30}} {
			for _, at := range []*module.Buffer[int32]{module.Host(offsets), uploaded(t, b.Engine, offsets)} {
				for _, columns := range [][]radix.Column{{radix.Text(at, letters)}, {distinct, radix.Text(at, letters)}} {
					index := []int{7, 7, 7}
					err := radix.ArgsortColumns(t.Context(), module.Host(index), columns)
					assert.ErrorIs(t, err, module.ErrInvalid)
					assert.ErrorContains(t, err, "offsets")
					assert.Equal(t, []int{7, 7, 7}, index)
				}
			}
		}
	})
}

func TestSyncReportsEachCause(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		if !b.Device {
			t.Skip("the CPU reports them at once")
		}
		stream, err := b.Engine.NewStream()
		require.NoError(t, err)
		async, ints := radix.Async(stream), func(s ...int32) *module.Buffer[int32] { return uploaded(t, b.Engine, s) }
		offsets := ints(7, 7, 7, 7)
		require.NoError(t, radix.SortBuffer(t.Context(), ints(2, 1), radix.Segments(ints(0, 3)), async))
		require.NoError(t, radix.GatherBuffer(t.Context(), ints(0), ints(0), ints(1), async))
		require.NoError(t, radix.ArgsortColumns(t.Context(), ints(0, 0, 0), []radix.Column{radix.Numbers(ints(3, 1, 2))}, radix.GroupsBuffer(viewOf(t, offsets, 0, 2), allocOf[int](t, b.Engine, 1)), async))
		err = stream.Sync(t.Context())
		for _, cause := range []string{"offsets on the device", "a position on the device", "need room for 4"} {
			assert.ErrorContains(t, err, cause)
		}
		assert.Equal(t, []int32{0, 1, 7, 7}, downloaded(t, offsets))
		assert.NoError(t, stream.Sync(t.Context()))
	})
}

func TestSortByRowsSurvivesEveryDriverFailure(t *testing.T) {
	t.Parallel()
	input := []string{"b", "a long string 2", "a long string 1", "b"}
	want := slices.SortedStableFunc(slices.Values(input), cmp.Compare)
	testkit.Sweep(t, func(e *module.Engine) testkit.Outcome {
		rows := slices.Clone(input)
		err := radix.SortBy(t.Context(), rows, radix.By(radix.Asc(func(s string) byte { return s[0] }), radix.Asc(strings.Clone)), radix.On(e))
		return testkit.Outcome{Err: err, Right: slices.Equal(want, rows), Whole: slices.Equal(want, rows) || slices.Equal(input, rows)}
	})
}
