//nolint:gocritic,revive,staticcheck // odd code is what the translator is tested on
package orders

import (
	"bytes"
	"cmp"
	"math"
	"time"
)

// Each function here folds one corner of the language into a key.

func narrowWrap(r Row) int {
	r.U8++
	r.I8--
	return int(r.I8*r.I8+100) + int(-r.I16-r.I16) + int(r.U16*r.U16/3) + int((r.U8-200)/2) + int(-r.U8)
}

func wideWrap(r Row) int64 {
	return r.I64*r.I64 - r.I64 + int64(r.I32*r.I32+math.MaxInt32)/3 + int64(-r.N) + int64((r.U32-r.U32*7)/5) + int64(r.U64*0x9E3779B97F4A7C15>>1)
}

func shifts(r Row) int64 {
	n := r.U8 % 80
	var small uint8 = 1 << n
	r.I16 <<= n & 15
	return r.I64>>n + r.I64<<n + int64(r.I8>>n) + int64(r.I8<<n>>1) + int64(r.U32<<n) + int64(r.U16>>r.U64) +
		int64(r.I32>>int16(n)) + int64(r.I32<<r.U64) + int64(small) + int64(r.I16) + -1<<n + r.I64>>2.0
}

func quotients(r Row) int64 {
	if r.I8 == 0 || r.U8 == 0 {
		return r.I64 / -1
	}
	return r.I64/int64(r.I8) + r.I64%int64(r.I8) + int64(r.I32/int32(r.I8)) + int64(r.I32%int32(r.I8)) +
		int64(r.Grid[0][0]/r.I8) + int64(r.I16%-7) + int64(r.U64/uint64(r.U8)) + int64(r.U32/math.MaxUint32) + int64(r.U8%255)
}

func masks(r Row) uint64 {
	r.U32 &^= 0xF0F0
	r.U16 |= 3
	r.I8 ^= -128
	return r.U64&^uint64(r.U32) ^ uint64(^r.U8) | uint64(^r.I8&r.I8>>1) + uint64(^r.U16/2)
}

type weight float32

const (
	light weight = 1.0 / (3 + iota)
	heavy
)

func constants(r Row) float64 {
	const huge = 1 << 100
	switch {
	case r.I64 == math.MinInt64 || r.U64 == math.MaxUint64:
		return huge >> 98
	case r.F32 == math.SmallestNonzeroFloat32 || r.F64 == -math.MaxFloat64:
		return 'é' + float64(len("text"))
	case time.Duration(r.I64) > 1e3*time.Hour:
		return float64(weight(r.X) * light / heavy)
	}
	return float64(r.F32/0.1) + math.Pi + float64(r.I32/2e0) + 1/float64(r.Y*-1e-60)
}

func integerConversions(r Row) uint64 {
	return uint64(r.I8) + uint64(uint16(r.I8)) + uint64(int8(r.U64)) + uint64(int32(r.U32))>>3 + uint64(uint(r.I16)>>40) + uint64(uintptr(r.N)/3)
}

func floatConversions(r Row) float64 {
	switch r.U8 % 5 {
	case 0:
		return float64(float32(r.U64))
	case 1:
		return float64(r.U64) - float64(r.I64)
	case 2:
		return float64(float32(r.I64) + float32(r.U32))
	case 3:
		return float64(float32(r.I32))
	}
	return float64(float32(r.F64))
}

func truncations(r Row) (key int64) {
	if r.F64 >= -(1<<63) && r.F64 < 1<<63 {
		key = int64(r.F64)
	}
	if x := r.F32 * 10; 0 <= x && r.Flag {
		if 255 >= x {
			key += int64(uint8(x))
		}
	}
	if r.X > 0 && r.X < 1<<64 {
		key ^= int64(uint64(r.X))
	}
	return key
}

// unfused is 0, or NaN, unless a product keeps more bits than it should.
func unfused(r Row) float64 {
	square, narrow := float64(r.F64*r.F64), float32(r.X*r.Y)
	half := float32(r.F32 / 2)
	return float64(r.F64*r.F64) - square + float64(narrow-float32(r.Y*r.X)) + float64(half+half-r.F32)
}

func roundings(r Row) float64 {
	x := r.F64
	x--
	switch {
	case math.IsNaN(x) || math.IsInf(x, -1):
		return math.Inf(int(r.I8))
	case r.Flag:
		return math.Sqrt(x) / 3
	}
	return math.Floor(x) - math.Ceil(float64(r.X)) + math.Trunc(-x/3)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func equalities(r Row) int {
	same := r
	return bit(r == same) + 2*bit(r.Point != r.Path[0]) + 4*bit(r.Grid[0] == r.Grid[1]) + 8*bit(r.Path == [2]Point{}) +
		16*bit(cmp.Or(r.Path[1], r.Point) == r.Point) + 32*bit(bytes.Equal(r.ID[:1], r.ID[4:])) + 64*bit(!(r.X <= r.Y) == r.Flag)
}

func overwrite(grid [2][3]int8) int8 {
	grid[0][1] = 9
	return grid[0][1] + grid[1][1]
}

func copies(r Row) int {
	grid := r.Grid
	grid[1], r.Grid[0][0] = grid[0], 5
	changed := overwrite(grid)
	r.Point = Point{r.Y, r.X}
	return int(changed) + 3*int(grid[0][1]) + 5*int(grid[1][0]) + 7*int(r.Grid[1][0]) + bit(r.X < r.Y)
}

func shadows(r Row) int {
	x := r.N
	{
		x := x + 1
		r := x * 2
		if x := x + r; x > 0 {
			return x
		} else if r := x / 2; r%2 == 0 {
			return r
		}
	}
	x, y := x+1, x
	var cmp, bit = y, x
	return cmp*3 + bit
}

func assignments(r Row) int {
	i := r.U8 % 5
	i, r.ID[i] = (i+1)%5, 77
	r.ID[0], r.ID[i] = r.ID[i], r.ID[0]
	r.I8, r.I8 = 1, r.I8+2
	_, r.U16 = r.N, r.U16/2
	r.ID[i] *= 3
	return int(r.ID[0]) + 3*int(r.ID[1]) + 5*int(r.ID[2]) + 7*int(r.ID[i]) + int(r.I8) + int(r.U16)
}

func switches(r Row) (key int) {
	switch n := r.U8 % 8; n {
	case 0, 1:
		key++
		fallthrough
	default:
		n := key + 10
		key = n
		fallthrough
	case 2:
		if r.Flag {
			break
		}
		key += 100
	case r.ID[0] % 8:
		switch {
		case r.I8 < 0:
			key = 7
			fallthrough
		case r.I8 == 0:
			key *= 3
		}
	case 4:
	}
	switch r.Point {
	case r.Path[0], Point{}:
		key += 1000
	}
	switch r.Flag {
	default:
		key = -key
	}
	return key
}

func loops(r Row) (key int) {
	for x := r.U64; x != 0; x &= x - 1 {
		key++
	}
rows:
	for i, j := 0, 2; i < 2; i, j = i+1, j-1 {
		for k := 0; ; k++ {
			cell := r.Grid[i][k%3]
			switch {
			case k > j:
				continue rows
			case cell == -1:
				break rows
			case cell == 0:
				continue
			case cell == 1:
				break
			default:
				key += int(cell)
			}
			key *= 2
		}
	}
	for {
		if r.U16 /= 10; r.U16 == 0 {
			return key
		}
		key += 1000
	}
}

func ranges(r Row) (key int) {
	for i, v := range r.ID { // over a copy
		r.ID[(i+1)%5] = 0
		key += i * int(v)
	}
	for i := range r.I8 {
		r.I8 = 0
		i += 100
		key += int(i)
	}
	for range 3 {
		key *= 3
	}
	var last uint8
	for last = range 255 {
		if last == r.U8 {
			break
		}
	}
	var i int
	for i, r.Grid[0][i] = range r.Grid[1] {
		key += i
	}
	return key + int(last) + int(r.Grid[0][0]) + 2*int(r.Grid[0][1])
}

func divide(x, y int) (quotient, remainder int, ok bool) {
	if y == 0 {
		return
	}
	quotient, remainder = x%y, x/y
	return remainder, quotient, true
}

func halves(x uint32) (uint16, uint16) { return uint16(x >> 16), uint16(x) }

func swappedHalves(x uint32) (uint16, uint16) { return halves(x<<16 | x>>16) }

func choose(x, y int, first bool) int { return y + bit(first)*(x-y) }

func results(r Row) int {
	q, _, ok := divide(r.N, int(r.I8))
	var high, low = swappedHalves(r.U32)
	halves(r.U32)
	return q + bit(ok) + int(high/2-low) + cmp.Compare(halves(r.U32)) + choose(divide(int(r.I32), int(r.U8)))
}

// größe has names that mean something in C++. */ #error \
func größe(this Row) int {
	type class struct{ template, 名, 前, ſ int }
	run, NULL, __device__ := class{this.N, 1, 2, 3}, int(this.I8), int(this.U8)
	threadIdx, i64, add := run.名, run.前, run.ſ
	return run.template + NULL*threadIdx + __device__*i64 + add
}

func literals(r Row) int {
	type twin struct {
		X float32
		Y float32 `json:"y"`
	}
	table := [...]int16{5: -1, 9, 1: 4, r.I16}
	row := Row{U16: 7, N: 3, Path: [2]Point{1: {Y: 2}}, I32: r.I32}
	return int(table[r.U8%7]) + [2]int{3, 4}[r.U16&1] + int(row.U16) + int(row.I32) + row.N + len(table) + bit(row.Path[1].Y > twin(r.Point).X)
}

func clamp[T ~int8 | ~uint32 | ~float32](x, limit T) T { return max(min(x+1, limit), T(2.0)) }

func twice[T int8 | uint32](p pair[T, T]) pair[T, T] {
	return pair[T, T]{clamp(p.first*2, 100), p.second << 1}
}

func total[A [5]byte](array A) (sum int) {
	for i := range len(array) {
		sum += int(array[i])
	}
	return sum
}

func generics(r Row) float32 {
	p, q := twice(pair[int8, int8]{r.I8, r.I8}), twice(pair[uint32, uint32]{r.U32, r.U32})
	return float32(clamp(weight(r.X), 1e9)) + float32(p.first+p.second) + float32(q.first^q.second) + float32(total(r.ID))
}
