package translate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A target is a loop or switch that a branch can name. Branches become gotos,
// which only leave blocks or enter one at its start: none passes a declaration.
type target struct {
	label string // in Go
	loop  bool
	jumps map[token.Token]string // the C++ labels of its branches, made at first use
}

// enter opens the block of a loop or switch, and returns the function that closes it.
func (t *translator) enter(label string, loop bool) (leave func()) {
	t.targets = append(t.targets, &target{label, loop, map[token.Token]string{}})
	if loop {
		t.size += inlineLimit
	}
	t.line("{")
	return func() {
		t.line("}")
		t.land(token.BREAK)
		t.targets = t.targets[:len(t.targets)-1]
	}
}

// land marks where the innermost target's break or continue arrives.
func (t *translator) land(branch token.Token) {
	jumps := t.targets[len(t.targets)-1].jumps
	if name, ok := jumps[branch]; ok {
		t.line("%s:;", name)
	}
}

func (t *translator) branch(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		t.refuse(s, "goto is not translated; use for, with break or continue and a label")
	}
	for _, target := range slices.Backward(t.targets) {
		if s.Label != nil && s.Label.Name != target.label || s.Tok == token.CONTINUE && !target.loop {
			continue
		}
		if target.jumps[s.Tok] == "" {
			target.jumps[s.Tok] = t.newName("l", s.Tok.String())
		}
		t.line("goto %s;", target.jumps[s.Tok])
		return
	}
}

func (t *translator) ifStatement(s *ast.IfStmt) {
	if s.Init != nil {
		t.line("{")
		defer t.line("}")
		t.statement(s.Init, "")
	}
	t.line("if (%s) {", t.expr(s.Cond).code)
	t.guards = append(t.guards, s)
	t.statements(s.Body.List)
	t.guards = t.guards[:len(t.guards)-1]
	if s.Else != nil {
		t.line("} else {")
		t.statement(s.Else, "")
	}
	t.line("}")
}

// switchStatement writes a chain of ifs. The default comes last, wherever it
// was, so a fallthrough may jump backwards.
func (t *translator) switchStatement(s *ast.SwitchStmt, label string) {
	leave := t.enter(label, false)
	t.statement(s.Init, "")
	test, tag := "", value{}
	if s.Tag != nil {
		tag = t.expr(s.Tag)
		test = t.hold(tag.code) + " == "
	}
	entries := make([]string, len(s.Body.List)+1) // labels of the clauses that are fallen into
	var order, defaults []int
	for i, clause := range s.Body.List {
		clause := clause.(*ast.CaseClause)
		if fallsThrough(clause) {
			entries[i+1] = t.newName("l", "fallthrough")
		}
		if clause.List == nil {
			defaults = append(defaults, i)
		} else {
			order = append(order, i)
		}
	}
	opening := "if"
	for _, i := range append(order, defaults...) {
		clause := s.Body.List[i].(*ast.CaseClause)
		var tests []string
		for _, v := range t.exprs(clause.List) {
			tests = append(tests, test+v.code)
			if s.Tag != nil {
				t.noteComparison(t.structureOf(s.Tag), tag, v)
			}
		}
		t.line("%s (%s) {", opening, cmp.Or(strings.Join(tests, " || "), "true"))
		opening = "} else if"
		if entries[i] != "" {
			t.line("%s:;", entries[i])
		}
		t.targets[len(t.targets)-1].jumps[token.FALLTHROUGH] = entries[i+1]
		t.statements(clause.Body)
	}
	if len(s.Body.List) > 0 {
		t.line("}")
	}
	leave()
}

func fallsThrough(clause *ast.CaseClause) (found bool) {
	ast.Inspect(clause, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BranchStmt:
			found = found || n.Tok == token.FALLTHROUGH
		case *ast.SwitchStmt:
			return false
		}
		return true
	})
	return found
}

func (t *translator) forStatement(s *ast.ForStmt, label string) {
	leave := t.enter(label, true)
	t.statement(s.Init, "")
	condition := "run.turn()"
	if s.Cond != nil {
		condition = t.expr(s.Cond).code + " && " + condition
	}
	t.line("while (%s) {", condition)
	t.statement(s.Body, "")
	t.land(token.CONTINUE)
	t.statement(s.Post, "")
	t.line("}")
	leave()
}

// rangeStatement ranges over an integer or an array. As in Go, the loop works
// on a copy of either, and counts in a variable that the body cannot change.
func (t *translator) rangeStatement(s *ast.RangeStmt, label string) {
	leave := t.enter(label, true)
	i, x := t.newName("t", ""), t.expr(s.X)
	var indexType, limit string
	var values []value
	if array, ok := t.structureOf(s.X).(*types.Array); ok {
		indexType, limit = "i64", fmt.Sprint(array.Len())
		// Go does not evaluate an array of which only the length is needed, unless it holds a call.
		if s.Value != nil && !isBlank(s.Value) || t.holdsCall(s.X) {
			x.code = t.hold(x.code)
		}
		values = []value{{i, anyConstant(s)}, {fmt.Sprintf("%s.at[%s]", x.code, i), x.from}}
	} else {
		indexType, limit = t.cxxType(s.X, t.typeOf(s.X)), t.hold(x.code)
		values = []value{{i, anyConstant(s)}}
	}
	t.line("for (%s %s = 0; %[2]s < %s && run.turn(); %[2]s++) {", indexType, i, limit)
	switch {
	case s.Value != nil && !isBlank(s.Value):
		t.assign([]ast.Expr{s.Key, s.Value}, values)
	case s.Key != nil:
		t.assign([]ast.Expr{s.Key}, values)
	}
	t.statement(s.Body, "")
	t.land(token.CONTINUE)
	t.line("}")
	leave()
}

func isBlank(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == "_"
}

// holdsCall reports whether e calls a function at run time.
func (t *translator) holdsCall(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if call, ok := n.(*ast.CallExpr); ok && t.info.Types[call].Value == nil && !t.info.Types[call.Fun].IsType() {
			return true
		}
	}
	return false
}
