package orders

import (
	"math"
	"math/rand/v2"
	"reflect"
	"unsafe"
)

var (
	extremeInts = []int64{
		0, 1, -1, 2, 3, 4, 5, 7, 8, 31, 32, 33, 63, 64, 65, math.MinInt8, math.MaxInt8, math.MaxUint8, math.MinInt16, math.MaxInt16,
		math.MinInt32, math.MaxInt32, math.MaxUint32, 1<<24 + 1, 1<<53 + 1, math.MinInt64, math.MinInt64 + 1<<39 + 1, math.MaxInt64,
	}
	extremeFloats = []float64{
		0, math.Copysign(0, -1), 1, 0.1, 25.5, 1 << 63, 1 << 64, math.NaN(), math.Inf(1),
		math.MaxFloat32, math.MaxFloat64, math.SmallestNonzeroFloat32, 3 * math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64,
	}
)

// random returns elements in which most numbers are extreme or repeated.
func random[T any](n, seed int) []T {
	rng := rand.New(rand.NewPCG(4, uint64(seed)))
	elements := make([]T, n)
	for i := range elements {
		randomize(rng, reflect.ValueOf(&elements[i]).Elem())
	}
	return elements
}

func randomRows(n, selector int) []Row {
	rows := random[Row](n, selector)
	for i := range rows {
		rows[i].Case = uint8(selector)
	}
	return rows
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(s[0])))
}

func randomize(rng *rand.Rand, v reflect.Value) {
	integer, float := int64(rng.Uint64())>>rng.IntN(64), rng.NormFloat64()*10
	switch rng.IntN(4) {
	case 0:
		integer, float = rng.Int64N(3)-1, 0
	case 1, 2:
		integer, float = extremeInts[rng.IntN(len(extremeInts))], extremeFloats[rng.IntN(len(extremeFloats))]
	}
	switch {
	case !v.CanSet():
	case v.CanInt():
		v.SetInt(integer)
	case v.CanUint():
		v.SetUint(uint64(integer))
	case v.CanFloat():
		v.SetFloat(math.Copysign(float, rng.NormFloat64()))
	case v.Kind() == reflect.Bool:
		v.SetBool(integer&1 == 0)
	case v.Kind() == reflect.Array:
		for _, element := range v.Seq2() {
			randomize(rng, element)
		}
	default:
		for _, field := range v.Fields() {
			randomize(rng, field)
		}
	}
}
