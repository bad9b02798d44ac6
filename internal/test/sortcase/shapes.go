// Package sortcase gives tests their inputs and the right answers. Its
// reference order is written from the contracts, on cmp.Compare and the
// standard library's stable sort, and shares no logic with the back ends.
package sortcase

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// Shape is a distribution of keys.
type Shape string

// The shapes. Each suits every key type.
const (
	Uniform      Shape = "uniform"       // random bits; for floats, random in [0, 1)
	RandomBits   Shape = "random-bits"   // the same for floats too: every exponent, and NaNs
	Normal       Shape = "normal"        // a bell around zero
	Zipf         Shape = "zipf"          // a few heavy hitters and a long tail
	FewUnique    Shape = "few-unique"    // 256 values
	Sorted       Shape = "sorted"        // rising evenly through the type's range
	Reversed     Shape = "reversed"      // falling likewise
	NearlySorted Shape = "nearly-sorted" // sorted, but for one key in 64
	Equal        Shape = "equal"         // one value
	And3         Shape = "and3"          // each bit set with probability 1/8
	Narrow       Shape = "narrow"        // a day of microsecond timestamps
	Outliers     Shape = "outliers"      // 12-bit keys, and about three random ones
	Clusters     Shape = "clusters"      // five tight clusters, far apart
	Magnitudes   Shape = "magnitudes"    // every bit length equally likely
	Specials     Shape = "specials"      // extremes; for floats, NaNs, zeros, infinities and subnormals
)

// Shapes lists every shape.
var Shapes = []Shape{
	Uniform, RandomBits, Normal, Zipf, FewUnique, Sorted, Reversed, NearlySorted,
	Equal, And3, Narrow, Outliers, Clusters, Magnitudes, Specials,
}

// Keys returns n keys of a shape. They depend only on the arguments.
func Keys[K keybits.Number](shape Shape, n int, seed uint64) []K {
	keys := make([]K, n)
	Fill(keys, shape, seed)
	return keys
}

// Fill overwrites keys with what [Keys] returns, on all cores.
func Fill[K keybits.Number](keys []K, shape Shape, seed uint64) {
	key := At[K](shape, len(keys), seed)
	parallel.Ranges(parallel.Workers(len(keys), 1<<14), len(keys), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			keys[i] = key(i)
		}
	})
}

// At returns the function from i to Keys(shape, n, seed)[i], for inputs that are
// too large to keep.
func At[K keybits.Number](shape Shape, n int, seed uint64) func(i int) K {
	bits := generator(shape, keybits.Of[K](), max(n, 1), seed)
	return func(i int) K { return FromBits[K](bits(i, Mix(uint64(i)+seed<<40))) }
}

// generator returns the function from a position and a random word to the bits
// of a key.
func generator(shape Shape, o keybits.Order, n int, seed uint64) func(i int, r uint64) uint64 {
	width, isFloat := 8*o.Bytes, o.Kind == keybits.Float
	number := func(x float64) uint64 {
		switch {
		case !isFloat:
			return uint64(int64(x * float64(o.Sign()/8)))
		case width == 32:
			return uint64(math.Float32bits(float32(x)))
		}
		return math.Float64bits(x)
	}
	unit := func(r uint64) float64 { return float64(r>>11) * 0x1p-53 }
	step := math.MaxUint64 / uint64(n)
	rising := func(i int) uint64 {
		switch o.Kind {
		case keybits.Float:
			return number(float64(i - n/2))
		case keybits.Signed:
			return uint64(i)*step>>(64-width) ^ o.Sign()
		}
		return uint64(i) * step >> (64 - width)
	}
	uniform := func(_ int, r uint64) uint64 {
		if isFloat {
			return number(unit(r))
		}
		return r
	}

	switch shape {
	case Uniform:
		return uniform
	case RandomBits:
		return func(_ int, r uint64) uint64 { return r }
	case Normal:
		return func(_ int, r uint64) uint64 { return number(math.Sqrt2 * math.Erfinv(2*unit(r|1<<11)-1)) }
	case Zipf:
		logN := math.Log(float64(n))
		return func(_ int, r uint64) uint64 { return Mix(uint64(math.Exp(unit(r) * logN))) }
	case FewUnique:
		return func(_ int, r uint64) uint64 { return Mix(r & 255) }
	case Sorted:
		return func(i int, _ uint64) uint64 { return rising(i) }
	case Reversed:
		return func(i int, _ uint64) uint64 { return rising(n - 1 - i) }
	case NearlySorted:
		return func(i int, r uint64) uint64 {
			if r%64 == 0 {
				i = int(r / 64 % uint64(n))
			}
			return rising(i)
		}
	case Equal:
		return func(int, uint64) uint64 { return 42 }
	case And3:
		return func(_ int, r uint64) uint64 { return r & Mix(r) & Mix(^r) }
	case Narrow:
		return func(_ int, r uint64) uint64 { return 1_700_000_000_000_000 + r%86_400_000_000 }
	case Outliers:
		return func(_ int, r uint64) uint64 {
			if r/3 <= step {
				return Mix(r)
			}
			return r & 0xFFF
		}
	case Clusters:
		return func(_ int, r uint64) uint64 { return Mix(seed+r%5) + r>>(64-width/3) }
	case Magnitudes:
		return func(_ int, r uint64) uint64 { return r >> (64 - width) >> (Mix(r) % uint64(width)) }
	case Specials:
		magnitudes := []uint64{0, 0, 1, o.Sign() - 1, o.Sign() - 2}
		if isFloat {
			infinity := number(math.Inf(1))
			magnitudes = append(magnitudes, number(1), infinity-1, infinity, infinity+1, number(math.NaN()))
		}
		return func(_ int, r uint64) uint64 { return magnitudes[r/2%uint64(len(magnitudes))] | r%2*o.Sign() }
	}
	panic("sortcase: unknown shape " + shape)
}

// Mix is the SplitMix64 hash: a bijection with well scattered results.
func Mix(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Bits returns the bits of key, extended with zeros.
func Bits[K keybits.Number](key K) uint64 {
	switch p := unsafe.Pointer(&key); unsafe.Sizeof(key) {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
}

// FromBits returns the key whose bits are the low ones of bits.
func FromBits[K keybits.Number](bits uint64) (key K) {
	switch p := unsafe.Pointer(&key); unsafe.Sizeof(key) {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
	return key
}

// Sizes returns 0 to 3 and the neighbours of each tile's first two multiples.
func Sizes(tiles ...int) []int {
	sizes := []int{0, 1, 2, 3}
	for _, tile := range tiles {
		sizes = append(sizes, tile-1, tile, tile+1, 2*tile-1, 2*tile, 2*tile+1)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}
