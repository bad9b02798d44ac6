package translate

import (
	"go/ast"
	"go/constant"
	"go/token"
)

func (t *translator) statements(list []ast.Stmt) {
	for _, s := range list {
		t.statement(s, "")
	}
}

// statement translates s, which may be nil. label is the Go label before it, if any.
func (t *translator) statement(s ast.Stmt, label string) {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		t.line("{")
		t.statements(s.List)
		t.line("}")
	case *ast.LabeledStmt:
		t.statement(s.Stmt, s.Label.Name)
	case *ast.DeclStmt:
		t.declaration(s.Decl.(*ast.GenDecl))
	case *ast.ExprStmt:
		t.line("(void)%s;", t.expr(s.X).code)
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			t.assign(s.Lhs, t.values(s.Rhs))
		} else {
			t.assign(s.Lhs, []value{t.binary(s, s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, s.Rhs[0])})
		}
	case *ast.IncDecStmt:
		x, typ, op := t.expr(s.X), t.structureOf(s.X), "add"
		if s.Tok == token.DEC {
			op = "sub"
		}
		t.noteSum(s, typ, x)
		t.flow(t.variableOf(s.X), t.resultOf(s, x))
		t.line("%s = %s;", x.code, apply(op, x, t.constant(s, typ, constant.MakeInt64(1))).code)
	case *ast.ReturnStmt:
		t.returnStatement(s)
	case *ast.IfStmt:
		t.ifStatement(s)
	case *ast.SwitchStmt:
		t.switchStatement(s, label)
	case *ast.ForStmt:
		t.forStatement(s, label)
	case *ast.RangeStmt:
		t.rangeStatement(s, label)
	case *ast.BranchStmt:
		t.branch(s)
	case *ast.TypeSwitchStmt:
		t.refuse(s, "a type switch needs an interface; switch on a field that tells the kinds apart")
	default:
		t.refuse(s, "go, defer, select and channels are not available on the GPU; only compute the result and return it")
	}
}

// declaration translates a var statement. Constants and types are spelled out where they are used.
func (t *translator) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		values := t.values(spec.Values)
		for i, name := range spec.Names {
			if values == nil {
				t.declareZero(t.info.Defs[name])
			} else {
				t.assign([]ast.Expr{name}, values[i:i+1])
			}
		}
	}
}

// values translates a list of expressions, or one call with several results.
func (t *translator) values(es []ast.Expr) []value {
	values := t.exprs(es)
	if len(es) == 1 && isTuple(t.info.TypeOf(es[0])) {
		return t.spread(es[0], value{t.hold(values[0].code), values[0].from})
	}
	return values
}

// assign stores values in old or new variables. As in Go, every index on the
// left and every value is evaluated before anything is stored.
func (t *translator) assign(left []ast.Expr, values []value) {
	places := make([]string, len(left)) // "" for a new variable or _
	for i, e := range left {
		id, plain := ast.Unparen(e).(*ast.Ident)
		if !plain || t.info.Uses[id] != nil {
			places[i] = t.expr(e).code
		}
		if len(left) == 1 {
			break
		}
		if !plain {
			reference := t.newName("t", "")
			t.line("auto& %s = %s;", reference, places[i])
			places[i] = reference
		}
		values[i].code = t.hold(values[i].code)
	}
	for i, e := range left {
		v := t.variableOf(e)
		switch {
		case places[i] != "":
			t.line("%s = %s;", places[i], values[i].code)
		case v == nil || v.Name() == "_":
			t.line("(void)%s;", values[i].code)
			continue
		default:
			t.declare(v, values[i].code)
		}
		t.flow(v, values[i].from...)
	}
}

func (t *translator) returnStatement(s *ast.ReturnStmt) {
	values := t.values(s.Results)
	if values == nil {
		for v := range t.fn.Signature().Results().Variables() {
			values = append(values, value{t.vars[v], []origin{v}})
		}
	}
	v := list(values)
	t.flow(t.fn, v.from...)
	if len(values) > 1 {
		v.code = "{" + v.code + "}"
	}
	t.line("return %s;", v.code)
}
