package translate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A Package is a Go package with the source of all that it imports. It need not
// compile: only errors in the declarations that a comparator uses are reported.
type Package struct {
	Types *types.Package

	fset   *token.FileSet
	syntax error                      // the package's first syntax error
	decls  map[token.Pos]*declaration // outside the standard library, by the position of the name
}

// A declaration is the source of a package-level name or of a method.
type declaration struct {
	pkg *packages.Package
	// nodes is the *ast.FuncDecl or ast.Spec, followed by the earlier spec that a constant repeats, if any.
	nodes []ast.Node
}

// Load reads the package in dir.
func Load(dir string) (*Package, error) {
	p := &Package{fset: token.NewFileSet(), decls: map[token.Pos]*declaration{}}
	roots, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: dir, Fset: p.fset}, ".")
	if err != nil {
		return nil, err
	}
	if len(roots) != 1 {
		return nil, errors.New("found no Go package here; run gen-ptx in the comparator's folder, inside a module")
	}
	root := roots[0]
	if len(root.Syntax) == 0 && len(root.Errors) > 0 {
		return nil, errors.New(root.Errors[0].Msg)
	}
	p.Types = root.Types
	for _, e := range root.Errors {
		if e.Kind == packages.ParseError && p.syntax == nil {
			p.syntax = e
		}
	}
	for pkg := range packages.Postorder(roots) {
		if pkg.Module == nil && pkg != root {
			continue
		}
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				p.index(pkg, decl)
			}
		}
	}
	return p, nil
}

func (p *Package) index(pkg *packages.Package, decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		p.decls[decl.Name.Pos()] = &declaration{pkg, []ast.Node{decl}}
	case *ast.GenDecl:
		var repeated *ast.ValueSpec
		for _, spec := range decl.Specs {
			d := &declaration{pkg, []ast.Node{spec}}
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				p.decls[spec.Name.Pos()] = d
			case *ast.ValueSpec:
				if spec.Values != nil {
					repeated = spec
				} else if decl.Tok == token.CONST && repeated != nil {
					d.nodes = append(d.nodes, repeated)
				}
				for _, name := range spec.Names {
					p.decls[name.Pos()] = d
				}
			}
		}
	}
}

// Position returns the position of an object or of syntax.
func (p *Package) Position(at place) token.Position { return p.fset.Position(at.Pos()) }

// lookup finds a function of the package.
func (p *Package) lookup(name string) (*types.Func, error) {
	switch obj := p.Types.Scope().Lookup(name).(type) {
	case *types.Func:
		return obj, nil
	case nil:
		if p.syntax != nil {
			return nil, p.syntax
		}
		return nil, fmt.Errorf("package %s has no function %q; declare it at the top level of a file that is not a test", p.Types.Name(), name)
	default:
		return nil, &refusal{p.Position(obj), fmt.Sprintf("%s is not a function; declare it as func %[1]s(a, b T) int", name)}
	}
}

// checkCompiles refuses a declaration that holds a type error, or whose file holds a syntax error.
func (t *translator) checkCompiles(d *declaration) {
	file := t.fset.File(d.nodes[0].Pos()).Name()
	for _, e := range d.pkg.Errors {
		if e.Kind == packages.ParseError && strings.HasPrefix(e.Pos, file+":") {
			panic(&refusal{token.Position{Filename: e.Pos}, e.Msg})
		}
	}
	for _, e := range d.pkg.TypeErrors {
		for _, n := range d.nodes {
			if n.Pos() <= e.Pos && e.Pos < n.End() {
				panic(&refusal{t.fset.Position(e.Pos), e.Msg})
			}
		}
	}
}
