package main

import (
	"fmt"
	"go/types"
	"path"
	"slices"
	"strconv"

	"github.com/ptxsort/ptxsort/tools/gen-ptx/internal/translate"
)

// A speller writes types for one generated file of a user's package.
type speller struct {
	pkg     *types.Package
	taken   scope
	imports map[string]string // their names in the file, by path

	ImportSpecs []string
}

func newSpeller(pkg *types.Package) *speller {
	return &speller{pkg: pkg, taken: pkg.Scope().Names(), imports: map[string]string{}}
}

// Import imports a package that is named for its folder, and returns its name in the file.
func (s *speller) Import(importPath string) string {
	return s.importAs(importPath, path.Base(importPath))
}

// importAs renames the package if the user's has a use for its name.
func (s *speller) importAs(importPath, name string) string {
	if s.imports[importPath] == "" {
		s.imports[importPath] = s.taken.declare(name)
		spec := strconv.Quote(importPath)
		if s.imports[importPath] != name {
			spec = s.imports[importPath] + " " + spec
		}
		s.ImportSpecs = append(s.ImportSpecs, spec)
	}
	return s.imports[importPath]
}

// Spell returns the Go for typ.
func (s *speller) Spell(typ types.Type) string {
	return types.TypeString(typ, func(p *types.Package) string {
		if p == s.pkg {
			return ""
		}
		return s.importAs(p.Path(), p.Name())
	})
}

// LayoutChecks returns expressions that compile only while each named type in
// typ keeps its definition or, if that is private to another package, its size.
func (s *speller) LayoutChecks(typ types.Type) (checks []string) {
	var visit func(types.Type)
	visit = func(typ types.Type) {
		if _, named := typ.(namedType); named && s.canSpell(typ) {
			var check string
			if s.canSpell(typ.Underlying()) {
				check = fmt.Sprintf("(*%s)((*%s)(nil))", s.Spell(typ.Underlying()), s.Spell(typ))
			} else { // The last factor exempts 32-bit platforms, which have no CUDA.
				check = fmt.Sprintf("[1]byte{}[(%s.Sizeof(*new(%s))^%d)*(%[1]s.Sizeof(uintptr(0))/8)]",
					s.Import("unsafe"), s.Spell(typ), translate.Sizes.Sizeof(typ))
			}
			if !slices.Contains(checks, check) {
				checks = append(checks, check)
			}
		}
		for _, part := range parts(typ.Underlying()) {
			visit(part)
		}
	}
	visit(typ)
	return checks
}

// A namedType is a defined type or an alias.
type namedType interface {
	Obj() *types.TypeName
	TypeArgs() *types.TypeList
}

// parts returns the types that are spelled as part of typ.
func parts(typ types.Type) (list []types.Type) {
	switch typ := typ.(type) {
	case *types.Array:
		list = append(list, typ.Elem())
	case *types.Struct:
		for f := range typ.Fields() {
			list = append(list, f.Type())
		}
	case namedType:
		list = slices.Collect(typ.TypeArgs().Types())
	}
	return list
}

func (s *speller) canSpell(typ types.Type) bool {
	switch typ := typ.(type) {
	case *types.Struct:
		for f := range typ.Fields() {
			if f.Pkg() != s.pkg && !f.Exported() {
				return false
			}
		}
	case namedType:
		// A package that the user's does not import may be internal to another.
		if obj := typ.Obj(); obj.Pkg() != nil && obj.Pkg() != s.pkg && (!obj.Exported() || !slices.Contains(s.pkg.Imports(), obj.Pkg())) {
			return false
		}
	}
	return !slices.ContainsFunc(parts(typ), func(part types.Type) bool { return !s.canSpell(part) })
}
