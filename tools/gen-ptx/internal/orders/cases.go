package orders

import (
	"bytes"
	"cmp"
	"math"
)

// byCase is the comparator that its arguments' Case selects. Each is consistent.
func byCase(a, b Row) int {
	switch a.Case {
	case 0:
		return cmp.Compare(a.I64, b.I64)
	case 1:
		return cmp.Compare(b.F32, a.F32)
	case 2:
		return cmp.Or(cmp.Compare(a.U8, b.U8), cmp.Compare(b.F64, a.F64), cmp.Compare(a.N, b.N))
	case 3:
		return int(a.I16) - int(b.I16)
	case 4:
		return byFlagThenLess(a, b)
	case 5:
		return cmp.Compare(math.Abs(a.F64), math.Abs(b.F64))
	case 6:
		return bytes.Compare(a.ID[:], b.ID[:])
	case 7:
		return bytes.Compare(a.ID[a.U8&1:1+a.U16%5], b.ID[b.U8&1:1+b.U16%5])
	case 8:
		return cmp.Compare(a.norm(), Point.norm(b.Point))
	case 9:
		return byGrid(a, b)
	case 10:
		return pair[int8, float32]{a.I8, a.F32}.compare(pair[int8, float32]{b.I8, b.F32})
	case 11:
		return byMethod(level(a.U16), level(b.U16))
	case 12:
		return cmp.Compare(narrowWrap(a), narrowWrap(b))
	case 13:
		return cmp.Compare(wideWrap(a), wideWrap(b))
	case 14:
		return cmp.Compare(shifts(a), shifts(b))
	case 15:
		return cmp.Compare(quotients(a), quotients(b))
	case 16:
		return cmp.Compare(masks(a), masks(b))
	case 17:
		return cmp.Compare(constants(a), constants(b))
	case 18:
		return cmp.Compare(integerConversions(a), integerConversions(b))
	case 19:
		return cmp.Compare(floatConversions(a), floatConversions(b))
	case 20:
		return cmp.Compare(truncations(a), truncations(b))
	case 21:
		return cmp.Compare(1/min(a.X, a.Y, a.F32), 1/min(b.X, b.Y, b.F32)) // the quotient tells the zeros apart
	case 22:
		return cmp.Compare(1/max(a.F64, float64(a.X)), 1/max(b.F64, float64(b.X)))
	case 23:
		return cmp.Compare(1/cmp.Or(a.X, a.Y), 1/cmp.Or(b.X, b.Y))
	case 24:
		return cmp.Compare(unfused(a), unfused(b))
	case 25:
		return cmp.Compare(roundings(a), roundings(b))
	case 26:
		return equalities(a) - equalities(b)
	case 27:
		return copies(a) - copies(b)
	case 28:
		return cmp.Compare(shadows(a), shadows(b))
	case 29:
		return assignments(a) - assignments(b)
	case 30:
		return switches(a) - switches(b)
	case 31:
		return loops(a) - loops(b)
	case 32:
		return ranges(a) - ranges(b)
	case 33:
		return cmp.Compare(results(a), results(b))
	case 34:
		return cmp.Compare(größe(a), größe(b))
	case 35:
		return cmp.Compare(literals(a), literals(b))
	case 36:
		return cmp.Compare(generics(a), generics(b))
	}
	return failures(a, b)
}

// cases is the number of consistent comparators. The next ones are in failures.
const cases = 37

// The comparators that Go would not finish, for some rows.
const (
	dividesByZero = cases + iota
	remainderOfZero
	shiftsBackwards
	indexesOutside
	storesOutside
	slicesOutside
	discardsFailure
	loopsForever
)

func failures(a, b Row) int {
	switch a.Case {
	case dividesByZero:
		return cmp.Compare(a.I32/int32(a.I8), b.I32/int32(b.I8))
	case remainderOfZero:
		return cmp.Compare(a.U64%uint64(a.U8), b.U64%uint64(b.U8))
	case shiftsBackwards:
		return cmp.Compare(a.U32<<a.I8, b.U32>>b.N)
	case indexesOutside:
		return int(a.ID[a.I64]) - int(b.Grid[b.U64][b.I8])
	case storesOutside:
		a.ID[b.N]++
		return bytes.Compare(a.ID[:], b.ID[:])
	case slicesOutside:
		return bytes.Compare(a.ID[a.I8:], b.ID[b.U8:b.U64])
	case discardsFailure:
		for range a.Grid[a.I8] { // not evaluated
			a.I16++
		}
		for range a.Grid[max(a.I8, 0)] { // evaluated
			a.I16++
		}
		return cmp.Or(int(a.I16)-int(b.I16), 1/b.N)
	}
	for a.U8 == 1 && b.U8 == 1 {
		a.N++
	}
	return int(a.U8) - int(b.U8)
}

func byFlagThenLess(a, b Row) int {
	if a.Flag != b.Flag {
		if a.Flag {
			return -1
		}
		return 1
	} else if x, y := a.F32, b.F32; cmp.Less(x, y) {
		return math.MinInt
	} else if cmp.Less(y, x) {
		return 1 << 32
	}
	return 0
}

func byGrid(a, b Row) int {
	for i, row := range a.Grid {
		for j := range row {
			if c := cmp.Compare(row[j], b.Grid[i][j]); c != 0 {
				return c
			}
		}
	}
	return 0
}

func (p Point) norm() float32 { return float32(p.X*p.X) + float32(p.Y*p.Y) }

type pair[A, B cmp.Ordered] struct {
	first  A
	second B
}

func (p pair[A, B]) compare(q pair[A, B]) int {
	return cmp.Or(cmp.Compare(p.first, q.first), cmp.Compare[B](p.second, q.second))
}

type level uint16

func (l level) compare(m level) int { return int(m%7) - int(l%7) } //nolint:unused // byMethod calls it

func byMethod[T interface{ compare(T) int }](a, b T) int { return a.compare(b) }
