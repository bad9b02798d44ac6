package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
)

// fusion finds the float products that Go may fuse into a sum. It does so on
// some processors, also through variables and calls, unless a conversion rounds
// the product. The search errs towards refusal: it ignores the order of
// statements, and takes an array or struct, or a function's results, as one.
type fusion struct {
	inputs map[origin][]origin // what is stored in each variable, or returned by each function
	sums   []sum

	results     []*result
	comparisons [][2]value
}

// An origin is a *product, *literal or *result, a variable or field, or a function
// that stands for its results.
type origin = place

// A product is a float multiplication, or a division that may become one.
type product struct {
	ast.Node
	rounded string // its portable spelling
	divisor *value // or nil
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

// productOf returns the origin of "left op right" if that is a float product or
// quotient. y is the value of right.
func (t *translator) productOf(at ast.Node, left ast.Expr, op token.Token, right ast.Expr, y value) []origin {
	if !is(t.structureOf(left), types.IsFloat) || op != token.MUL && op != token.QUO {
		return nil
	}
	if _, assigns := at.(*ast.AssignStmt); assigns {
		if _, compound := right.(*ast.BinaryExpr); compound {
			right = &ast.ParenExpr{X: right}
		}
	}
	spelling := types.ExprString(&ast.BinaryExpr{X: left, Op: op, Y: right})
	p := &product{Node: at, rounded: fmt.Sprintf("%s(%s)", t.show(t.info.TypeOf(left)), spelling)}
	if op == token.QUO {
		p.divisor = &y
	}
	return []origin{p}
}

// checkFusion refuses the first product that can reach a sum.
func (t *translator) checkFusion() {
	seen, known := map[origin]bool{}, t.fusion.fold()
	for _, s := range t.fusion.sums {
		for queue := s.operands; len(queue) > 0; queue = queue[1:] {
			if p, ok := queue[0].(*product); ok && (p.divisor == nil || known.of(p.divisor.from) == powerOfTwo) {
				at, risk := t.Position(s), "Go may fuse this product"
				if p.divisor != nil {
					risk = "Go may find this divisor to be a constant power of two, multiply instead, and fuse the product"
				}
				t.refuse(p, "%s into the sum at %s:%d on some processors, which changes the result; round it first, as %s",
					risk, filepath.Base(at.Filename), at.Line, p.rounded)
			}
			if !seen[queue[0]] {
				seen[queue[0]] = true
				queue = append(queue, t.fusion.inputs[queue[0]]...)
			}
		}
	}
}
