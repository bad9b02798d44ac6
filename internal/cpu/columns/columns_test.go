package columns

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func plainSort(ctx context.Context, keys []uint64) error {
	slices.Sort(keys)
	return ctx.Err()
}

// shrink has a few hundred rows take the paths of millions.
func shrink(t *testing.T) {
	oldGrain, oldRows, oldDeviations := grain, engineRows, deviations
	grain, engineRows, deviations = 64, 200, 0
	t.Cleanup(func() { grain, engineRows, deviations = oldGrain, oldRows, oldDeviations })
}

func readerOf[K any](values []K) func([]K, []int) {
	return func(dst []K, rows []int) {
		for i, row := range rows {
			dst[i] = values[row]
		}
	}
}

// draw returns n values, of which some number are distinct.
func draw[K any](r *rand.Rand, n int, value func() K) []K {
	distinct := make([]K, 1+r.IntN(1<<r.IntN(12)))
	for i := range distinct {
		distinct[i] = value()
	}
	values := make([]K, n)
	for i := range values {
		values[i] = distinct[r.IntN(len(distinct))]
	}
	return values
}

// randomColumn returns a column, and the ascending comparison of its rows.
func randomColumn(r *rand.Rand, n int) (Part, func(a, b uint64) int) {
	if r.IntN(2) == 0 {
		base, mask := r.Uint64(), r.Uint64()>>r.IntN(64)<<r.IntN(64)|r.Uint64N(4)
		ranks := draw(r, n, func() uint64 { return base + r.Uint64()>>(r.IntN(2)*r.IntN(64))&mask })
		return Part{Ranks: readerOf(ranks)}, func(a, b uint64) int { return cmp.Compare(ranks[a], ranks[b]) }
	}
	pieces := []string{"\x00", "\xff", "a", "b", "\x00\x00\x00\x00\x00\x00\x00", strings.Repeat("a", 300)}
	pieces = pieces[:1+r.IntN(len(pieces))]
	texts := draw(r, n, func() (s string) {
		for range r.IntN(12) {
			s += pieces[r.IntN(len(pieces))]
		}
		return s
	})
	return Part{Strings: readerOf(texts)}, func(a, b uint64) int { return cmp.Compare(texts[a], texts[b]) }
}

func TestArgsortIsTheStableSort(t *testing.T) {
	for seed := range uint64(800) {
		if seed == 200 {
			shrink(t)
		}
		r := rand.New(rand.NewPCG(seed, 0))
		n := r.IntN(1 << r.IntN(13))
		want := make([]uint64, n)
		for i := range want {
			want[i] = uint64(i)
		}
		columns := make([]Part, r.IntN(5))
		for i := range slices.Backward(columns) {
			c, compare := randomColumn(r, n)
			c.Descending = r.IntN(2) == 0
			columns[i] = c
			slices.SortStableFunc(want, func(a, b uint64) int {
				if c.Descending {
					return compare(b, a)
				}
				return compare(a, b)
			})
		}
		for _, k := range []int{n, r.IntN(n + 1), r.IntN(n/8 + 1)} {
			index := make([]uint64, k)
			require.NoError(t, Argsort(t.Context(), index, nil, n, columns, plainSort))
			require.Equal(t, want[:k], index, "seed %d, %d of %d rows", seed, k, n)
		}
	}
}

// counted adds the number of rows that read is asked for to total.
func counted[K any](total *atomic.Int64, read func([]K, []int)) func([]K, []int) {
	return func(dst []K, rows []int) {
		total.Add(int64(len(rows)))
		read(dst, rows)
	}
}

func TestLaterColumnsAreReadOnlyWhereRowsTie(t *testing.T) {
	const n = 1000
	wide := make([]uint64, n)
	for i := range wide {
		wide[i] = uint64(i) * 0x9E3779B97F4A7C15
	}
	wide[7] = wide[900]
	var reads atomic.Int64
	columns := []Part{{Ranks: readerOf(wide)}, {Ranks: counted(&reads, readerOf(wide))}}
	require.NoError(t, Argsort(t.Context(), make([]uint64, n), nil, n, columns, plainSort))
	assert.EqualValues(t, 2, reads.Load())
}

func TestNarrowColumnsShareOneRound(t *testing.T) {
	const n = 1000
	var reads atomic.Int64
	columns := make([]Part, 6)
	for c := range columns {
		ranks := make([]uint64, n)
		for i := range ranks {
			ranks[i] = 1<<63 + uint64(i%(c+2)-1)<<(8*c)
		}
		columns[c].Ranks = counted(&reads, readerOf(ranks))
	}
	require.NoError(t, Argsort(t.Context(), make([]uint64, n), nil, n, columns, plainSort))
	assert.EqualValues(t, n*len(columns), reads.Load())
}

func TestLongPrefixesTakeFewRounds(t *testing.T) {
	const n = 4000
	stem := strings.Repeat("a", 8*n) + "b"
	for name, text := range map[string]func(i int) string{
		"each a prefix of the next":  func(i int) string { return stem[:8*i] },
		"each parts from the others": func(i int) string { return stem[8*i:] },
		"a few part from the many":   func(i int) string { return stem[8*i*min(1, i%4)*min(1, i%3):] },
	} {
		texts := make([]string, n)
		for i := range texts {
			texts[i] = text(i)
		}
		var reads atomic.Int64
		index := make([]uint64, n)
		require.NoError(t, Argsort(t.Context(), index, nil, n, []Part{{Strings: counted(&reads, readerOf(texts))}}, plainSort))
		assert.True(t, slices.IsSortedFunc(index, func(a, b uint64) int { return cmp.Compare(texts[a], texts[b]) }), name)
		assert.Less(t, reads.Load(), int64(40*n), name)
	}
}

func TestFailureOfALaterRoundIsReported(t *testing.T) {
	shrink(t)
	const n = 2000
	texts, ranks := make([]string, n), make([]uint64, n)
	for i := range n {
		texts[i], ranks[i] = "abcd"[i%4:], uint64(n-i)
	}
	columns := []Part{{Strings: readerOf(texts)}, {Ranks: readerOf(ranks)}}
	err := Argsort(t.Context(), make([]uint64, n), nil, n, columns, func(ctx context.Context, keys []uint64) error {
		if len(keys) == n/4 {
			return assert.AnError
		}
		return plainSort(ctx, keys)
	})
	assert.ErrorIs(t, err, assert.AnError)
}
