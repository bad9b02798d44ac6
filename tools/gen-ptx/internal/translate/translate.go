// Package translate turns a Go comparator into C++ that gives the same result
// on a GPU, or refuses it with a position and advice.
//
// The accepted subset has no pointers, closures or globals, so its expressions
// have no side effects. That is why the C++ may evaluate operands in any order,
// pass arguments by reference, and run on past the place where Go would panic.
package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// inlineLimit is the number of expressions, calls expanded, above which the
// kernels call a comparator instead of holding a copy at each of their hundred
// comparisons. One with a loop is always called.
const inlineLimit = 80

// A Comparator is a translated func(a, b T) int.
type Comparator struct {
	// Element is T.
	Element types.Type
	// Source is C++ for the namespace of golang/operators.cuh. It declares the
	// type Element and i64 compare(const Element&, const Element&), which
	// returns 0 where Go would panic or loops too long.
	Source string
	// Uses names every declaration that Source depends on, as fingerprint.Sum takes them.
	Uses []string
}

// A refusal says why Go code cannot be translated. It travels as a panic from
// refuse to Translate.
type refusal struct {
	pos    token.Position
	reason string
}

func (r *refusal) Error() string { return fmt.Sprintf("%s: %s", r.pos, r.reason) }

// A translator holds the state of one translation.
type translator struct {
	*Package
	*frame // the function being translated

	source    strings.Builder           // finished definitions, each after those that it uses
	names     int                       // the number of C++ names made
	structs   map[string]string         // C++ names, by Go structure
	functions map[string]*function      // by Go name and type arguments
	active    map[*types.Func]bool      // the functions on the stack of frames
	typeArgs  map[types.Type]types.Type // of their type parameters
	uses      map[string]bool
	fusion    fusion
}

// Translate translates the function of the given name and all that it calls.
func (p *Package) Translate(name string) (c *Comparator, err error) {
	fn, err := p.lookup(name)
	if err != nil {
		return nil, err
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *refusal:
			err = r
		default:
			panic(r)
		}
	}()
	t := &translator{
		Package:   p,
		structs:   map[string]string{},
		functions: map[string]*function{},
		active:    map[*types.Func]bool{},
		typeArgs:  map[types.Type]types.Type{},
		uses:      map[string]bool{},
		fusion:    fusion{inputs: map[origin][]origin{}},
	}
	t.use(fn)
	element := t.elementOf(fn)
	entry := t.function(fn, fn, nil)
	t.checkFusion()

	linkage := "PTXSORT_DEVICE"
	if entry.size > inlineLimit {
		linkage = "PTXSORT_OUTLINED"
	}
	fmt.Fprintf(&t.source, `using Element = %s;

%s i64 compare(const Element& a, const Element& b) {
  Run run;
  i64 order = %s(run, a, b);
  return run.failed ? 0 : order;
}
`, t.cxxType(fn, element), linkage, entry.name)
	return &Comparator{Element: element, Source: t.source.String(), Uses: t.sortedUses()}, nil
}

// elementOf returns the T of fn, which must be a func(a, b T) int.
func (t *translator) elementOf(fn *types.Func) types.Type {
	sig := fn.Signature()
	if sig.TypeParams().Len() > 0 {
		t.refuse(fn, "%s is generic; name a plain function that calls it with one type", fn.Name())
	}
	in, out := sig.Params(), sig.Results()
	if in.Len() != 2 || !types.Identical(in.At(0).Type(), in.At(1).Type()) ||
		out.Len() != 1 || !types.Identical(out.At(0).Type(), types.Typ[types.Int]) {
		t.refuse(fn, "%s is a %s; write a func(a, b T) int, as slices.SortFunc takes", fn.Name(), t.show(sig))
	}
	return in.At(0).Type()
}

// A place is syntax or an object that a refusal can point at.
type place interface{ Pos() token.Pos }

// refuse ends the translation. The reason has the form "what is wrong; what to do".
func (t *translator) refuse(at place, format string, args ...any) {
	panic(&refusal{t.Position(at), fmt.Sprintf(format, args...)})
}

// show spells a type for a message.
func (t *translator) show(typ types.Type) string {
	return types.TypeString(typ, func(p *types.Package) string {
		if p == t.Types {
			return ""
		}
		return p.Name()
	})
}

// newName returns a C++ name that is used nowhere else.
func (t *translator) newName(kind, hint string) string {
	t.names++
	return cxxName(kind, t.names, hint)
}

// cxxName is the only way in which users' text reaches the C++. Only ASCII
// letters and digits pass, and the prefix keeps them from being a keyword or macro.
func cxxName(kind string, number int, hint string) string {
	hint = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, hint)
	return strings.TrimSuffix(fmt.Sprintf("%s%d_%s", kind, number, hint), "_")
}

// assigned returns the variables that are written, whole or in part, inside n.
func (t *translator) assigned(n ast.Node) map[types.Object]bool {
	set := map[types.Object]bool{}
	for n := range ast.Preorder(n) {
		var targets []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			targets = n.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{n.X}
		case *ast.RangeStmt:
			targets = []ast.Expr{n.Key, n.Value}
		}
		for _, target := range targets {
			if v := t.variableOf(target); v != nil {
				set[v] = true
			}
		}
	}
	return set
}

// variableOf returns the variable of which e is the whole, a field or an element, or nil.
func (t *translator) variableOf(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return t.info.ObjectOf(e)
	case *ast.SelectorExpr:
		return t.variableOf(e.X)
	case *ast.IndexExpr:
		return t.variableOf(e.X)
	}
	return nil
}
