package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A value is a translated expression.
type value struct {
	// code has exactly the C++ type for the Go type, and needs no parentheses as an operand.
	code string
	// from is where a number in it may come from unchanged: see fusion.
	from []origin
}

// apply calls a C++ function that may return any of its arguments.
func apply(function string, args ...value) value {
	v := list(args)
	return value{function + "(" + v.code + ")", v.from}
}

// list joins values with commas.
func list(values []value) (joined value) {
	var codes []string
	for _, v := range values {
		codes = append(codes, v.code)
		joined.from = append(joined.from, v.from...)
	}
	joined.code = strings.Join(codes, ", ")
	return joined
}

func (t *translator) exprs(es []ast.Expr) (values []value) {
	for _, e := range es {
		values = append(values, t.expr(e))
	}
	return values
}

func (t *translator) expr(e ast.Expr) value {
	t.size++
	if c := t.info.Types[e].Value; c != nil {
		return t.constant(e, t.structureOf(e), c)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.expr(e.X)
	case *ast.Ident:
		return t.variable(e)
	case *ast.SelectorExpr:
		return t.selector(e)
	case *ast.IndexExpr:
		t.cxxType(e, t.typeOf(e))
		array := t.expr(e.X)
		if t.info.Types[e.Index].Value != nil {
			return value{fmt.Sprintf("%s.at[%s]", array.code, t.count(e.Index)), array.from}
		}
		return value{fmt.Sprintf("element(run, %s, %s)", array.code, t.count(e.Index)), array.from}
	case *ast.CallExpr:
		return t.call(e)
	case *ast.CompositeLit:
		return t.literal(e)
	case *ast.UnaryExpr:
		return t.unary(e)
	case *ast.BinaryExpr:
		return t.binary(e, e.X, e.Op, e.Y)
	case *ast.StarExpr:
		t.structureOf(e.X)
	case *ast.TypeAssertExpr:
		t.structureOf(e.X)
	}
	t.structureOf(e) // refuses with advice that fits the type
	t.refuse(e, "%s cannot be translated; use numbers, bools, arrays and structs", types.ExprString(e))
	return value{}
}

// constant spells c as a value of a basic type.
func (t *translator) constant(at place, typ types.Type, c constant.Value) value {
	text := c.ExactString()
	switch {
	case is(typ, types.IsBoolean):
		return value{code: text}
	case is(typ, types.IsFloat):
		text = strconv.FormatFloat(rounded(c, typ), 'x', -1, 64)
	default:
		text = constant.ToInt(c).ExactString()
		if n, fits := constant.Int64Val(constant.ToInt(c)); !fits || n == math.MinInt64 {
			text += "ull"
		}
	}
	return value{fmt.Sprintf("%s(%s)", t.cxxType(at, typ), text), literalOf(at, c)}
}

// rounded returns the constant c as a value of a float type. No constant is -0.
func rounded(c constant.Value, typ types.Type) float64 {
	x, _ := constant.Float64Val(constant.ToFloat(c))
	if Sizes.Sizeof(typ) == 4 {
		narrow, _ := constant.Float32Val(constant.ToFloat(c))
		x = float64(narrow)
	}
	if x == 0 {
		return 0
	}
	return x
}

// count translates an index or a shift count. A constant one may be of any numeric kind.
func (t *translator) count(e ast.Expr) string {
	if c := t.info.Types[e].Value; c != nil {
		return constant.ToInt(c).ExactString() + "u"
	}
	return t.expr(e).code
}

func (t *translator) variable(id *ast.Ident) value {
	obj := t.info.Uses[id]
	if name, ok := t.vars[obj]; ok {
		return value{name, []origin{obj}}
	}
	if _, ok := obj.(*types.Var); !ok {
		t.structureOf(id)
	}
	t.refuse(id, "%s is a global variable, which the GPU cannot see; make it a constant, a local variable or a field of the element", id.Name)
	return value{}
}

func (t *translator) selector(e *ast.SelectorExpr) value {
	selection := t.info.Selections[e]
	if selection == nil {
		return t.variable(e.Sel) // of another package
	}
	t.cxxType(e, t.typeOf(e))
	v, typ := t.expr(e.X), t.typeOf(e.X)
	for _, i := range selection.Index() {
		v, typ = t.field(v, typ, i)
	}
	return v
}

// field selects the field i of v, a struct of type typ.
func (t *translator) field(v value, typ types.Type, i int) (value, types.Type) {
	s := typ.Underlying().(*types.Struct)
	return value{v.code + "." + member(s, i), append(slices.Clip(v.from), s.Field(i).Origin())}, t.substitute(s.Field(i).Type())
}

func isTuple(typ types.Type) bool {
	_, ok := typ.(*types.Tuple)
	return ok
}

// spread takes apart results, a variable that holds the several results of call.
func (t *translator) spread(call ast.Expr, results value) (values []value) {
	s := t.structureOf(call).(*types.Struct)
	for i := range s.NumFields() {
		v, _ := t.field(results, s, i)
		values = append(values, v)
	}
	return values
}

// literal translates an array or struct literal, with or without keys.
func (t *translator) literal(e *ast.CompositeLit) value {
	name := t.cxxType(e, t.typeOf(e))
	s, _ := t.structureOf(e).(*types.Struct)
	var parts []value
	i := 0
	for _, part := range e.Elts {
		if pair, ok := part.(*ast.KeyValueExpr); ok {
			i, part = t.position(s, pair.Key), pair.Value
		}
		for len(parts) <= i {
			parts = append(parts, value{code: "{}"})
		}
		parts[i] = t.expr(part)
		i++
	}
	from := list(parts).from
	if array, _ := t.structureOf(e).(*types.Array); s != nil && len(e.Elts) < s.NumFields() || s == nil && int64(len(e.Elts)) < array.Len() {
		from = append(from, zeroValue(e)...) // for what it leaves out
	}
	if s == nil {
		return value{"(" + name + "{{" + list(parts).code + "}})", from}
	}
	for i := range slices.Backward(parts) {
		if Sizes.Sizeof(s.Field(i).Type()) == 0 {
			parts = slices.Delete(parts, i, i+1)
		}
	}
	return value{"(" + name + "{" + list(parts).code + "})", from}
}

// position returns the field of s that a literal's key names or, if s is nil, the index.
func (t *translator) position(s *types.Struct, key ast.Expr) int {
	if s == nil {
		i, _ := constant.Int64Val(constant.ToInt(t.info.Types[key].Value))
		return int(i)
	}
	return slices.IndexFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return f.Id() == t.info.Uses[key.(*ast.Ident)].Id() })
}

func (t *translator) unary(e *ast.UnaryExpr) value {
	typ := t.cxxType(e, t.typeOf(e)) // refuses &x
	x := t.expr(e.X)                 // refuses <-x
	switch e.Op {
	case token.SUB:
		if is(t.structureOf(e), types.IsInteger) {
			x.from = anyConstant(e) // as in n + -n
		}
		return apply("neg", x)
	case token.XOR:
		return value{fmt.Sprintf("%s(~%s)", typ, x.code), anyConstant(e)}
	case token.NOT:
		return value{code: "(!" + x.code + ")"}
	}
	return x
}

// binary translates "left op right", which is all or part of the given syntax.
func (t *translator) binary(at ast.Node, left ast.Expr, op token.Token, right ast.Expr) value {
	x := t.expr(left)
	if op == token.SHL || op == token.SHR {
		return value{fmt.Sprintf(operators[op], x.code, t.count(right)), anyConstant(at)}
	}
	y, typ := t.expr(right), t.structureOf(left)
	code := fmt.Sprintf(operators[op], x.code, y.code)
	switch op {
	case token.AND, token.OR, token.XOR, token.AND_NOT:
		code = t.cxxType(left, typ) + code
	case token.ADD, token.SUB:
		t.noteSum(at, typ, x, y)
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ, token.LAND, token.LOR:
		t.noteComparison(typ, x, y)
		return value{code: code}
	}
	return value{code, append(t.arithmetic(at, typ, x, op, y, right), t.productOf(at, left, op, right, y)...)}
}

// operators holds the C++ for Go's binary operators. Structs and arrays define only ==.
var operators = map[token.Token]string{
	token.ADD: "add(%s, %s)", token.SUB: "sub(%s, %s)", token.MUL: "mul(%s, %s)",
	token.QUO: "quo(run, %s, %s)", token.REM: "rem(run, %s, %s)",
	token.SHL: "shl(run, %s, %s)", token.SHR: "shr(run, %s, %s)",
	token.AND: "(%s & %s)", token.OR: "(%s | %s)", token.XOR: "(%s ^ %s)", token.AND_NOT: "(%s & ~%s)",
	token.LAND: "(%s && %s)", token.LOR: "(%s || %s)",
	token.EQL: "(%s == %s)", token.NEQ: "(!(%s == %s))",
	token.LSS: "(%s < %s)", token.LEQ: "(%s <= %s)", token.GTR: "(%s > %s)", token.GEQ: "(%s >= %s)",
}
