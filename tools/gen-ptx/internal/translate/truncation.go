package translate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// checkInRange refuses e, a conversion of the float x to an integer, unless
// enclosing ifs hold x between constants that fit. Go leaves the result for any
// other x, NaN included, to the platform; min and max do not exclude NaN.
func (t *translator) checkInRange(e *ast.CallExpr, x value) {
	to := t.structureOf(e)
	bits := uint(8 * Sizes.Sizeof(to))
	one := constant.MakeInt64(1)
	least, limit := constant.MakeInt64(0), constant.Shift(one, token.SHL, bits)
	if !is(to, types.IsUnsigned) {
		limit = constant.Shift(one, token.SHL, bits-1)
		least = constant.UnaryOp(token.SUB, limit, 0)
	}

	var above, below bool
	for _, guard := range t.guards {
		if t.changes(guard.Body, e.Args[0]) {
			continue
		}
		for _, test := range conjuncts(guard.Cond) {
			switch op, bound := t.bound(test, x); op {
			case token.GTR, token.GEQ:
				above = above || constant.Compare(bound, token.GEQ, least)
			case token.LSS:
				below = below || constant.Compare(bound, token.LEQ, limit)
			case token.LEQ:
				below = below || constant.Compare(bound, token.LSS, limit)
			}
		}
	}
	if !above || !below {
		t.refuse(e, "%[1]s depends on the processor if %[2]s is NaN or out of range; compare math.Trunc(float64(%[2]s)) instead, or convert it inside if %[2]s >= %[3]s && %[2]s < %[4]s { ... }, without changing it there",
			types.ExprString(e), types.ExprString(e.Args[0]), least, limit)
	}
}

// conjuncts returns the binary expressions that hold whenever condition does.
func conjuncts(condition ast.Expr) []*ast.BinaryExpr {
	e, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	switch {
	case !ok:
		return nil
	case e.Op == token.LAND:
		return append(conjuncts(e.X), conjuncts(e.Y)...)
	}
	return []*ast.BinaryExpr{e}
}

// mirrored holds, for each ordering, the one that takes its operands swapped.
var mirrored = map[token.Token]token.Token{token.LSS: token.GTR, token.LEQ: token.GEQ, token.GTR: token.LSS, token.GEQ: token.LEQ}

// bound reads test as "x op constant". If it is not that, op is token.ILLEGAL.
func (t *translator) bound(test *ast.BinaryExpr, x value) (op token.Token, c constant.Value) {
	operand, op, c := test.X, test.Op, t.info.Types[test.Y].Value
	if c == nil {
		operand, op, c = test.Y, mirrored[op], t.info.Types[test.X].Value
	}
	if c == nil || t.expr(operand).code != x.code {
		return token.ILLEGAL, nil
	}
	return op, constant.MakeFloat64(rounded(c, t.structureOf(operand)))
}

// changes reports whether block writes a variable that e reads.
func (t *translator) changes(block *ast.BlockStmt, e ast.Expr) bool {
	written := t.assigned(block)
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && written[t.info.Uses[id]] {
			return true
		}
	}
	return false
}
