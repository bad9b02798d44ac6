// Package refused has a comparator for each "want" comment: the one around or
// next after it must be refused at that line, in those words. The package does not compile.
package refused

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"time"

	"example.invalid/missing"
	"github.com/ptxsort/ptxsort/tools/gen-ptx/internal/translate/testdata/geo"
)

type T struct {
	N    int
	X, Y float64
	F    float32
	ID   [4]byte
}

var _ = undeclaredOrder

func Less(a, b T) bool { return true } // want write a func(a, b T) int

func Mixed(a T, b int) int { return 0 } // want write a func(a, b T) int

func Generic[E any](a, b E) int { return 0 } // want name a plain function

var Variable = func(a, b T) int { return 0 } // want declare it as func Variable(a, b T) int

func Pointers(a, b *T) int { return a.N - b.N } // want hold and pass the value itself

type named struct {
	ID   int
	Name string // want field Name holds a string, which cannot go to the GPU; keep text in a [N]byte
}

func UnusedString(a, b named) int { return a.ID - b.ID }

type stamped struct{ When time.Time } // want field When holds a *time.Location

func Time(a, b stamped) int { return 0 }

type tagged struct{ Tags [2][]int } // want an element of field Tags holds a []int

func Slices(a, b tagged) int { return 0 }

func Complex(a, b complex64) int { return 0 } // want use a struct of two floats

func Interface(a, b any) int { return 0 } // want use the concrete type

func Empty(a, b struct{}) int { return 0 } // want holds no data

func Wide(a, b [1025]byte) int { return 0 } // want larger than the limit of 1024 bytes

func HugeLocal(a, b T) int {
	var table [1 << 40]int // want larger than the limit of 1024 bytes
	return table[a.N]
}

var limit, table = 3, [2]int{1, 2}

func Global(a, b T) int { return a.N - limit } // want limit is a global variable

func GlobalTable(a, b T) int { return table[a.N] } // want make it a constant, a local variable

func GlobalWrite(a, b T) int { limit++; return 0 } // want limit is a global variable

func ForeignGlobal(a, b geo.Point) int { return int(geo.Origin.Manhattan()) } // want Origin is a global variable

func Map(a, b T) int { return map[int]int{1: 2}[a.N] } // want use a switch

func String(a, b T) int { return cmp.Compare(string(a.ID[:]), "x") } // want cannot go to the GPU

func StringIndex(a, b T) int { return int("abc"[a.N]) } // want holds a string

func Address(a, b T) int { p := &a; return p.N } // want &a holds a *T

func (t *T) key() int { return t.N }

func PointerMethod(a, b T) int { return a.key() } // want give it a value receiver

func Closure(a, b T) int { return func() int { return a.N }() } // want call it by name

func (t T) value() int { return t.N }

func MethodValue(a, b T) int { f := a.value; return f() } // want call it by name

func sum(xs ...int) int { return 0 } // want use an array

func Variadic(a, b T) int { return sum(a.N, b.N) }

func Spread(a, b T) int { return cmp.Or([]int{1}...) } // want list the arguments

func Slice(a, b T) int { return len(a.ID[1:]) } // want accepted only in bytes.Compare

func SliceLiteral(a, b T) int { return bytes.Compare(a.ID[:], []byte{1}) } // want write x[:] or x[i:j]

func Library(a, b T) int { return bits.Len(uint(a.N)) } // want math/bits.Len is not available on the GPU; write it out

func LibraryMethod(a, b time.Duration) int { return int(a.Abs()) } // want (time.Duration).Abs is not available

func Print(a, b T) int { println(a.N); return 0 } // want use min, max and len

func Panic(a, b T) int { panic("no") } // want return an order for this case too

func Defer(a, b T) int { defer a.value(); return 0 } // want only compute the result

func Goto(a, b T) int {
again:
	goto again // want use for
}

func TypeSwitch(a, b T) int {
	switch any(a).(type) { // want switch on a field
	}
	return 0
}

func even(n int) bool { return n == 0 || odd(n-1) }

func odd(n int) bool { return n != 0 && even(n-1) } // want even is recursive

func Recursive(a, b T) int { _ = even(a.N); return 0 }

func Mistyped(a, b T) int { return a.X } // want cannot use a.X

type broken struct{ N undefined } // want undefined: undefined

func BrokenType(a, b broken) int { return 0 }

func Missing(a, b T) int { return missing.Compare(a, b) } // want package example.invalid/missing does not load

func Fused(a, b T) int { return cmp.Compare(a.X*a.Y+1, b.X) } // want round it first, as float64(a.X * a.Y)

func FusedNegated(a, b T) int { return cmp.Compare(b.F-(-(a.F * 3)), 0) } // want as float32(a.F * 3)

func FusedHalf(a, b T) int { return cmp.Compare(a.X/2+a.Y, 0) } // want as float64(a.X / 2)

func FusedAssignment(a, b T) int {
	a.X += b.X * b.Y // want as float64(b.X * b.Y)
	return 0
}

func FusedLater(a, b T) int {
	var s [2]float64
	for range 2 {
		s[0]++
		s[0] *= a.X - 1 // want as float64(s[0] * (a.X - 1))
	}
	return 0
}

func area(t T) (n int, area float64) {
	area = t.X * t.Y // want Go may fuse this product into the sum at refused.go:
	return
}

func next(_ int, x float64) float64 { return x + 1 }

func FusedThroughCalls(a, b T) int { return cmp.Compare(next(area(a)), 0) }

func FusedThroughRange(a, b T) int {
	for _, t := range [1]T{{X: a.X * b.X}} { // want as float64(a.X * b.X)
		a.Y -= t.X
	}
	return 0
}

func DivisorInVariable(a, b T) int {
	d := 4.0
	return cmp.Compare(a.X/d+a.Y, 0) // want Go may find this divisor to be a constant power of two, multiply instead, and fuse
}

func divide(x, d float64) float64 { return x / d } // want round it first, as float64(x / d)

func DivisorThroughCall(a, b T) int { return cmp.Compare(divide(a.X, 4)+a.Y, 0) }

func four() float64 { return 4 }

func DivisorReturned(a, b T) int { return cmp.Compare(a.Y-a.X/four(), 0) } // want as float64(a.X / four())

func quarter[F ~float32 | ~float64](x, z F) F { return x/F(4) + z } // want as F(x / F(4))

func DivisorOfTypeParameter(a, b T) int { return cmp.Compare(quarter(a.X, a.Y), 0) }

func DivisorComputed(a, b T) int {
	d := 3.0
	a.X /= -(d + 5) // want this divisor
	return cmp.Compare(a.X+a.Y, 0)
}

func DivisorFromZero(a, b T) int {
	var d float64
	d++
	d++
	return cmp.Compare(a.X/d+a.Y, 0) // want this divisor
}

func DivisorFromOmittedField(a, b T) int { return cmp.Compare(a.X/(T{N: a.N}.Y+2)+a.Y, 0) } // want this divisor

func DivisorStoredInElement(a, b T) int {
	b.Y = 0.5
	return cmp.Compare(a.X/b.Y+a.Y, 0) // want this divisor
}

func DivisorInArray(a, b T) int { return cmp.Compare(a.X/[2]float64{3, 8}[1]+a.Y, 0) } // want this divisor

func DivisorFromLibrary(a, b T) int { return cmp.Compare(a.X/math.Floor(4.5)+a.Y, 0) } // want this divisor

func DivisorNarrowed(a, b T) int {
	d := 4.000000001
	return cmp.Compare(a.F/float32(d)+b.F, 0) // want this divisor
}

func DivisorFromInteger(a, b T) int {
	n := 3
	return cmp.Compare(a.X/float64(int(1)<<n)+a.Y, 0) // want this divisor
}

func DivisorCancels(a, b T) int { return cmp.Compare(a.X/float64(a.N-a.N+4)+a.Y, 0) } // want this divisor

func DivisorTested(a, b T) int {
	if n := a.N; n > 3 && n < 5 {
		return cmp.Compare(a.X/float64(a.N)+a.Y, 0) // want this divisor
	}
	return 0
}

func DivisorSwitchedOn(a, b T) int {
	switch a.N {
	case 4:
		return cmp.Compare(a.X/float64(a.N)+a.Y, 0) // want this divisor
	}
	return 0
}

func DivisorCounted(a, b T) int {
	for i := range 1 {
		a.Y += a.X / float64(i+2) // want this divisor
	}
	return cmp.Compare(a.Y, 0)
}

func Truncated(a, b T) int { return int(a.X - b.X) } // want compare math.Trunc(float64(a.X - b.X)) instead

func Clamped(a, b T) int { return int(uint8(max(0, min(a.X, 255)))) } // want is NaN or out of range

func HalfGuarded(a, b T) int {
	if a.X >= 0 || a.X < 256 {
		return int(uint8(a.X)) // want inside if a.X >= 0 && a.X < 256 {
	}
	return 0
}

func GuardRoundsUp(a, b T) int {
	if a.F >= 0 && a.F <= math.MaxInt32 {
		return int(int32(a.F)) // want a.F >= -2147483648 && a.F < 2147483648
	}
	return 0
}

func GuardOfAnother(a, b T) int {
	if a.X >= 0 && a.X < 9 {
		a := b
		return int(a.X) // want is NaN or out of range
	}
	return 0
}

func GuardOutdated(a, b T) (n int) {
	if a.X >= 0 && a.X < 9 {
		for range 2 {
			n += int(a.X) // want without changing it there
			a = b
		}
	}
	return n
}

func GuardFailed(a, b T) int {
	if a.X >= 0 && a.X < 9 {
		return 0
	} else {
		return int(a.X) // want is NaN or out of range
	}
}

// These are accepted.

func byArea(a, b T) int {
	left, right := a.X*a.Y, b.X*b.Y*2
	return cmp.Or(cmp.Compare(left, right), cmp.Compare(float64(left)+a.X/3, 0))
}

func ratio[F ~float32 | ~float64](x, y F) F { return x/y + x/F(3) }

func byRatio(a, b T) int {
	three, half := 3.0, 0.5
	var total float64
	for _, x := range [2]float64{b.X, b.Y} {
		total += x
	}
	sum := a.X/a.Y + a.X/three + a.X/(a.Y*2) + a.X/max(a.Y, 1) + a.X/math.Sqrt(b.Y) + a.X/total + float64(a.X/half)
	if a.N != 0 && a.ID[0] == 4 {
		sum += a.X / float64(a.N)
	}
	return cmp.Or(cmp.Compare(sum, ratio(b.X, b.Y)), cmp.Compare(a.X/half, b.X/half))
}

func byMean(a, b T) int { return cmp.Compare(a.X/float64(a.N+1)+a.Y, b.X/float64(max(a.N+b.N, 1))+b.Y) }

func byDistance(a, b geo.Point) int { return cmp.Compare(a.Manhattan(), b.Manhattan()) }
