package conformance_test

import (
	"fmt"
	"math"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/test/sortcase"
	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// The inputs here are too large for the reference sort. Each key is a function
// of its position, and the arrays pass through the host a window at a time, to
// be made and checked in linear time on all cores.

// TestRadixMedium has the largest inputs that an ordinary run can afford.
func TestRadixMedium(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		r := newLargeRig(t, b, sizeFor(b, 1<<20, 1<<16))
		switch {
		case b.RealGPU:
			for _, n := range []int{100_003, 700_001, b.MaxN + 1} {
				r.everyShape(t, n, 2)
			}
			for _, bits := range [][]int{nil, {0, 8}, {0, 24}, {5, 29}} {
				const n = 2_000_000
				c := radixCall{op: opPairs, bits: bits}
				checkLarge[uint32, uint32](t, r, c, "falling", n, func(i int) uint32 { return uint32(n - 1 - i) })
			}
		case b.Device:
			largeShape[uint32](t, r, radixCall{op: opSort}, sortcase.Uniform, b.MaxN)
			largeShape[float64](t, r, radixCall{op: opPairs}, sortcase.Normal, b.MaxN)
		default:
			r.everyShape(t, 200_003, 1)
		}
		requireRanOnBackend(t, b)
	})
}

func TestRadixLargeShapes(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		r := newLargeRig(t, b, 1<<24)
		r.everyShape(t, 1<<20, len(largeTypes))
		r.everyShape(t, 1<<24-1, 2)
		if b.Config.ForcePTX {
			r.everyShape(t, 1<<26+1, 1)
		} else {
			r.everyShape(t, 1<<28, 1)
		}
		largeShape[uint32](t, r, radixCall{op: opSort}, sortcase.Uniform, 1<<28)
		largeShape[uint32](t, r, radixCall{op: opPairs}, sortcase.Uniform, 1<<28)
		largeShape[uint64](t, r, radixCall{op: opSort}, sortcase.Uniform, 1<<28)
	})
}

// TestRadixLargeCounts passes the limits of 32-bit counts and offsets.
func TestRadixLargeCounts(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		r := newLargeRig(t, b, 1<<24)
		two31 := math.MaxInt>>32 + 1
		past32 := 2*two31 + 256
		sort := radixCall{op: opSort}
		sawtooth := func(i int) uint8 { return 255 - uint8(i) }
		checkLarge[uint8, uint32](t, r, sort, "sawtooth", past32, sawtooth)
		if b.Config.ForcePTX {
			return
		}
		for _, n := range []int{two31 - 1, 2*two31 - 1} {
			checkLarge[uint8, uint32](t, r, sort, "sawtooth", n, sawtooth)
		}
		checkLarge[uint8, uint32](t, r, radixCall{op: opPairs}, "sawtooth", two31+1, sawtooth)
		checkLarge[uint8, uint64](t, r, radixCall{op: opArgsort}, "sawtooth", past32, sawtooth)
		checkLarge[uint8, uint32](t, r, sort, "equal", past32, func(int) uint8 { return 42 })
		largeShape[uint64](t, r, sort, sortcase.Uniform, 1_500_000_000)
		largeShape[uint32](t, r, sort, sortcase.Uniform, past32)
	})
}

// TestRadixLargeSlices holds the GPU and the CPU to one answer.
func TestRadixLargeSlices(t *testing.T) {
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		requireLarge(t, b)
		const n = 1<<25 + 3
		sort := func(e *module.Engine) ([]float32, []uint64) {
			keys, values := sortcase.Keys[float32](sortcase.RandomBits, n, 1), sortcase.Keys[uint64](sortcase.Uniform, n, 2)
			require.NoError(t, radix.SortPairs(t.Context(), keys, values, radix.On(e)))
			return keys, values
		}
		wantKeys, wantValues := sort(testkit.Open(t, engine.Config{Backend: engine.CPU}))
		keys, values := sort(b.Engine)
		require.NoError(t, sortcase.Diff(wantKeys, keys))
		require.NoError(t, sortcase.Diff(wantValues, values))
	})
}

// A largeRig has pinned room for a window of keys and one of positions.
type largeRig struct {
	engine          *module.Engine
	keys, positions []uint64
	turn            int // rotates the key types among the shapes
}

func newLargeRig(t *testing.T, b testkit.Backend, window int) *largeRig {
	pinned, err := module.Pinned[uint64](t.Context(), b.Engine, 2*window)
	require.NoError(t, err)
	return &largeRig{engine: b.Engine, keys: pinned.Elements()[:window], positions: pinned.Elements()[window:]}
}

var largeTypes = []func(*testing.T, *largeRig, radixCall, sortcase.Shape, int){
	largeShape[uint32], largeShape[uint64], largeShape[float32], largeShape[int64],
	largeShape[int32], largeShape[float64], largeShape[uint16],
}

// everyShape sorts each shape as keys and with positions, for some key types.
func (r *largeRig) everyShape(t *testing.T, n, types int) {
	for _, shape := range sortcase.Shapes {
		for range types {
			for _, op := range []radixOp{opSort, []radixOp{opPairs, opPairs, opArgsort}[r.turn%3]} {
				r.turn++
				largeTypes[r.turn%len(largeTypes)](t, r, radixCall{op: op, descending: r.turn%5 == 0}, shape, n)
			}
		}
	}
}

func largeShape[K radix.Key](t *testing.T, r *largeRig, c radixCall, shape sortcase.Shape, n int) {
	checkLarge[K, uint32](t, r, c, string(shape), n, sortcase.At[K](shape, n, 1))
}

// checkLarge makes the call on key(0), ..., key(n-1), with positions of type P.
//
// Keys alone must end in order, with the same sum of hashes. Positions must end
// beside their keys, in strict order of key and then position, which also
// proves that none is lost.
func checkLarge[K radix.Key, P uint32 | uint64](t *testing.T, r *largeRig, c radixCall, name string, n int, key func(int) K) {
	c.form = formBuffers
	t.Run(fmt.Sprintf("%T,%s,n=%d,%v", K(0), name, n, c), func(t *testing.T) {
		keys := newLargeArray[K](t, r.engine, r.keys, n)
		var positions largeArray[P]
		if c.op != opSort {
			positions = newLargeArray[P](t, r.engine, r.positions, n)
		}
		window := len(r.keys)

		var before uint64
		for lo := 0; lo < n; lo += window {
			hi := min(lo+window, n)
			before += sumOver(hi-lo, func(from, to int) (sum uint64) {
				for i := from; i < to; i++ {
					k := key(lo + i)
					keys.window[i] = k
					sum += sortcase.Mix(sortcase.Bits(k))
				}
				for i := from; i < to && c.op == opPairs; i++ {
					positions.window[i] = P(lo + i)
				}
				return sum
			})
			keys.upload(t, lo, hi)
			if c.op == opPairs {
				positions.upload(t, lo, hi)
			}
		}

		switch c.op {
		case opSort:
			requireRoom(t, n, radix.SortBuffer(t.Context(), keys.buffer, c.options()...))
		case opPairs:
			requireRoom(t, n, radix.SortPairsBuffer(t.Context(), keys.buffer, positions.buffer, c.options()...))
		case opArgsort:
			requireRoom(t, n, radix.ArgsortBuffer(t.Context(), positions.buffer, keys.buffer, c.options()...))
		}

		// Windows overlap by one element, so that every neighbour is compared.
		compare := sortcase.Compare[K](orderOf[K](c))
		var after uint64
		for lo := 0; lo == 0 || lo+1 < n; lo += window - 1 {
			hi := min(lo+window, n)
			keys.download(t, lo, hi)
			after += hashOf(keys.window[min(lo, 1) : hi-lo])
			var faults uint64
			if c.op == opSort {
				faults = countDescents(keys.window[:hi-lo], compare)
			} else {
				positions.download(t, lo, hi)
				beside := keys.window
				if c.op == opArgsort {
					beside = nil
				}
				faults = countMisplaced(positions.window[:hi-lo], beside, n, key, compare)
			}
			require.Zero(t, faults, "elements out of place in [%d, %d)", lo, hi)
		}
		require.Equal(t, before, after, "the sum of the keys' hashes")
	})
}

func sumOver(n int, part func(lo, hi int) uint64) uint64 {
	var sum atomic.Uint64
	parallel.Ranges(parallel.Workers(n, 1<<14), n, func(_, lo, hi int) { sum.Add(part(lo, hi)) })
	return sum.Load()
}

func hashOf[K radix.Key](keys []K) uint64 {
	return sumOver(len(keys), func(lo, hi int) (sum uint64) {
		for _, k := range keys[lo:hi] {
			sum += sortcase.Mix(sortcase.Bits(k))
		}
		return sum
	})
}

func countDescents[K radix.Key](keys []K, compare func(a, b K) int) uint64 {
	return sumOver(len(keys)-1, func(lo, hi int) (faults uint64) {
		for i := lo; i < hi; i++ {
			if a, b := keys[i], keys[i+1]; sortcase.Bits(a) != sortcase.Bits(b) && compare(a, b) > 0 {
				faults++
			}
		}
		return faults
	})
}

// countMisplaced checks positions, and the keys beside them unless those are nil.
func countMisplaced[K radix.Key, P uint32 | uint64](positions []P, beside []K, n int, key func(int) K, compare func(a, b K) int) uint64 {
	return sumOver(len(positions), func(lo, hi int) (faults uint64) {
		var previous K
		for i := max(lo-1, 0); i < hi; i++ {
			k := key(int(positions[i]))
			wrong := uint64(positions[i]) >= uint64(n) || beside != nil && sortcase.Bits(beside[i]) != sortcase.Bits(k)
			if i >= max(lo, 1) {
				order := compare(previous, k)
				wrong = wrong || order > 0 || order == 0 && positions[i-1] >= positions[i]
			}
			if wrong {
				faults++
			}
			previous = k
		}
		return faults
	})
}

// A largeArray is a buffer, and a window on the host for any part of it.
type largeArray[T radix.Key] struct {
	buffer *module.Buffer[T]
	window []T
}

func newLargeArray[T radix.Key](t *testing.T, e *module.Engine, room []uint64, n int) largeArray[T] {
	buffer, err := module.Alloc[T](t.Context(), e, n)
	requireRoom(t, n, err)
	t.Cleanup(func() { require.NoError(t, buffer.Close()) })
	return largeArray[T]{buffer, unsafe.Slice((*T)(unsafe.Pointer(&room[0])), len(room))}
}

func (a largeArray[T]) upload(t *testing.T, lo, hi int) {
	require.NoError(t, viewOf(t, a.buffer, lo, hi).Upload(t.Context(), a.window[:hi-lo]))
}

func (a largeArray[T]) download(t *testing.T, lo, hi int) {
	require.NoError(t, viewOf(t, a.buffer, lo, hi).Download(t.Context(), a.window[:hi-lo]))
}
