package conformance_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func checkSelect[K radix.Key](s *radixSession, input []K, ranks []int, options ...radix.Option) {
	inOrder := slices.Clone(input)
	require.NoError(s.t, radix.Sort(background, inOrder, append(options, radix.On(referenceEngine()))...))
	keys, picked := placeArray(s, input), placeResult[K](s, len(ranks))
	s.call(options, func(o ...radix.Option) error {
		got, err := radix.Select(background, keys.slice, ranks, o...)
		require.Len(s.t, got, len(ranks))
		copy(picked.slice, got)
		return err
	}, func(o ...radix.Option) error {
		return radix.SelectBuffer(background, picked.buffer, keys.buffer, ranks, o...)
	})
	require.NoError(s.t, picked.diff(sortcase.Gather(inOrder, ranks)), "%d ranks of %d %T, %s", len(ranks), len(input), K(0), s.form)
	require.NoError(s.t, sortcase.Diff(input, keys.read()))
}

func testSelect[K radix.Key](t *testing.T, b testkit.Backend, random *rand.Rand) {
	// Without a margin, the sample's guess is often wrong.
	reckless := b
	reckless.Config.Limits.Reckless, reckless.Config.Limits.SmallTopK = true, true
	reckless.Engine = testkit.Open(t, reckless.Config)
	for i, shape := range sortcase.Shapes {
		if b.StandIn != nil && random.IntN(2) == 0 {
			continue
		}
		s := &radixSession{t: t, backend: []testkit.Backend{b, b, reckless}[random.IntN(3)], form: callForms[random.IntN(4)]}
		n := 1 + random.IntN(sizeFor(b, 3_000_000, 100_000))>>[]int{0, 0, 0, 6, 15}[random.IntN(5)]
		ranks := []int{n / 2, 0, n - 1, n / 2}
		for range []int{0, 0, 3, 40, 252, 300}[random.IntN(6)] {
			ranks = append(ranks, random.IntN(n))
		}
		if random.IntN(3) == 0 {
			ranks = []int{random.IntN(n)}
		}
		checkSelect(s, sortcase.Keys[K](shape, n, uint64(i)), ranks, []radix.Option{{}, radix.Descending()}[random.IntN(2)])
		s.close()
	}
	s := &radixSession{t: t, backend: b, form: formSlices}
	checkSelect(s, sortcase.Keys[K](sortcase.RandomBits, 300, 1), sortcase.Iota[int](300))
	checkSelect(s, []K{}, nil)
	requireRanOnBackend(t, reckless)
}

func TestSelectMatchesTheSort(t *testing.T) {
	forKeyTypes(t, testSelect[int8], testSelect[uint16], testSelect[int32], testSelect[float32], testSelect[uint64], testSelect[float64])
}

func TestSelectBadArguments(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, on, keys := t.Context(), radix.On(b.Engine), []int{3, 1, 2}
		for message, err := range map[string]error{
			`ranks\[1\] is 3, which is outside \[0, 3\)`: errorOf(radix.Select(ctx, keys, []int{0, 3}, on)),
			`ranks\[0\] is -1`:                           errorOf(radix.Select(ctx, keys, []int{-1}, on)),
			`outside \[0, 0\)`:                           errorOf(radix.Select(ctx, keys[:0], []int{0}, on)),
			"Bits does not apply":                        errorOf(radix.Select(ctx, keys, []int{0}, radix.Bits(0, 1), on)),
			"ranks has 1 elements, and the result has 2": radix.SelectBuffer(ctx, module.Host([]int{0, 0}), module.Host(keys), []int{0}, on),
			"keys and the result overlap":                radix.SelectBuffer(ctx, module.Host(keys[:1]), module.Host(keys), []int{0}, on),
		} {
			assert.ErrorIs(t, err, module.ErrInvalid, message)
			assert.Regexp(t, `^radix\.Select\w*: .*`+message, err)
		}
	})
}
