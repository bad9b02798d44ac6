package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// library is what a comparator may call in the standard library. Each is in
// operators.cuh, under the same name without the dot.
var library = []string{
	"bytes.Compare", "bytes.Equal", "cmp.Compare", "cmp.Less", "cmp.Or",
	"math.Abs", "math.Ceil", "math.Floor", "math.Inf", "math.IsInf", "math.IsNaN", "math.Sqrt", "math.Trunc",
}

// call translates a call or a conversion.
func (t *translator) call(e *ast.CallExpr) value {
	if t.info.Types[e.Fun].IsType() {
		return t.conversion(e)
	}
	if e.Ellipsis.IsValid() {
		t.refuse(e, "... passes a slice; list the arguments")
	}
	switch callee := typeutil.Callee(t.info, e).(type) {
	case *types.Builtin:
		return t.builtin(e, callee.Name())
	case *types.Func:
		if callee.Signature().Recv() != nil {
			return t.callMethod(e, callee)
		}
		if t.decls[callee.Pos()] == nil {
			return t.callLibrary(e, callee.FullName())
		}
		return t.withArguments(e, func(args []value) value { return t.invoke(e, callee, t.typeArguments(e.Fun), args) })
	}
	t.refuse(e, "%s is a function value; declare a function at the top level and call it by name", types.ExprString(e.Fun))
	return value{}
}

// withArguments passes call the arguments of e, which may be the results of one other call.
func (t *translator) withArguments(e *ast.CallExpr, call func([]value) value) value {
	if len(e.Args) == 1 && isTuple(t.info.TypeOf(e.Args[0])) {
		results, name := t.expr(e.Args[0]), t.newName("t", "")
		v := call(t.spread(e.Args[0], value{name, results.from}))
		return value{fmt.Sprintf("[&](const auto& %s) { return %s; }(%s)", name, v.code, results.code), v.from}
	}
	return call(t.exprs(e.Args))
}

// invoke calls a function of the user's.
func (t *translator) invoke(e *ast.CallExpr, fn *types.Func, typeArgs []types.Type, args []value) value {
	f := t.function(e, fn, typeArgs)
	t.size = min(t.size+f.size, inlineLimit+1)
	for i, param := range parameters(fn) {
		t.flow(param, args[i].from...)
	}
	return value{apply(f.name, append([]value{{code: "run"}}, args...)...).code, []origin{fn}}
}

// typeArguments returns the type arguments, written or inferred, of the function that fun names.
func (t *translator) typeArguments(fun ast.Expr) []types.Type {
	switch fun := ast.Unparen(fun).(type) {
	case *ast.IndexExpr:
		return t.typeArguments(fun.X)
	case *ast.IndexListExpr:
		return t.typeArguments(fun.X)
	case *ast.SelectorExpr:
		return t.typeArguments(fun.Sel)
	default:
		return t.substituteAll(t.info.Instances[fun.(*ast.Ident)].TypeArgs)
	}
}

// callMethod translates x.method(...) and T.method(x, ...).
func (t *translator) callMethod(e *ast.CallExpr, method *types.Func) value {
	selector := ast.Unparen(e.Fun).(*ast.SelectorExpr)
	t.structureOf(selector.X)
	// Look again, because the type may be a type argument.
	typ := t.typeOf(selector.X)
	found, path, _ := types.LookupFieldOrMethod(typ, true, method.Pkg(), method.Name())
	method = found.(*types.Func).Origin()
	if t.decls[method.Pos()] == nil {
		t.refuseLibrary(e, method.FullName())
	}
	if _, ok := types.Unalias(method.Signature().Recv().Type()).(*types.Pointer); ok {
		t.refuse(e, "method %s has a pointer receiver; give it a value receiver", method.Name())
	}
	return t.withArguments(e, func(args []value) value {
		if t.info.Selections[selector].Kind() == types.MethodVal {
			args = slices.Insert(args, 0, t.expr(selector.X))
		}
		for _, i := range path[:len(path)-1] {
			if named, ok := types.Unalias(typ).(*types.Named); ok && t.decls[named.Obj().Pos()] != nil {
				t.useName(named.Obj().Pkg(), named.Obj().Name()+"."+method.Name()) // absent; it would hide the promoted one
			}
			args[0], typ = t.field(args[0], typ, i)
		}
		return t.invoke(e, method, t.substituteAll(types.Unalias(typ).(*types.Named).TypeArgs()), args)
	})
}

func (t *translator) callLibrary(e *ast.CallExpr, name string) value {
	if !slices.Contains(library, name) {
		t.refuseLibrary(e, name)
	}
	cxx := strings.Replace(name, ".", "", 1)
	switch {
	case strings.HasPrefix(name, "bytes."):
		t.size += inlineLimit // it loops
		return value{apply(cxx, t.byteSlice(e.Args[0]), t.byteSlice(e.Args[len(e.Args)-1])).code, anyConstant(e)}
	case len(e.Args) == 0: // cmp.Or[T]()
		return value{t.cxxType(e, t.typeOf(e)) + "{}", zeroValue(e)}
	case name == "cmp.Or":
		return t.withArguments(e, func(args []value) value { return apply(cxx, args...) })
	}
	return t.compute(e, cxx)
}

// compute calls a C++ function that may return any of its arguments, but is constant
// only if they all are.
func (t *translator) compute(e *ast.CallExpr, function string) value {
	return t.withArguments(e, func(args []value) value {
		v, r := apply(function, args...), t.resultOf(e, args...)
		t.flow(r, v.from...)
		return value{v.code, []origin{r}}
	})
}

func (t *translator) refuseLibrary(e *ast.CallExpr, name string) {
	t.refuse(e, "%s is not available on the GPU; write it out, store its result in the element, or use one of %s", name, strings.Join(library, ", "))
}

// byteSlice translates array[lo:hi], as an argument of a function of package bytes.
func (t *translator) byteSlice(arg ast.Expr) value {
	e, ok := ast.Unparen(arg).(*ast.SliceExpr)
	if !ok || e.Slice3 {
		t.refuse(arg, "%s is not a plain slice of an array; write x[:] or x[i:j], where x is a [N]byte", types.ExprString(arg))
	}
	array := t.expr(e.X)
	lo, hi := "0", fmt.Sprint(t.structureOf(e.X).(*types.Array).Len())
	if e.Low != nil {
		lo = t.count(e.Low)
	}
	if e.High != nil {
		hi = t.count(e.High)
	}
	return value{code: fmt.Sprintf("slice(run, %s, u64(%s), u64(%s))", array.code, lo, hi)}
}

func (t *translator) builtin(e *ast.CallExpr, name string) value {
	switch name {
	case "min":
		return t.compute(e, "builtinMin")
	case "max":
		return t.compute(e, "builtinMax")
	case "len", "cap": // of an array, yet not constant: its operand holds a call or a type parameter
		array := t.expr(e.Args[0])
		return value{fmt.Sprintf("(void(%s), i64(%d))", array.code, t.structureOf(e.Args[0]).(*types.Array).Len()), anyConstant(e)}
	case "panic":
		t.refuse(e, "a GPU cannot panic; return an order for this case too")
	}
	t.refuse(e, "%s is not available on the GPU; of the built-in functions, use min, max and len", name)
	return value{}
}

// conversion translates T(x). Where T is a type parameter, a constant x keeps its
// default type, so it may be rounded twice, as it is by Go's compiler.
func (t *translator) conversion(e *ast.CallExpr) value {
	arg := t.expr(e.Args[0])
	from, to := t.structureOf(e.Args[0]), t.structureOf(e)
	if !is(to, types.IsNumeric) {
		return arg
	}
	if is(from, types.IsFloat) && is(to, types.IsInteger) && t.info.Types[e.Args[0]].Value == nil {
		t.checkInRange(e, arg)
	}
	r := t.resultOf(e, arg)
	r.same = is(to, types.IsFloat)
	return value{fmt.Sprintf("%s(%s)", t.cxxType(e, to), arg.code), []origin{r}}
}
