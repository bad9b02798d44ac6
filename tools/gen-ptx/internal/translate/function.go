package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A function is a Go function, or an instance of a generic one, defined in C++.
type function struct {
	name string
	size int // expressions in it, calls expanded
}

// A frame is the state of a function while it is translated.
type frame struct {
	function
	fn      *types.Func
	info    *types.Info
	vars    map[types.Object]string // C++ names; one for each variable, so shadowing needs no care
	targets []*target               // the enclosing loops and switches, outermost first
	guards  []*ast.IfStmt           // the statements whose first branch encloses the present one
	body    strings.Builder
	depth   int // of indentation
}

// function defines fn, which is called at the given place, unless that is already done.
func (t *translator) function(at place, fn *types.Func, typeArgs []types.Type) *function {
	key := fmt.Sprint(fn.Pos(), typeArgs)
	for _, arg := range typeArgs {
		key += t.cxxType(at, arg) // local types may share a name
	}
	if f := t.functions[key]; f != nil {
		return f
	}
	if t.active[fn] {
		t.refuse(at, "%s is recursive, and a GPU thread's stack cannot grow; use a loop", fn.Name())
	}
	t.use(fn)
	d := t.decls[fn.Pos()]
	decl := d.nodes[0].(*ast.FuncDecl)
	if decl.Body == nil {
		t.refuse(at, "%s has no Go body; write it in Go", fn.Name())
	}

	sig := fn.Signature()
	for _, params := range []*types.TypeParamList{sig.RecvTypeParams(), sig.TypeParams()} {
		for param := range params.TypeParams() {
			t.typeArgs[param], typeArgs = typeArgs[0], typeArgs[1:]
		}
	}
	caller := t.frame
	t.frame = &frame{fn: fn, info: d.pkg.TypesInfo, vars: map[types.Object]string{}, depth: 1}
	t.active[fn] = true
	t.define(decl)
	f := &t.frame.function
	t.functions[key], t.active[fn], t.frame = f, false, caller
	return f
}

// define writes the function of the present frame.
func (t *translator) define(decl *ast.FuncDecl) {
	results := t.fn.Signature().Results()
	written := t.assigned(decl.Body)
	params := []string{"Run& run"}
	for _, v := range parameters(t.fn) {
		form := "const %s& %s"
		if written[v] {
			form = "%s %s"
		}
		params = append(params, fmt.Sprintf(form, t.cxxType(v, v.Type()), t.newVariable(v)))
	}
	for v := range results.Variables() {
		if v.Name() != "" {
			t.declareZero(v)
		}
	}
	result := t.resultType()
	t.statements(decl.Body.List)
	if n := len(decl.Body.List); results.Len() > 0 {
		if _, ok := decl.Body.List[n-1].(*ast.ReturnStmt); !ok {
			t.line("return {};  // after a loop that ran out of turns")
		}
	}
	t.name = t.newName("f", t.fn.Name())
	fmt.Fprintf(&t.source, "PTXSORT_DEVICE %s %s(%s) {\n%s}\n\n", result, t.name, strings.Join(params, ", "), &t.body)
}

// parameters returns fn's receiver, if it has one, and then its parameters.
func parameters(fn *types.Func) (vars []*types.Var) {
	if recv := fn.Signature().Recv(); recv != nil {
		vars = append(vars, recv)
	}
	return slices.AppendSeq(vars, fn.Signature().Params().Variables())
}

// resultType is the C++ type that the present function returns.
func (t *translator) resultType() string {
	switch results := t.fn.Signature().Results(); results.Len() {
	case 0:
		return "void"
	case 1:
		return t.cxxType(results.At(0), results.At(0).Type())
	default:
		return t.cxxType(results.At(0), results)
	}
}

func (t *translator) newVariable(v types.Object) string {
	t.vars[v] = t.newName("v", v.Name())
	return t.vars[v]
}

// declare declares the local variable v with an initial value.
func (t *translator) declare(v types.Object, value string) {
	t.line("%s %s = %s;", t.cxxType(v, v.Type()), t.newVariable(v), value)
}

func (t *translator) declareZero(v types.Object) {
	t.declare(v, "{}")
	t.flow(v, zeroValue(v)...)
}

// hold evaluates a value now, and returns a name for the copy.
func (t *translator) hold(value string) string {
	name := t.newName("t", "")
	t.line("const auto %s = %s;", name, value)
	return name
}

// line appends a line to the body, indenting by the braces at its ends.
func (t *translator) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if strings.HasPrefix(text, "}") {
		t.depth--
	}
	t.body.WriteString(strings.Repeat("  ", t.depth) + text + "\n")
	if strings.HasSuffix(text, "{") {
		t.depth++
	}
}
