package conformance_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/sortcase"
	"github.com/ptxsort/ptxsort/internal/standin"
	"github.com/ptxsort/ptxsort/internal/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// checkTopK makes the call, which is TopK if c is descending and otherwise BottomK,
// and requires that it finds the positions want, and changes nothing else.
func checkTopK[I radix.Integer, K radix.Key](t require.TestingT, b testkit.Backend, c radixCall, input []K, want []int) {
	s := &radixSession{t: t, backend: b, form: c.form}
	defer s.close()
	onSlices, onBuffers := radix.BottomK[K], radix.BottomKBuffer[I, K]
	if c.descending {
		onSlices, onBuffers = radix.TopK[K], radix.TopKBuffer[I, K]
	}
	k := len(want)
	keys, top, index := placeArray(s, input), placeArray(s, make([]K, k)), placeArray(s, make([]I, k))
	s.call(radixCall{bits: c.bits}.options(),
		func(o ...radix.Option) error {
			gotTop, gotIndex, err := onSlices(background, keys.slice, k, o...)
			if err == nil {
				require.Equal(t, [2]int{k, k}, [2]int{len(gotTop), len(gotIndex)})
				copy(top.slice, gotTop)
				copy(index.slice, convert[I](gotIndex))
			}
			return err
		},
		func(o ...radix.Option) error {
			return onBuffers(background, top.buffer, index.buffer, keys.buffer, k, o...)
		})
	require.NoError(t, sortcase.Diff(convert[I](want), index.read()), "index")
	require.NoError(t, sortcase.Diff(sortcase.Gather(input, want), top.read()), "top")
	require.NoError(t, sortcase.Diff(input, keys.read()), "keys")
}

// checkTopKSegments is checkTopK for each segment, given their argsort.
func checkTopKSegments[O radix.Integer, K radix.Key](t require.TestingT, b testkit.Backend, c radixCall, input []K, offsets []int, offsetsOnHost bool, k int, argsort []int) {
	want, wantOffsets := []int{}, make([]O, len(offsets))
	for i := 1; i < len(offsets); i++ {
		want = append(want, argsort[offsets[i-1]:][:min(k, offsets[i]-offsets[i-1])]...)
		wantOffsets[i] = O(len(want))
	}

	s := &radixSession{t: t, backend: b, form: c.form}
	defer s.close()
	onSlices, onBuffers := radix.BottomKSegments[O, K], radix.BottomKSegmentsBuffer[int32, O, K]
	if c.descending {
		onSlices, onBuffers = radix.TopKSegments[O, K], radix.TopKSegmentsBuffer[int32, O, K]
	}
	const unwritten = 77
	room := min(len(input), min(k, len(input))*max(len(offsets)-1, 0))
	keys, placed := placeArray(s, input), placeArray(s, convert[O](offsets))
	top, index := placeArray(s, slices.Repeat([]K{unwritten}, room)), placeArray(s, slices.Repeat([]int32{unwritten}, room))
	topOffsets := placeArray(s, slices.Repeat([]O{unwritten}, len(offsets)))
	if offsetsOnHost {
		placed.buffer = module.Host(placed.slice)
	}
	s.call(radixCall{bits: c.bits}.options(),
		func(o ...radix.Option) error {
			gotTop, gotIndex, gotOffsets, err := onSlices(background, keys.slice, placed.slice, k, o...)
			if err == nil {
				require.Equal(t, [3]int{len(want), len(want), len(offsets)}, [3]int{len(gotTop), len(gotIndex), len(gotOffsets)})
				copy(top.slice, gotTop)
				copy(index.slice, convert[int32](gotIndex))
				copy(topOffsets.slice, gotOffsets)
			}
			return err
		},
		func(o ...radix.Option) error {
			return onBuffers(background, top.buffer, index.buffer, topOffsets.buffer, keys.buffer, placed.buffer, k, o...)
		})
	rest := slices.Repeat([]int{unwritten}, room-len(want))
	require.NoError(t, sortcase.Diff(wantOffsets, topOffsets.read()), "offsets")
	require.NoError(t, sortcase.Diff(convert[int32](slices.Concat(want, rest)), index.read()), "index")
	require.NoError(t, sortcase.Diff(append(sortcase.Gather(input, want), convert[K](rest)...), top.read()), "top")
	require.NoError(t, sortcase.Diff(input, keys.read()), "keys")
}

func convert[T radix.Key](numbers []int) []T {
	converted := make([]T, len(numbers))
	for i, x := range numbers {
		converted[i] = T(x)
	}
	return converted
}

// nthSelection cycles through the forms and directions.
func nthSelection(i int) radixCall {
	return radixCall{op: opArgsort, form: callForms[i%4], descending: (i+i/4)%2 == 0}
}

// topKTrial tries each k, in one form after another.
func topKTrial[K radix.Key](c radixCall, shape sortcase.Shape, n int, ks ...int) radixTrial {
	input := func() []K { return sortcase.Keys[K](shape, n, uint64(n)) }
	order := sync.OnceValue(func() []int { return sortcase.Argsort(input(), orderOf[K](c)) })
	return radixTrial{name: fmt.Sprintf("%T,%s,n=%d,%v", K(0), shape, n, c), n: n, run: func(t *testing.T, b testkit.Backend) {
		keys := input()
		for i, k := range ks {
			c := c
			c.form = callForms[(slices.Index(callForms, c.form)+i)%len(callForms)]
			check := []func(require.TestingT, testkit.Backend, radixCall, []K, []int){checkTopK[int, K], checkTopK[uint32, K]}[i%2]
			t.Run(fmt.Sprint("k=", k), func(t *testing.T) { check(t, b, c, keys, order()[:k]) })
		}
	}}
}

func topKSegmentsTrial[K radix.Key](c radixCall, shape sortcase.Shape, cut cut, ks ...int) radixTrial {
	input := func() []K { return sortcase.Keys[K](shape, cut.n, uint64(cut.n)) }
	order := sync.OnceValue(func() []int { return segmentedArgsort(input(), cut.offsets, c) })
	return radixTrial{name: fmt.Sprintf("%T,%s,%s,%v", K(0), shape, cut.name, c), n: cut.n, run: func(t *testing.T, b testkit.Backend) {
		keys := input()
		for i, k := range ks {
			check := checkTopKSegments[int, K]
			if i%2 == 1 {
				check = checkTopKSegments[uint32, K]
			}
			t.Run(fmt.Sprint("k=", k), func(t *testing.T) { check(t, b, c, keys, cut.offsets, (cut.n+i)%3 == 0, k, order()) })
		}
	}}
}

var (
	topKTrials = []func(radixCall, sortcase.Shape, int, ...int) radixTrial{
		topKTrial[float32], topKTrial[uint64], topKTrial[int16], topKTrial[uint32], topKTrial[float64], topKTrial[uint8], topKTrial[userID],
	}
	topKSegmentsTrials = []func(radixCall, sortcase.Shape, cut, ...int) radixTrial{
		topKSegmentsTrial[float32], topKSegmentsTrial[int64], topKSegmentsTrial[uint16], topKSegmentsTrial[int8], topKSegmentsTrial[uint32],
	}
)

// runTopKTrials leaves the large ones to a real GPU, and finds their answers on all
// cores. The CPU takes enough keys for several workers.
func runTopKTrials(t *testing.T, trials []radixTrial) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		if !b.Device {
			b.MaxN = 1 << 18
		}
		t.Cleanup(func() { requireRanOnBackend(t, b) })
		for _, trial := range trials {
			if trial.n <= b.MaxN {
				t.Run(trial.name, func(t *testing.T) {
					if b.RealGPU {
						t.Parallel()
					}
					trial.run(t, b)
				})
			}
		}
	})
}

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
