package translate

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
)

// use records that the comparator depends on obj and on all that its
// declaration mentions, and checks that those declarations compile.
func (t *translator) use(obj types.Object) {
	d := t.decls[obj.Pos()]
	if d == nil {
		return // local, or of the standard library
	}
	name := obj.Name()
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		name = receiverName(fn.Signature().Recv().Type()) + "." + name
	}
	if !t.useName(obj.Pkg(), name) {
		return
	}
	t.checkCompiles(d)
	for _, node := range d.nodes {
		for n := range ast.Preorder(node) {
			id, _ := n.(*ast.Ident)
			switch used := d.pkg.TypesInfo.Uses[id].(type) {
			case nil:
			case *types.Builtin:
				t.useName(obj.Pkg(), used.Name()) // absent; the package's own min would hide Go's
			case *types.PkgName:
				if !used.Imported().Complete() || used.Imported().Scope().Len() == 0 {
					t.refuse(id, "package %s does not load; go get it", used.Imported().Path())
				}
			default:
				t.use(used)
			}
		}
	}
}

// useName records a name of pkg, declared or not, and reports whether it is new.
func (t *translator) useName(pkg *types.Package, name string) bool {
	if pkg != t.Types {
		name = pkg.Path() + ":" + name
	}
	seen := t.uses[name]
	t.uses[name] = true
	return !seen
}

func (t *translator) sortedUses() []string { return slices.Sorted(maps.Keys(t.uses)) }

func receiverName(typ types.Type) string {
	switch typ := types.Unalias(typ).(type) {
	case *types.Pointer:
		return receiverName(typ.Elem())
	case *types.Named:
		return typ.Obj().Name()
	}
	return ""
}
