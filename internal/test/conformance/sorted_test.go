package conformance_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

// referenceEngine prepares inputs.
var referenceEngine = sync.OnceValue(func() *module.Engine { return must(module.Open(module.CPU())) })

// must is for what only a broken test could fail.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// A keyTest is a test for one key type. Seeds differ between the types.
type keyTest func(t *testing.T, b testkit.Backend, random *rand.Rand)

// forKeyTypes runs the instances of a test on every back end.
func forKeyTypes(t *testing.T, tests ...keyTest) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		for i, test := range tests {
			test(t, b, rand.New(rand.NewPCG(1, uint64(i))))
		}
		requireRanOnBackend(t, b)
	})
}

// drawSize favours the ends of the kernels' tiles, and is otherwise of any magnitude.
func drawSize(random *rand.Rand, most int) int {
	if edges := sortcase.Sizes(15*256, 31*256); random.IntN(3) == 0 {
		return edges[random.IntN(len(edges))]
	}
	return random.IntN(most) >> random.IntN(4)
}

// drawStock is a number of distinct keys: from one, to more than there are keys.
func drawStock(random *rand.Rand, n int) int {
	return 1 + int(math.Pow(float64(4*n), math.Sqrt(random.Float64())))
}

var sortedShapes = []sortcase.Shape{sortcase.RandomBits, sortcase.Specials, sortcase.Zipf, sortcase.Sorted, sortcase.Clusters}

func testSortedKeys[K sorted.Number](t *testing.T, b testkit.Backend, random *rand.Rand) {
	most := sizeFor(b, 600_000, 30_000)
	if !b.Device {
		most = 80_000 // enough for several workers
	}
	for range 4 {
		checkSortedKeys[K](t, b, random, drawSize(random, most), drawSize(random, most), 4*most)
	}
}

// checkSortedKeys makes every call on keys, with random inputs of n and m.
func checkSortedKeys[K sorted.Number](t *testing.T, b testkit.Backend, random *rand.Rand, n, m, mostPairs int) {
	s, shape := newSortedTrial[K](t, b, random.IntN(24)), sortedShapes[random.IntN(len(sortedShapes))]
	defer s.close()
	stock := drawStock(random, n+m)
	needles := drawKeys[K](random, shape, m, stock)
	first, second := s.sort(drawKeys[K](random, shape, n, stock)), s.sort(needles)
	s.name += ", " + string(shape) + ", stock " + strconv.Itoa(stock)

	s.checkGroups(first)
	s.checkUntil(slices.Concat(first, second))
	s.checkBounds(first, [][]K{needles, second, slices.Concat(second[:m/2], needles[m/2:])}[random.IntN(3)])
	for _, c := range setCalls[K]() {
		s.checkSet(c, first, second, random.IntN(3))
	}
	s.checkJoin(first, second, mostPairs)
}

func TestSortedMatchesPlainLoops(t *testing.T) {
	forKeyTypes(t, testSortedKeys[uint8], testSortedKeys[int8], testSortedKeys[int16], testSortedKeys[uint32], testSortedKeys[int32],
		testSortedKeys[float32], testSortedKeys[uint64], testSortedKeys[int], testSortedKeys[float64])
}

// Either side is empty, has one key, or is one run that spans many tiles.
func TestSortedEmptyInputsAndLongRuns(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		long := sizeFor(b, 3_000_000, 25_000)
		run := func(key uint32, n int) []uint32 { return slices.Repeat([]uint32{key}, n) }
		inputs := [][]uint32{nil, {math.MaxUint32}, run(math.MaxUint32, long), slices.Concat(run(0, 3), run(math.MaxUint32, long/3))}
		for i, first := range inputs {
			for j, second := range inputs {
				s := newSortedTrial[uint32](t, b, (i+j)%4+8*(j%2))
				if j < 2 {
					s.checkGroups(first)
					s.checkUntil(first)
					checkReductions[int](s, first, [][]int{{0}, {0, 0, len(first), len(first)}}[j])
				}
				s.checkBounds(first, second)
				for _, c := range setCalls[uint32]() {
					s.checkSet(c, first, second, 1)
				}
				s.checkJoin(first, second, long)
				s.close()
			}
		}
		sums, err := sorted.Sum(t.Context(), []int{1}, []int(nil), sorted.On(b.Engine))
		require.NoError(t, err)
		assert.Empty(t, sums)
		requireRanOnBackend(t, b)
	})
}

func TestSortedTiesNaNsAndZeros(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, on := t.Context(), sorted.On(b.Engine)
		nan, otherNaN, minusZero := math.NaN(), math.Float64frombits(0xFFF8<<48|7), math.Copysign(0, -1)
		first, second := []float64{nan, 0, 1}, []float64{otherNaN, minusZero, 1}

		left, right, err := sorted.Join(ctx, first, second, on)
		require.NoError(t, err)
		assert.Equal(t, [][]int{{0, 1, 2}, {0, 1, 2}}, [][]int{left, right})

		both := []float64{otherNaN, nan, minusZero, 0, 1, 1}
		distinct, offsets, err := sorted.Groups(ctx, both, on)
		require.NoError(t, err)
		assert.NoError(t, sortcase.Diff(second, distinct))
		assert.Equal(t, []int{0, 2, 4, 6}, offsets)
		assert.NoError(t, sortcase.Diff(second, must(sorted.Unique(ctx, both, on))))
		assert.Equal(t, len(both), must(sorted.Until(ctx, both, on)))
		assert.Equal(t, []int{0, 2, 4}, must(sorted.LowerBound(ctx, both, first, on)))
		assert.Equal(t, []int{2, 4, 6}, must(sorted.UpperBound(ctx, both, second, on)))

		assert.NoError(t, sortcase.Diff(first, must(sorted.Intersection(ctx, first, second, on))))
		assert.NoError(t, sortcase.Diff(second, must(sorted.Union(ctx, second, first, on))))
		assert.NoError(t, sortcase.Diff(first, must(sorted.Difference(ctx, both, second, on))))
		assert.Empty(t, must(sorted.SymmetricDifference(ctx, first, second, on)))
	})
}

// drawOffsets cuts part of n values into segments, whose lengths reach up to a bound
// that changes now and then.
func drawOffsets(random *rand.Rand, n int) []int {
	offsets, bound := []int{random.IntN(min(n, 9) + 1)}, 0
	for {
		if bound == 0 || random.IntN(1+4000/bound) == 0 {
			bound = []int{1, 4, 40, 70, 1100, 2100, 9000, 40_000}[random.IntN(8)]
		}
		next := offsets[len(offsets)-1] + random.IntN(bound)
		if next > n {
			return offsets
		}
		offsets = append(offsets, next)
	}
}

func testReductions[O sorted.Integer, V sorted.Number](t *testing.T, b testkit.Backend, random *rand.Rand) {
	for _, shape := range []sortcase.Shape{sortcase.Normal, sortcase.Specials, sortcase.Magnitudes} {
		s, n := newSortedTrial[V](t, b, random.IntN(24)), random.IntN(sizeFor(b, 2_000_000, 150_000))
		for int(O(n)) != n {
			n /= 2
		}
		checkReductions[O](s, sortcase.Keys[V](shape, n, random.Uint64()), drawOffsets(random, n))
		s.close()
	}
}

func TestSortedReductionsMatchPlainLoops(t *testing.T) {
	forKeyTypes(t, testReductions[int32, int8], testReductions[uint64, uint16], testReductions[uint16, int32], testReductions[int32, float32],
		testReductions[int8, float32], testReductions[int, uint64], testReductions[uint32, float64])
}

// The rules for floats change at these lengths.
func TestSortedSumAddsInItsDocumentedOrder(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		const chunk = 1024
		offsets := []int{1}
		for _, length := range []int{31, 32, 33, chunk - 1, chunk, chunk + 1, 31 * chunk, 31*chunk + 1, chunk * chunk, chunk*chunk + 40*chunk + 5, 2} {
			offsets = append(offsets, offsets[len(offsets)-1]+length)
		}
		values := sortcase.Keys[float32](sortcase.Normal, offsets[len(offsets)-1], 1)
		var want []float32
		for i := range offsets[1:] {
			want = append(want, documentedSum(values[offsets[i]:offsets[i+1]]))
		}
		assert.NoError(t, sortcase.Diff(want, must(sorted.Sum(t.Context(), values, offsets, sorted.On(b.Engine)))))
		requireRanOnBackend(t, b)
	})
}

func TestSortedSetsCarryValuesWithPointers(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		s, random := newSortedTrial[int16](t, b, 0), rand.New(rand.NewPCG(1, 2))
		first, second := s.sort(drawKeys[int16](random, sortcase.Uniform, 9000, 5000)), s.sort(drawKeys[int16](random, sortcase.Uniform, 12_000, 5000))
		names := make([]*string, len(first)+len(second))
		for i := range names {
			names[i] = new(strconv.Itoa(i))
		}
		for _, c := range setCalls[int16]() {
			sources := []*module.Buffer[*string]{module.Host(names[:len(first)]), module.Host(names[len(first):])}
			if !c.onlyB {
				sources = sources[:1]
			}
			from := c.sources(first, second, len(first), s.compare())
			got := make([]*string, len(from)+1)
			_, err := c.onSlices(t.Context(), first, second, sorted.Values(module.Host(got), sources...), sorted.On(b.Engine))
			require.NoError(t, err)
			require.NoError(t, sortcase.DiffValues(append(sortcase.Gather(names, from), nil), got), c.name)

			_, err = c.onSlices(t.Context(), first, second, sorted.Values(module.Host(got[2:]), sources...), sorted.On(b.Engine))
			assert.ErrorContains(t, err, "too little room: the result has "+strconv.Itoa(len(from))+" elements, and value array 1 of dst")
		}
		requireRanOnBackend(t, b)
	})
}

// The results are unspecified. The guards and the stand-in catch any access out of bounds.
func TestSortedSurvivesUnsortedKeys(t *testing.T) {
	t.Parallel()
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		ctx, n := t.Context(), sizeFor(b, 1_000_000, 40_000)
		for _, shape := range []sortcase.Shape{sortcase.Uniform, sortcase.Reversed, sortcase.NearlySorted, sortcase.Specials} {
			s := &radixSession{t: t, backend: b, form: formBuffers}
			first, second := placeArray(s, sortcase.Keys[uint32](shape, n, 1)).buffer, placeArray(s, sortcase.Keys[uint32](shape, n/2, 2)).buffer
			dst, other, count := placeResult[uint32](s, n+n/2), placeResult[uint32](s, n+n/2), placeResult[int](s, 1)
			requireWithin := func(most int, err error) {
				require.NoError(t, err, shape)
				require.LessOrEqual(t, count.read()[0], most, shape)
			}
			requireWithin(n, sorted.GroupsBuffer(ctx, dst.buffer, other.buffer, count.buffer, first))
			requireWithin(n/2, sorted.IntersectionBuffer(ctx, dst.buffer, count.buffer, first, second, sorted.Values(other.buffer, first)))
			requireWithin(n+n/2, sorted.UnionBuffer(ctx, dst.buffer, count.buffer, first, second, sorted.Values(other.buffer, first, second)))

			require.NoError(t, sorted.UpperBoundBuffer(ctx, viewOf(t, dst.buffer, 0, n/2), first, second))
			require.LessOrEqual(t, int(slices.Max(dst.read()[:n/2])), n, shape)
			if err := sorted.JoinBuffer(ctx, dst.buffer, other.buffer, count.buffer, first, second); err != nil {
				require.ErrorContains(t, err, "too little room", shape)
			} else if pairs := count.read()[0]; pairs > 0 {
				require.Less(t, int(slices.Max(dst.read()[:pairs])), n, shape)
				require.Less(t, int(slices.Max(other.read()[:pairs])), n/2, shape)
			}
			dst.read()
			other.read()
			s.close()
		}
	})
}

// Many tiles are in flight at once, so that a block looks back past unfinished ones.
func TestSortedLargeInputs(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		const n = 30_000_000
		s, random := newSortedTrial[uint32](t, b, 2), rand.New(rand.NewPCG(1, 2))
		defer s.close()
		first, second := s.sort(drawKeys[uint32](random, sortcase.Uniform, n, n)), s.sort(drawKeys[uint32](random, sortcase.Uniform, n/4, n))
		s.checkGroups(first)
		s.checkUntil(append(first, 0))
		s.checkSet(setCalls[uint32]()[3], first, second, 1)
		s.checkJoin(first, second, n)
		checkReductions[int](s, first, drawOffsets(random, n))
	})
}

// Each key of a byte comes `run` times, so positions pass 2^32.
func TestSortedBeyond32Bits(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		const run = 1<<24 + 1<<17 + 1
		ctx, n := t.Context(), 256
		n *= run // which as a constant would not compile for 32 bits
		keys, err := module.Alloc[uint8](ctx, b.Engine, n)
		requireRoom(t, n, err)
		each, offsets := sortcase.Iota[uint8](256), make([]int, 257)
		for i, key := range each {
			offsets[i+1] = offsets[i] + run
			require.NoError(t, viewOf(t, keys, offsets[i], offsets[i+1]).Upload(ctx, bytes.Repeat([]byte{key}, run)))
		}
		bytesGot, positions, count := make([]uint8, 256), make([]int, 257), []int{0}
		dst, at, counted := module.Host(bytesGot), module.Host(positions), module.Host(count)

		require.NoError(t, sorted.GroupsBuffer(ctx, dst, at, counted, keys))
		assert.Equal(t, offsets, positions)
		require.NoError(t, sorted.UntilBuffer(ctx, counted, keys))
		assert.Equal(t, n, count[0])
		require.NoError(t, sorted.UpperBoundBuffer(ctx, viewOf(t, at, 0, 256), keys, module.Host(each)))
		assert.Equal(t, offsets[1:], positions[:256])
		require.NoError(t, sorted.SumBuffer(ctx, dst, keys, module.Host(offsets)))
		assert.Equal(t, each, bytesGot, "run is 1 modulo 256")
		require.NoError(t, sorted.MaxBuffer(ctx, viewOf(t, dst, 0, 1), keys, module.Host([]int{0, n})))
		assert.EqualValues(t, 255, bytesGot[0])
		require.NoError(t, sorted.DifferenceBuffer(ctx, dst, counted, keys, viewOf(t, keys, 1, n-1)))
		assert.Equal(t, []uint8{0, 255}, bytesGot[:count[0]])
		require.NoError(t, radix.SelectBuffer(ctx, viewOf(t, dst, 0, 2), keys, []int{offsets[255], offsets[255] - 1}))
		assert.Equal(t, []uint8{255, 254}, bytesGot[:2])

		left, right := make([]int, run), make([]int, run)
		require.NoError(t, sorted.JoinBuffer(ctx, module.Host(left), module.Host(right), counted, module.Host(each[255:]), keys))
		assert.Equal(t, []int{run, offsets[255], n - 1}, []int{count[0], right[0], right[run-1]})
	})
}
