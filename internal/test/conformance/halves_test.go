package conformance_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// A halfFormat is one layout of a float in 16 bits, and each package's option for it. The
// zero options read keys as their type says.
type halfFormat struct {
	name     string
	mantissa int // its bits
	radix    radix.Option
	merge    merge.Option
	sorted   sorted.Option
}

var halfFormats = []halfFormat{
	{"float16", 10, radix.Float16(), merge.Float16(), sorted.Float16()},
	{"bfloat16", 7, radix.BFloat16(), merge.BFloat16(), sorted.BFloat16()},
}

// widen returns the float32 of the same value. A NaN keeps its sign and payload.
func (f halfFormat) widen(half uint16) float32 {
	sign, mantissa := uint32(half>>15)<<31, uint32(half)&(1<<f.mantissa-1)
	exponent, greatest := int(half&0x7fff>>f.mantissa), 1<<(15-f.mantissa)-1
	if exponent == greatest {
		return math.Float32frombits(sign | 0x7f800000 | mantissa<<(23-f.mantissa))
	} else if exponent > 0 {
		mantissa |= 1 << f.mantissa
	}
	return math.Float32frombits(sign | math.Float32bits(float32(math.Ldexp(float64(mantissa), max(exponent, 1)-greatest/2-f.mantissa))))
}

// keys returns n of any bits. A quarter are zeros, infinities, NaNs or their neighbours.
func (f halfFormat) keys(n int) []uint16 {
	infinity := uint16(0x8000 - 1<<f.mantissa)
	specials := []uint16{0, 0, 1, infinity - 1, infinity, infinity + 1, 0x7fff}
	keys := sortcase.Keys[uint16](sortcase.RandomBits, n, uint64(n))
	for i := 0; i < n; i += 4 {
		keys[i] = specials[keys[i]%7] | keys[i]&0x8000
	}
	return keys
}

// halfAnswers makes every kind of call, and returns the positions or float32 bits that each gave.
func halfAnswers[K radix.Key](t *testing.T, e *module.Engine, keys []K, f halfFormat, descending bool, widen func(K) float32) map[string][]int {
	ctx, n, answers := t.Context(), len(keys), map[string][]int{}
	bits := func(keys []K) (out []int) {
		for _, key := range keys {
			out = append(out, int(math.Float32bits(widen(key))))
		}
		return out
	}
	keep := func(name string, answer []int, err error) {
		require.NoError(t, err, name)
		answers[name] = answer
	}
	forTopK, forRadix := []radix.Option{radix.On(e), f.radix}, []radix.Option{radix.On(e), f.radix}
	forMerge, forSorted := []merge.Option{merge.On(e), f.merge}, []sorted.Option{sorted.On(e), f.sorted}
	topK, topKSegments := radix.BottomK[K], radix.BottomKSegments[int, K]
	if descending {
		forRadix, forMerge, forSorted = append(forRadix, radix.Descending()), append(forMerge, merge.Descending()), append(forSorted, sorted.Descending())
		topK, topKSegments = radix.TopK[K], radix.TopKSegments[int, K]
	}

	for _, cut := range []cut{{name: "whole"}, cutOf("halves", 0, n/2, n/2), unevenCut(40, n)} {
		options := slices.Clone(forRadix)
		if cut.offsets != nil {
			cut.offsets = slices.DeleteFunc(cut.offsets, func(offset int) bool { return offset > n })
			options = append(options, radix.Segments(module.Host(cut.offsets)))
			top, index, _, err := topKSegments(ctx, keys, cut.offsets, 7, forTopK...)
			keep("top-k, "+cut.name, append(index, bits(top)...), err)
		}
		alone, paired, values := slices.Clone(keys), slices.Clone(keys), sortcase.Iota[int](n)
		err := radix.Sort(ctx, alone, options...)
		keep("sort, "+cut.name, bits(alone), err)
		err = radix.SortPairs(ctx, paired, values, options...)
		keep("pairs, "+cut.name, append(values, bits(paired)...), err)
	}
	for _, k := range []int{5, n / 5, n} {
		top, index, err := topK(ctx, keys, k, forTopK...)
		keep(fmt.Sprint("top ", k), append(index, bits(top)...), err)
	}
	picked, err := radix.Select(ctx, keys, []int{0, n / 9, n / 2, n - 1}, forRadix...)
	keep("select", bits(picked), err)

	var runs [][]K
	for run := range slices.Chunk(slices.Clone(keys), n/6+1) {
		require.NoError(t, radix.SortPairs(ctx, run, make([]int32, len(run)), forRadix...))
		runs = append(runs, run)
	}
	a, b, merged := runs[0], runs[1], make([]K, n)
	err = merge.Slices(ctx, merged[:len(a)+len(b)], a, b, forMerge...)
	keep("merge", bits(merged[:len(a)+len(b)]), err)
	err = merge.Runs(ctx, merged[:n/7], runs, append(forMerge, merge.Limit(n/7))...)
	keep("limited merge", bits(merged[:n/7]), err)
	err = merge.Runs(ctx, merged, runs, forMerge...)
	keep("merge of runs", bits(merged), err)

	distinct, offsets, err := sorted.Groups(ctx, merged, forSorted...)
	keep("groups", append(offsets, bits(distinct)...), err)
	at, err := sorted.LowerBound(ctx, merged, keys, forSorted...)
	keep("lower bounds", at, err)
	at, err = sorted.UpperBound(ctx, merged, keys, forSorted...)
	keep("upper bounds", at, err)
	union, err := sorted.Union(ctx, a, b, forSorted...)
	keep("union", bits(union), err)
	left, right, err := sorted.Join(ctx, a, distinct, forSorted...)
	keep("join", append(left, right...), err)
	until, err := sorted.Until(ctx, slices.Concat(a, b), forSorted...)
	keep("until", []int{until}, err)
	return answers
}

// TestHalvesAnswerAsFloat32 holds every call to its answer for the same values as float32.
func TestHalvesAnswerAsFloat32(t *testing.T) {
	t.Parallel()
	cpu := testkit.Open(t, engine.Config{Backend: engine.CPU})
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for i, size := range []struct {
			n      int
			limits engine.Limits
		}{
			{n: 30},
			{5001, engine.Limits{Job: 12, Runs: 1, Bins: 256, CountFrom: 1, FewSegments: -1, SmallTopK: true}}, // two digits
			{n: 9001},
			{n: 300_007},
		} {
			if size.n > b.MaxN {
				continue
			}
			b.Config.Limits = size.limits
			b.Engine = testkit.Open(t, b.Config)
			for j, f := range halfFormats {
				keys, wide, descending := f.keys(size.n), make([]float32, size.n), (i+j)%2 == 1
				for i, key := range keys {
					wide[i] = f.widen(key)
				}
				want := halfAnswers(t, cpu, wide, halfFormat{}, descending, func(x float32) float32 { return x })
				for name, got := range halfAnswers(t, b.Engine, keys, f, descending, f.widen) {
					assert.NoError(t, sortcase.Diff(want[name], got), "%s of %d %s, descending: %t", name, size.n, f.name, descending)
				}
			}
			requireRanOnBackend(t, b)
		}
	})
}

func TestHalvesRefuseOtherKeysAndOrders(t *testing.T) {
	ctx, halves := t.Context(), []int16{2, 1}
	invalid := func(cause string, err error) {
		t.Helper()
		assert.ErrorIs(t, err, module.ErrInvalid)
		assert.ErrorContains(t, err, cause)
	}
	for _, f := range halfFormats {
		invalid("integers of 16 bits", radix.Sort(ctx, []uint32{2, 1}, f.radix))
		invalid("integers of 16 bits", radix.Sort(ctx, []uint8{}, f.radix))
		invalid("integers of 16 bits", merge.Slices(ctx, make([]float32, 1), []float32{1}, nil, f.merge))
		invalid("integers of 16 bits", errorOf(sorted.Unique(ctx, []int{1}, f.sorted)))
		invalid("bit range", radix.Sort(ctx, halves, f.radix, radix.Bits(0, 16)))
		invalid("bit range", radix.Sort(ctx, halves, radix.Bits(0, 8), f.radix))
		invalid("does not apply", radix.SortStrings(ctx, []string{"b", "a"}, f.radix))
		invalid("does not apply", merge.SortFunc(ctx, halves, func(a, b int16) int { return int(a - b) }, f.merge))
		invalid("does not apply", errorOf(sorted.Max(ctx, halves, []int{0, 2}, f.sorted)))
	}
	invalid("exclude each other", radix.Sort(ctx, halves, radix.Float16(), radix.BFloat16()))
	assert.Equal(t, []int16{2, 1}, halves)
}
