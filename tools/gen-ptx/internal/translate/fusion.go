package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"path/filepath"
)

// fusion finds the float products that Go may fuse into a sum. It does so on
// some processors, also through variables and calls, unless a conversion rounds
// the product. The search errs towards refusal: it ignores the order of
// statements, and takes an array or struct, or a function's results, as one.
type fusion struct {
	inputs map[origin][]origin // what is stored in each variable, or returned by each function
	sums   []sum
}

// An origin is a *product, a variable, or a function that stands for its results.
type origin = place

// A product is a float multiplication.
type product struct {
	ast.Node
	rounded string // its portable spelling
}

// A sum is a float addition or subtraction.
type sum struct {
	ast.Node
	operands []origin
}

// flow records that values from the given origins reach to.
func (t *translator) flow(to origin, from ...origin) {
	t.fusion.inputs[to] = append(t.fusion.inputs[to], from...)
}

// noteSum records an addition or subtraction of values of the given type.
func (t *translator) noteSum(at ast.Node, typ types.Type, operands ...value) {
	if is(typ, types.IsFloat) {
		t.fusion.sums = append(t.fusion.sums, sum{at, list(operands).from})
	}
}

// productOf returns the origin of "left op right" if that is a float product.
// So is a division by a constant power of two, which the compiler makes into one.
func (t *translator) productOf(at ast.Node, left ast.Expr, op token.Token, right ast.Expr) []origin {
	typ := t.structureOf(left)
	if !is(typ, types.IsFloat) {
		return nil
	}
	multiplies := op == token.MUL
	if c := t.info.Types[right].Value; op == token.QUO && c != nil {
		fraction, _ := math.Frexp(rounded(c, typ))
		multiplies = math.Abs(fraction) == 0.5
	}
	if !multiplies {
		return nil
	}
	if _, assigns := at.(*ast.AssignStmt); assigns {
		if _, compound := right.(*ast.BinaryExpr); compound {
			right = &ast.ParenExpr{X: right}
		}
	}
	spelling := types.ExprString(&ast.BinaryExpr{X: left, Op: op, Y: right})
	return []origin{&product{at, fmt.Sprintf("%s(%s)", t.show(t.info.TypeOf(left)), spelling)}}
}

// checkFusion refuses the first product that can reach a sum.
func (t *translator) checkFusion() {
	seen := map[origin]bool{}
	for _, s := range t.fusion.sums {
		for queue := s.operands; len(queue) > 0; queue = queue[1:] {
			if p, ok := queue[0].(*product); ok {
				at := t.Position(s)
				t.refuse(p, "Go may fuse this product into the sum at %s:%d on some processors, which changes the result; round it first, as %s",
					filepath.Base(at.Filename), at.Line, p.rounded)
			}
			if !seen[queue[0]] {
				seen[queue[0]] = true
				queue = append(queue, t.fusion.inputs[queue[0]]...)
			}
		}
	}
}
