package conformance_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/radix"
)

func TestTopKKnownCases(t *testing.T) {
	t.Parallel()
	nan, negativeZero := math.NaN(), math.Copysign(0, -1)
	cases := []struct {
		keys     []float64
		greatest bool
		want     []int
	}{
		{[]float64{-1, nan, 2}, true, nil},
		{[]float64{-1, nan, 2}, true, []int{2, 0, 1}},
		{[]float64{-1, nan, 2}, false, []int{1}},
		{[]float64{-nan, 1, nan, nan}, false, []int{0, 2}},
		{[]float64{nan, 1, -nan}, true, []int{1, 0}},
		{[]float64{negativeZero, 0, -1, negativeZero}, true, []int{0, 1}},
		{[]float64{0, negativeZero, 1}, false, []int{0}},
		{nil, true, nil},
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for _, form := range callForms {
			for _, known := range cases {
				checkTopK[int8](t, b, radixCall{form: form, descending: known.greatest}, known.keys, known.want)
			}
		}
		requireRanOnBackend(t, b)
	})
}

func TestTopKSegmentsKnownCases(t *testing.T) {
	t.Parallel()
	cases := []struct {
		keys, offsets []int
		k             int
		argsort       []int
	}{
		{[]int{3, 1, 2, 7, 5, 6, 4}, []int{0, 3, 3, 7}, 2, []int{0, 2, 1, 3, 5, 4, 6}},
		{[]int{3, 1, 2, 7, 5, 6, 4}, []int{0, 3, 3, 7}, 0, make([]int, 7)},
		{[]int{9, 1, 2, 9}, []int{1, 3}, math.MaxInt, []int{0, 2, 1, 3}},
		{[]int{2, 1}, []int{2, 2, 2}, 1, []int{0, 1}},
		{[]int{2, 1}, []int{1}, 1, nil},
		{[]int{2, 1}, nil, 1, nil},
		{nil, []int{0, 0}, 2, nil},
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for _, form := range callForms {
			for _, known := range cases {
				c := radixCall{form: form, descending: true}
				checkTopKSegments[int8](t, b, c, known.keys, known.offsets, false, known.k, known.argsort)
				checkTopKSegments[uint16](t, b, c, known.keys, known.offsets, true, known.k, known.argsort)
			}
		}
		requireRanOnBackend(t, b)
	})
}

// TestTopKShapes has the shapes take each method in turn.
func TestTopKShapes(t *testing.T) {
	t.Parallel()
	var trials []radixTrial
	for i, shape := range sortcase.Shapes {
		trial := func(types int) func(radixCall, sortcase.Shape, int, ...int) radixTrial {
			return topKTrials[(i+types)%len(topKTrials)]
		}
		if i%3 == 0 {
			trials = append(trials, trial(0)(nthSelection(i), shape, 40_001, 1+9*i, 1100))
		} else {
			trials = append(trials, trial(0)(nthSelection(i), shape, 17_001, 1+9*i))
		}
		n := 1<<19 + 1001*i
		trials = append(trials, trial(1)(nthSelection(i+1), shape, n, 1, 100, 1024, 4000, 24_000, n/15, n/2, n))
		if i < len(topKTrials) {
			trials = append(trials, trial(0)(nthSelection(i), sortcase.Specials, 2003, 1, 400, 2003))
		}
	}
	// The CPU shares out these.
	trials = append(trials, topKTrial[float32](nthSelection(0), sortcase.Specials, 140_007, 3, 9000, 30_000))
	runTopKTrials(t, trials)
}

// TestTopKLarge holds the methods of large inputs to the CPU's answer.
func TestTopKLarge(t *testing.T) {
	cpu := radix.On(testkit.Open(t, engine.Config{Backend: engine.CPU}))
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		for _, shape := range []sortcase.Shape{sortcase.Normal, sortcase.Sorted, sortcase.Specials} {
			agreeOnTopK(t, b, cpu, sortcase.Keys[float32](shape, 1<<26+5, 1), 100, 2048, 100_000)
			agreeOnTopK(t, b, cpu, sortcase.Keys[int64](shape, 1<<23+1, 1), 100, 300_000)
		}
		keys := make([]uint8, 1<<32+256)
		keys[7], keys[1<<32+1], keys[1<<32+255] = 1, 2, 1
		agreeOnTopK(t, b, cpu, keys, 5, 50_000)
		requireRanOnBackend(t, b)
	})
}

func agreeOnTopK[K radix.Key](t *testing.T, b testkit.Backend, cpu radix.Option, keys []K, ks ...int) {
	wantTop, wantIndex, err := radix.TopK(t.Context(), keys, slices.Max(ks), cpu)
	require.NoError(t, err)
	for _, k := range ks {
		top, index, err := radix.TopK(t.Context(), keys, k, radix.On(b.Engine))
		require.NoError(t, err)
		require.NoError(t, sortcase.Diff(wantIndex[:k], index))
		require.NoError(t, sortcase.Diff(wantTop[:k], top))
	}
}

// TestTopKSizes has sizes about a load, a sample and a block's room.
func TestTopKSizes(t *testing.T) {
	t.Parallel()
	var trials []radixTrial
	for i, n := range sortcase.Sizes(8, 256, 2048)[1:] {
		trials = append(trials, topKTrials[i%len(topKTrials)](nthSelection(i), sortcase.FewUnique, n, 1, min(n/2, 400), n/2+1))
	}
	runTopKTrials(t, trials)
}

func TestTopKBits(t *testing.T) {
	t.Parallel()
	var trials []radixTrial
	for i, bits := range [][]int{{0, 0}, {32, 32}, {31, 32}, {3, 17}} {
		c := nthSelection(i)
		c.bits = bits
		trials = append(trials,
			topKTrial[int32](c, sortcase.Uniform, 3000, 10, 3000),
			topKTrial[int32](c, sortcase.Uniform, 300_000, 10, 3000),
			topKSegmentsTrial[int32](c, sortcase.Uniform, cutOf("two", 1, 9000, 4), 10))
	}
	runTopKTrials(t, trials)
}

func TestTopKSegments(t *testing.T) {
	t.Parallel()
	shapes := []sortcase.Shape{sortcase.Specials, sortcase.Uniform, sortcase.Sorted, sortcase.Equal, sortcase.Zipf, sortcase.Reversed, sortcase.Normal}
	var trials []radixTrial
	add := func(cut cut, ks ...int) {
		i := len(trials)
		trials = append(trials, topKSegmentsTrials[i%len(topKSegmentsTrials)](nthSelection(i), shapes[i%len(shapes)], cut, ks...))
	}
	add(cutOf("two long", 5, 40_000, 0, 3, 33_000, 600, 2100), 7, 1000)
	add(cutOf("about a sample", 1, 511, 512, 513, 0, 1, 4095, 4096, 4097, 9000), 100, 3000)
	add(evenCut(3, 1500), 2)
	add(unevenCut(300, 9000), 1, 20, 300)
	add(cutOf("one long", 40_000, 35_000), 50)
	add(cutOf("two for several cores", 0, 135_000, 9, 40_000), 30)
	trials = append(trials, topKSegmentsTrial[uint64](nthSelection(0), sortcase.Uniform, evenCut(3, 1500), 2))
	for range 3 {
		add(evenCut(13_001, 200), 100, 2048, 2049)
		add(unevenCut(1<<20, 2_000_000), 1, 100, 2000, 50_000)
		add(unevenCut(40, 900_000), 3, 40)
		add(cutOf("a giant among many", 3, slices.Insert(slices.Repeat([]int{30}, 400), 300, 1_000_000)...), 10, 400)
	}
	runTopKTrials(t, trials)
}

// Without a margin, about every other threshold has too few survivors or too many.
func TestTopKAfterBadLuck(t *testing.T) {
	t.Parallel()
	c := radixCall{op: opArgsort, form: formBuffers}
	keys, cut := sortcase.Keys[uint32](sortcase.Zipf, 60_000, 1), cutOf("", 0, 5000, 5000, 5000, 5000, 40_000)
	order, segmented := sortcase.Argsort(keys, orderOf[uint32](c)), segmentedArgsort(keys, cut.offsets, c)
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for seed := range uint32(sizeFor(b, 12, 4)) {
			b.Config.Limits.Reckless, b.Config.Limits.SmallTopK, b.Config.Limits.Seed = true, true, 1+seed
			b.Engine = testkit.Open(t, b.Config)
			checkTopK[int](t, b, c, keys, order[:300])
			checkTopK[int](t, b, c, keys, order[:2100])
			checkTopKSegments[int](t, b, c, keys, cut.offsets, false, 1000, segmented)
			requireRanOnBackend(t, b)
		}
	})
}

func TestTopKInPieces(t *testing.T) {
	t.Parallel()
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		n := sizeFor(b, 2_000_003, 15_001)
		b = withLimit(t, b, 7*n)
		c := radixCall{op: opArgsort, form: formSlices, descending: true}
		topKTrial[float64](c, sortcase.Specials, n, 10).run(t, b)
		topKSegmentsTrial[int64](c, sortcase.Zipf, unevenCut(n/2, n), 10).run(t, b)
		require.EqualValues(t, 2, b.Engine.Stats().GPUCalls)
		requireRanOnBackend(t, b)
	})
}

func TestTopKSelectsInEachPiece(t *testing.T) {
	t.Parallel()
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		n := sizeFor(b, 2_000_003, 40_001)
		b = withLimit(t, b, 7*n)
		c := radixCall{op: opArgsort, form: formSlices}
		topKTrial[int64](c, sortcase.FewUnique, n, 3).run(t, b)
		if b.StandIn != nil {
			require.NotContains(t, strings.Join(b.StandIn.Launches(), " "), "radix", "a small k needs no sort")
		}
		topKTrial[uint64](c, sortcase.Zipf, n, n/2).run(t, b)
		topKSegmentsTrial[float64](c, sortcase.Specials, evenCut(n/50, 50), 7).run(t, b)
		c.bits = []int{3, 3}
		topKTrial[uint64](c, sortcase.Uniform, n, 100).run(t, b)
		requireRanOnBackend(t, b)
	})
}
