package conformance_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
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
		runTrials(t, b, trials, b.RealGPU)
	})
}
