package translate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// Sizes is Go's layout on every platform that has CUDA.
var Sizes = types.SizesFor("gc", "amd64")

// maxValueBytes bounds each value, because a GPU thread's stack is small.
const maxValueBytes = 1024

// typeOf returns the type of e in the present instance of a generic function.
func (t *translator) typeOf(e ast.Expr) types.Type {
	return t.substitute(types.Default(t.info.TypeOf(e)))
}

// substitute replaces the type parameters in typ by their present arguments.
func (t *translator) substitute(typ types.Type) types.Type {
	switch typ := types.Unalias(typ).(type) {
	case *types.TypeParam:
		return t.typeArgs[typ]
	case *types.Array:
		return types.NewArray(t.substitute(typ.Elem()), typ.Len())
	case *types.Struct:
		return mapFields(typ, func(f *types.Var) types.Type { return t.substitute(f.Type()) })
	case *types.Named:
		if typ.TypeArgs().Len() > 0 {
			instance, _ := types.Instantiate(nil, typ.Origin(), t.substituteAll(typ.TypeArgs()), false) // fails only when validating
			return instance
		}
	}
	return typ
}

func (t *translator) substituteAll(list *types.TypeList) (args []types.Type) {
	for arg := range list.Types() {
		args = append(args, t.substitute(arg))
	}
	return args
}

func mapFields(s *types.Struct, typeOf func(*types.Var) types.Type) *types.Struct {
	var fields []*types.Var
	for f := range s.Fields() {
		fields = append(fields, types.NewField(f.Pos(), f.Pkg(), f.Name(), typeOf(f), f.Embedded()))
	}
	return types.NewStruct(fields, nil)
}

// structure returns typ with no names or tags at any depth: a number or bool, or
// an array or struct of structures. Several results count as a struct. It
// refuses all other types, calling the value that has the type what.
func (t *translator) structure(at place, what string, typ types.Type) types.Type {
	advice := "use numbers, bools, arrays and structs"
	switch u := t.substitute(typ).Underlying().(type) {
	case *types.Array:
		return types.NewArray(t.structure(at, "an element of "+what, u.Elem()), u.Len())
	case *types.Struct:
		return mapFields(u, func(f *types.Var) types.Type {
			if f.Pkg() != t.Types {
				return t.structure(at, what, f.Type()) // point at code that the user can edit
			}
			return t.structure(f, "field "+f.Name(), f.Type())
		})
	case *types.Tuple:
		var fields []*types.Var
		for i := range u.Len() {
			fields = append(fields, types.NewField(0, nil, fmt.Sprint("Result", i), t.structure(at, what, u.At(i).Type()), false))
		}
		return types.NewStruct(fields, nil)
	case *types.Basic:
		switch {
		case u.Info()&(types.IsBoolean|types.IsInteger|types.IsFloat) != 0:
			return types.Typ[u.Kind()] // byte is uint8
		case u.Info()&types.IsString != 0:
			advice = "keep text in a [N]byte array and use bytes.Compare, or sort with merge.SortFunc on the CPU"
		case u.Info()&types.IsComplex != 0:
			advice = "use a struct of two floats"
		}
	case *types.Pointer:
		advice = "hold and pass the value itself (a time.Time as its UnixNano), or sort with merge.SortFunc on the CPU"
	case *types.Slice:
		advice = "use an array; x[:] is accepted only in bytes.Compare and bytes.Equal"
	case *types.Map:
		advice = "use a switch, or store the looked-up value in the element"
	case *types.Signature:
		advice = "declare a function at the top level and call it by name"
	case *types.Interface:
		advice = "use the concrete type, or a type parameter"
	}
	t.refuse(at, "%s holds a %s, which cannot go to the GPU; %s", what, t.show(t.substitute(typ)), advice)
	return nil
}

// structureOf is the structure of e's type.
func (t *translator) structureOf(e ast.Expr) types.Type {
	return t.structure(e, types.ExprString(e), t.typeOf(e))
}

// is reports whether typ is a basic type with one of the given properties.
func is(typ types.Type, info types.BasicInfo) bool {
	basic, ok := typ.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// cxxType returns the C++ for typ, defining it at first use. Types of one
// structure share their C++ type, so a conversion between them is no work.
func (t *translator) cxxType(at place, typ types.Type) string {
	what := "this value"
	switch at := at.(type) {
	case ast.Expr:
		what = types.ExprString(at)
	case *types.Var:
		what = strings.TrimSpace("variable " + at.Name())
	}
	s := t.structure(at, what, typ)
	size := Sizes.Sizeof(s)
	if size == 0 {
		t.refuse(at, "%s is a %s, which holds no data; leave it out", what, t.show(typ))
	}
	if size < 0 || size > maxValueBytes {
		t.refuse(at, "%s is a %s, which is larger than the limit of %d bytes; use a smaller type", what, t.show(typ), maxValueBytes)
	}
	switch s := s.(type) {
	case *types.Array:
		return fmt.Sprintf("Array<%s, %d>", t.cxxType(at, s.Elem()), s.Len())
	case *types.Struct:
		key := s.String()
		if t.structs[key] == "" {
			t.structs[key] = t.defineStruct(at, s, receiverName(typ))
		}
		return t.structs[key]
	}
	switch {
	case is(s, types.IsBoolean):
		return "bool"
	case is(s, types.IsFloat):
		return fmt.Sprint("f", 8*size)
	case is(s, types.IsUnsigned):
		return fmt.Sprint("u", 8*size)
	}
	return fmt.Sprint("i", 8*size)
}

// member is the C++ name of the field i of s.
func member(s *types.Struct, i int) string { return cxxName("m", i, s.Field(i).Name()) }

// Offsets returns the offsets of the fields of s.
func Offsets(s *types.Struct) []int64 { return Sizes.Offsetsof(slices.Collect(s.Fields())) }

// defineStruct writes the C++ struct for the structure s, with Go's equality and
// proof of Go's layout. C++ has no empty members: Go's leave behind only their
// alignment and, if last, a byte of padding.
func (t *translator) defineStruct(at place, s *types.Struct, hint string) string {
	name := t.newName("S", hint)
	var members, layout strings.Builder
	var equal []string
	align := int64(1) // of the empty fields just passed
	for i, offset := range Offsets(s) {
		f := s.Field(i)
		if Sizes.Sizeof(f.Type()) == 0 {
			align = max(align, Sizes.Alignof(f.Type()))
			if i == s.NumFields()-1 {
				fmt.Fprintf(&members, "  alignas(%d) u8 padding;\n", align)
			}
			continue
		}
		members.WriteString("  ")
		if align > Sizes.Alignof(f.Type()) {
			fmt.Fprintf(&members, "alignas(%d) ", align)
		}
		align = 1
		fmt.Fprintf(&members, "%s %s;\n", t.cxxType(at, f.Type()), member(s, i))
		fmt.Fprintf(&layout, "static_assert(offsetof(%s, %s) == %d);\n", name, member(s, i), offset)
		if f.Name() != "_" {
			equal = append(equal, fmt.Sprintf("a.%s == b.%[1]s", member(s, i)))
		}
	}
	fmt.Fprintf(&t.source, `struct %[1]s {
%[2]s};
static_assert(sizeof(%[1]s) == %[3]d && alignof(%[1]s) == %[4]d);
%[5]s
PTXSORT_DEVICE bool operator==(const %[1]s& a, const %[1]s& b) {
  return %[6]s;
}

`, name, &members, Sizes.Sizeof(s), Sizes.Alignof(s), &layout, cmp.Or(strings.Join(equal, " && "), "true"))
	return name
}
