package translate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
)

// This file finds the divisors that Go's compiler may fold to a power of two, after
// which it multiplies instead. It folds far more than the language's constants: it
// looks through variables and inlined calls, cancels integers as in n-n, and learns
// from tests such as n == 4. The search follows fusion's flows, and errs as that does.

// A constancy is the worst that the compiler may find a value to be.
type constancy int

const (
	varying constancy = iota // never a constant
	zero
	otherConstant
	powerOfTwo
)

// A literal is the origin of a value whose constancy is known.
type literal struct {
	place
	constancy
}

// A result is the origin of a value that is constant only if all its operands are.
type result struct {
	place
	operands []value
	same     bool // it is its one operand, perhaps rounded to a float
}

// literalOf returns the origin of the constant c. A float may yet be narrowed.
func literalOf(at place, c constant.Value) []origin {
	if c.Kind() == constant.Bool {
		return nil
	}
	x, _ := constant.Float64Val(constant.ToFloat(c))
	narrow, _ := constant.Float32Val(constant.ToFloat(c))
	isPower := func(x float64) bool {
		fraction, _ := math.Frexp(x)
		return math.Abs(fraction) == 0.5
	}
	switch {
	case x == 0:
		return zeroValue(at)
	case isPower(x) || isPower(float64(narrow)) || isPower(float64(float32(x))):
		return anyConstant(at)
	}
	return []origin{&literal{at, otherConstant}}
}

func zeroValue(at place) []origin   { return []origin{&literal{at, zero}} }
func anyConstant(at place) []origin { return []origin{&literal{at, powerOfTwo}} }

// resultOf returns the origin of what is computed from operands.
func (t *translator) resultOf(at place, operands ...value) *result {
	r := &result{place: at, operands: operands}
	t.fusion.results = append(t.fusion.results, r)
	return r
}

// arithmetic returns the origin of "x op y". Of integer operations, only adding, and
// subtracting a constant, are sure to leave a varying operand varying.
func (t *translator) arithmetic(at ast.Node, typ types.Type, x value, op token.Token, y value, right ast.Expr) []origin {
	if is(typ, types.IsFloat) || op == token.ADD || op == token.SUB && t.info.Types[right].Value != nil {
		return []origin{t.resultOf(at, x, y)}
	}
	return anyConstant(at)
}

// noteComparison records that in some branch, each of two integers may be known from the other.
func (t *translator) noteComparison(typ types.Type, x, y value) {
	if is(typ, types.IsInteger) {
		t.fusion.comparisons = append(t.fusion.comparisons, [2]value{x, y}, [2]value{y, x})
	}
}

// constancies holds those of results, variables, fields and functions.
type constancies map[origin]constancy

func (known constancies) of(from []origin) (worst constancy) {
	for _, o := range from {
		if l, ok := o.(*literal); ok {
			worst = max(worst, l.constancy)
		}
		worst = max(worst, known[o])
	}
	return worst
}

// fold spreads constancy along the flows, until nothing changes.
func (f *fusion) fold() constancies {
	known := constancies{}
	for changed := true; changed; {
		changed = false
		raise := func(o origin, c constancy) {
			if c > known[o] {
				known[o], changed = c, true
			}
		}
		for to, from := range f.inputs {
			if _, computed := to.(*result); !computed {
				raise(to, known.of(from))
			}
		}
		for _, r := range f.results {
			if r.same {
				raise(r, known.of(r.operands[0].from))
			} else if !slices.ContainsFunc(r.operands, func(v value) bool { return known.of(v.from) == varying }) {
				raise(r, powerOfTwo)
			}
		}
		for _, pair := range f.comparisons {
			c := known.of(pair[1].from)
			if c > zero {
				c = powerOfTwo // 3 < n && n < 5
			}
			for o := range f.behind(pair[0].from, map[origin]bool{}) {
				if v, ok := o.(*types.Var); ok && holdsIntegers(v.Type()) {
					raise(v, c)
				}
			}
		}
	}
	return known
}

// behind adds to seen all that the given origins are copied or computed from.
func (f *fusion) behind(from []origin, seen map[origin]bool) map[origin]bool {
	for _, o := range from {
		if !seen[o] {
			seen[o] = true
			f.behind(f.inputs[o], seen)
			if r, ok := o.(*result); ok {
				f.behind(list(r.operands).from, seen)
			}
		}
	}
	return seen
}

// holdsIntegers is false for a struct, since each field is an origin of its own.
func holdsIntegers(typ types.Type) bool {
	switch typ := typ.Underlying().(type) {
	case *types.Array:
		return holdsIntegers(typ.Elem())
	case *types.Interface: // a type parameter's constraint
		return true
	}
	return is(typ.Underlying(), types.IsInteger)
}
