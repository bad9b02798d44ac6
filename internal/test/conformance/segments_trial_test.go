package conformance_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// A cut is a way to divide n keys into segments.
type cut struct {
	name    string
	n       int
	offsets []int
}

// cutOf leaves margin keys outside the segments at each end.
func cutOf(name string, margin int, lengths ...int) cut {
	offsets := []int{margin}
	for i, length := range lengths {
		offsets = append(offsets, offsets[i]+length)
	}
	return cut{name, offsets[len(lengths)] + margin, offsets}
}

func evenCut(length, count int) cut {
	return cutOf(fmt.Sprintf("%dx%d", count, length), 0, slices.Repeat([]int{length}, count)...)
}

// unevenCut draws lengths up to longest, each power of two about as often.
func unevenCut(longest, n int) cut {
	random := rand.New(rand.NewPCG(uint64(longest), uint64(n)))
	var lengths []int
	for left := n; left > 0; left -= lengths[len(lengths)-1] {
		lengths = append(lengths, min(left, random.IntN(max(longest>>random.IntN(12), 2)+1)))
	}
	return cutOf(fmt.Sprint("up to ", longest), 37, lengths...)
}

// segmentsOption gives the offsets as O: in a slice, or placed like the keys.
func segmentsOption[O radix.Integer](offsets []int, onHost bool) valueArray {
	return valueArray{fmt.Sprintf("offsets=%T,onHost=%t", O(0), onHost), func(s *radixSession, _ []int) (radix.Option, func()) {
		typed := convert[O](offsets)
		if onHost {
			return radix.Segments(module.Host(typed)), func() {}
		}
		placed := placeArray(s, typed)
		return radix.Segments(placed.buffer), func() { require.NoError(s.t, sortcase.Diff(typed, placed.read()), "offsets") }
	}}
}

// anyOffsets picks the i-th of the types and places that suit the cut.
func (c cut) anyOffsets(i int) valueArray {
	types := []func([]int, bool) valueArray{segmentsOption[int], segmentsOption[uint32], segmentsOption[int32], segmentsOption[uint64], segmentsOption[uintptr]}
	if c.n < 1<<15 {
		types = append(types, segmentsOption[int16], segmentsOption[uint16])
	}
	return types[i%len(types)](c.offsets, i%3 == 0)
}

// segmentedArgsort is the reference: the order that the contracts promise.
func segmentedArgsort[K radix.Key](keys []K, offsets []int, c radixCall) []int {
	compare := sortcase.Compare[K](orderOf[K](c))
	want := sortcase.Iota[int](len(keys))
	for i := 1; i < len(offsets); i++ {
		slices.SortStableFunc(want[offsets[i-1]:offsets[i]], func(a, b int) int { return compare(keys[a], keys[b]) })
	}
	return want
}

func segmentedTrial[K radix.Key](c radixCall, shape sortcase.Shape, cut cut, i int) radixTrial {
	input := func() []K { return sortcase.Keys[K](shape, cut.n, uint64(cut.n)) }
	want := sync.OnceValue(func() []int { return segmentedArgsort(input(), cut.offsets, c) })
	withOffsets := c
	withOffsets.values = append(slices.Clip(c.values), cut.anyOffsets(i))
	return radixTrial{
		name: fmt.Sprintf("%T,%s,%s,%v", K(0), shape, cut.name, withOffsets),
		n:    cut.n,
		run:  func(t *testing.T, b testkit.Backend) { checkCall(t, b, withOffsets, input(), want()) },
	}
}

var segmentedTrials = []func(radixCall, sortcase.Shape, cut, int) radixTrial{
	segmentedTrial[uint32], segmentedTrial[float64], segmentedTrial[int16], segmentedTrial[int64],
	segmentedTrial[float32], segmentedTrial[uint8], segmentedTrial[int32],
}

// runSegmentedTrials runs every other trial as though its segments were too many to list at once.
func runSegmentedTrials(t *testing.T, trials []radixTrial) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		var halves [2][]radixTrial
		for i, trial := range trials {
			halves[i%2] = append(halves[i%2], trial)
		}
		runTrials(t, b, halves[0], false)
		runTrials(t, withManySegments(t, b), halves[1], false)
	})
}

// withManySegments returns a back end like b, on which no number of segments counts as few.
func withManySegments(t *testing.T, b testkit.Backend) testkit.Backend {
	b.Config.Limits.FewSegments = -1
	b.Engine = testkit.Open(t, b.Config)
	return b
}
