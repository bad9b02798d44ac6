package conformance_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/standin"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

func TestSegmentsKnownCases(t *testing.T) {
	t.Parallel()
	countdown := sortcase.Iota[int](24)
	slices.Reverse(countdown)
	cases := []struct {
		name                string
		keys, offsets, want []int
	}{
		{"an empty segment", []int{3, 1, 2, 7, 5, 6, 4}, []int{0, 3, 3, 7}, []int{1, 2, 0, 6, 4, 5, 3}},
		{"one segment", countdown, []int{0, 24}, countdown},
		{"keys outside", []int{9, 8, 7, 6, 5, 4}, []int{2, 4}, []int{0, 1, 3, 2, 4, 5}},
		{"one offset", []int{2, 1}, []int{1}, []int{0, 1}},
		{"no offsets", []int{2, 1}, nil, []int{0, 1}},
		{"only empty segments", []int{2, 1}, []int{2, 2, 2}, []int{0, 1}},
		{"no keys", nil, []int{0, 0}, nil},
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for _, known := range cases {
			t.Run(known.name, func(t *testing.T) {
				for i := range 12 {
					offsets := []valueArray{segmentsOption[int8](known.offsets, i%5 == 0), segmentsOption[uint8](known.offsets, i%5 == 1)}
					c := nthCall(i)
					c.descending, c.values = false, offsets[i%2:][:1]
					checkCall(t, b, c, known.keys, known.want)
				}
			})
		}
		requireRanOnBackend(t, b)
	})
}

// TestSegmentsLengths has lengths on both sides of each change of method.
func TestSegmentsLengths(t *testing.T) {
	t.Parallel()
	var trials []radixTrial
	add := func(shape sortcase.Shape, cut cut) {
		for range 2 {
			i := len(trials)
			trials = append(trials, segmentedTrials[i%len(segmentedTrials)](nthCall(i), shape, cut, i/2))
		}
	}
	for i, edge := range []int{2, 8, 16, 32, 64, 128, 256, 512, 3840, 7680} {
		add(sortcase.RandomBits, evenCut(edge, 1+9000/edge))
		add(sortcase.Shapes[i%len(sortcase.Shapes)], cutOf(fmt.Sprint("around ", edge), i, edge-1, edge+1, 0, 1, edge))
	}
	for i, shape := range sortcase.Shapes {
		add(shape, unevenCut([]int{12, 100, 1500, 9000}[i%4], 10_000))
	}
	add(sortcase.Specials, cutOf("long", 5, severalTiles, 3, 9001))
	add(sortcase.Zipf, cutOf("whole", 0, manyTiles))
	add(sortcase.Uniform, cutOf("many empty", 1, slices.Concat([]int{40}, make([]int, 9000), []int{3, 700})...))
	add(sortcase.Uniform, evenCut(3, 543))
	add(sortcase.Uniform, evenCut(3, 544))
	runSegmentedTrials(t, trials)
}

// TestSegmentsNetworks has every length that one lane may take: in warps of their
// own, and right after a few groups of lanes.
func TestSegmentsNetworks(t *testing.T) {
	t.Parallel()
	var lengths []int
	for length := 2; length <= 21; length++ {
		lengths = append(lengths, slices.Repeat([]int{length}, 70)...)
	}
	var trials []radixTrial
	for _, cut := range []cut{cutOf("rising", 0, lengths...), cutOf("beside groups", 3, 20, 33, 17, 5, 25, 19)} {
		for i, op := range []radixCall{{op: opSort, form: formBuffers}, {op: opPairs, form: formBuffers}} {
			trials = append(trials, segmentedTrial[uint32](op, sortcase.RandomBits, cut, i), segmentedTrial[int64](op, sortcase.RandomBits, cut, i))
		}
	}
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) { runTrials(t, withManySegments(t, b), trials, false) })
}

// TestSegmentsTakeTheLastLevel has a segment that can afford only the fewest bins,
// of bytes that share one for as long as any can.
func TestSegmentsTakeTheLastLevel(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for _, n := range []int{5000, 10_000} { // for each tuning
			keys, offsets := slices.Repeat([]uint8{1, 0}, n/2), []int{0, n}
			c := radixCall{op: opPairs, form: formBuffers, values: []valueArray{segmentsOption[int](offsets, true)}}
			checkCall(t, b, c, keys, segmentedArgsort(keys, offsets, c))
		}
		requireRanOnBackend(t, b)
	})
}

// TestSegmentsLarge is too slow for the stand-in, whose limit it exceeds.
func TestSegmentsLarge(t *testing.T) {
	t.Parallel()
	var trials []radixTrial
	cuts := []cut{unevenCut(20, 1<<18), unevenCut(3000, 1<<18), cutOf("huge and tiny", 3, 5, 140_000, 0, 70, 20_000)}
	for _, longest := range []int{9, 700, 20_000} {
		cuts = append(cuts, unevenCut(longest, 1<<19), evenCut(longest, 1+(1<<19)/longest))
	}
	for _, cut := range cuts {
		for _, shape := range []sortcase.Shape{sortcase.RandomBits, sortcase.Zipf} {
			i := len(trials)
			trials = append(trials, segmentedTrials[i%len(segmentedTrials)](nthCall(i), shape, cut, i))
		}
	}
	runSegmentedTrials(t, trials)
}

func TestSegmentsWithOptions(t *testing.T) {
	t.Parallel()
	text := hostValues("strings", strconv.Itoa)
	calls := []radixCall{
		{op: opSort, form: formBuffers, values: []valueArray{plainValues[uint8]("1B")}},
		{op: opSort, form: formAsync, values: []valueArray{plainValues[uint64]("8B")}, descending: true},
		{op: opSort, form: formScratch, values: []valueArray{plainValues[[3]uint32]("12B"), plainValues[uint16]("2B")}},
		{op: opPairs, form: formSlices, values: []valueArray{text}},
		{op: opSort, form: formBuffers, values: []valueArray{text, plainValues[struct{}]("0B")}},
		{op: opSort, form: formAsync, bits: []int{3, 9}, descending: true},
		{op: opPairs, form: formSlices, bits: []int{29, 32}},
		{op: opPairs, form: formBuffers, bits: []int{5, 5}},
		{op: opArgsort, form: formScratch, bits: []int{5, 5}},
	}
	var trials []radixTrial
	for i, c := range calls {
		trials = append(trials, segmentedTrial[int32](c, sortcase.RandomBits, cutOf("mixed", 9, 3, 0, 17, 100, 1, 900, 5000, 8000), i))
	}
	runSegmentedTrials(t, trials)
}

func TestSegmentsBeyond32Bits(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("the keys do not fit the address space")
	}
	testkit.Devices(t, standin.Config{}, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		// Every segment holds whole periods of the keys, which fall from 15 to 0.
		offsets := []int64{0, 1 << 32}
		for _, length := range []int64{16, 256, 1024, 8192, 1 << 20} {
			offsets = append(offsets, offsets[len(offsets)-1]+length)
		}
		keys := bytes.Repeat([]byte{15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, int(offsets[len(offsets)-1]/16))
		require.NoError(t, radix.Sort(background, keys, radix.Segments(module.Host(offsets)), radix.On(b.Engine)))
		for i, begin := range offsets[:len(offsets)-1] {
			run := (offsets[i+1] - begin) / 16
			for key := range int64(16) {
				require.EqualValues(t, run, bytes.Count(keys[begin+key*run:][:run], []byte{byte(key)}), "segment %d, key %d", i, key)
			}
		}
	})
}
