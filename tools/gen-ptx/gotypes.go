package main

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// goTypes spells C++ types in Go, and collects the declarations that this takes.
type goTypes struct {
	prefix string            // of every declared name
	names  *scope            // the package's
	known  map[string]string // Go names, by cType.String
	decls  []string
}

func (g *goTypes) spell(t *cType) string {
	switch t.kind {
	case pointerKind:
		return "driver.DevicePtr"
	case arrayKind:
		return fmt.Sprintf("[%d]%s", t.size/t.elem.size, g.spell(t.elem))
	case enumKind, structKind:
		return g.declare(t)
	}
	return t.name
}

func (g *goTypes) declare(t *cType) string {
	if name, ok := g.known[t.String()]; ok {
		return name
	}
	own := camel(t.name)
	if rest, ok := strings.CutPrefix(own, camel(g.prefix)); ok && token.IsExported(rest) {
		own = rest
	}
	name := g.names.declare(g.prefix + own)
	g.known[t.String()] = name

	var decl strings.Builder
	if t.kind == enumKind {
		fmt.Fprintf(&decl, "// %s is the enum %s.\ntype %[1]s %[3]s\n\n// The values of %[1]s.\nconst (\n", name, t.name, t.elem.name)
		for _, e := range t.enumerators {
			fmt.Fprintf(&decl, "%s %s = %d\n", g.names.declare(name+camel(e.name)), name, e.value)
		}
		decl.WriteString(")")
	} else {
		var fieldNames scope
		fields := slices.Clone(t.fields)
		for i := range fields {
			fields[i].name = fieldNames.declare(exported(fields[i].name))
		}
		fmt.Fprintf(&decl, "// %s has the layout of the struct %s.\ntype %[1]s %[3]s\n\n", name, t.name, g.layOut(fields, t.size))
		fmt.Fprintf(&decl, "var _ [%d]byte = [unsafe.Sizeof(%s{})]byte{}", t.size, name)
	}
	g.decls = append(g.decls, decl.String())
	return name
}

// layOut spells a struct of size bytes. All padding is written out, so the
// offsets are the same on every platform, and a check of the size proves them.
func (g *goTypes) layOut(fields []member, size int) string {
	var text strings.Builder
	end := 0
	padTo := func(offset int) {
		if offset > end {
			fmt.Fprintf(&text, "_ [%d]byte\n", offset-end)
		}
	}
	for _, f := range fields {
		padTo(f.offset)
		fmt.Fprintf(&text, "%s %s\n", f.name, g.spell(f.typ))
		end = f.offset + f.typ.size
	}
	padTo(size)
	return "struct {\n_ structs.HostLayout\n" + text.String() + "}"
}
