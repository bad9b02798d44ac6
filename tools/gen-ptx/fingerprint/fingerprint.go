// Package fingerprint hashes Go declarations. The test that gen-ptx -compare
// writes uses it to notice a comparator that has changed since its kernels were
// built. It imports only the standard library, and has no other use.
package fingerprint

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Sum hashes the named declarations of the package in dir. A name is "Name" or
// "Type.Method", after "import/path:" if it is in another package; finding
// that takes the go command. A name that is not declared counts as such.
//
// Comments, formatting, line ends and the order of declarations do not count.
// Generated tests record the result, so it is the same in every version.
func Sum(dir string, names ...string) (string, error) {
	packages := map[string]declarations{}
	hash := sha256.New()
	for _, name := range names {
		importPath := ""
		if before, after, ok := strings.Cut(name, ":"); ok {
			importPath, name = before, after
		}
		if packages[importPath] == nil {
			decls, err := read(dir, importPath)
			if err != nil {
				return "", fmt.Errorf("fingerprint: %w", err)
			}
			packages[importPath] = decls
		}
		hash.Write(fmt.Appendf(nil, "%s %q\n", name, slices.Sorted(slices.Values(packages[importPath][name]))))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16]), nil
}

// declarations holds a package's declarations in canonical form, by name. It
// ignores build constraints, so a name may have several.
type declarations map[string][]string

// read reads the package in dir or, given an import path, the one that it imports.
func read(dir, importPath string) (declarations, error) {
	if importPath != "" {
		var stderr strings.Builder
		list := exec.Command("go", "list", "-find", "-f", "{{.Dir}}", "--", importPath)
		list.Dir, list.Stderr = dir, &stderr
		out, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("go list %s: %w: %s", importPath, err, &stderr)
		}
		dir = strings.TrimRight(string(out), "\r\n")
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	decls := declarations{}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || name[0] == '.' || name[0] == '_' {
			continue
		}
		// A file with syntax errors still yields its sound declarations.
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if file == nil {
			return nil, err
		}
		decls.addFile(file)
	}
	return decls, nil
}

func (d declarations) addFile(file *ast.File) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			name := decl.Name.Name
			if decl.Recv.NumFields() > 0 {
				name = receiver(decl.Recv.List[0].Type) + "." + name
			}
			d.add(name, file, decl, 0)
		case *ast.GenDecl:
			d.addGroup(file, decl)
		}
	}
}

func (d declarations) addGroup(file *ast.File, group *ast.GenDecl) {
	var meaning ast.ValueSpec // a constant without a value repeats the one before
	for position, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			d.add(spec.Name.Name, file, spec, 0)
		case *ast.ValueSpec:
			if spec.Values != nil || group.Tok != token.CONST {
				meaning = *spec
			}
			meaning.Names = spec.Names
			for _, name := range spec.Names {
				d.add(name.Name, file, &ast.GenDecl{Tok: group.Tok, Specs: []ast.Spec{&meaning}}, position)
			}
		}
	}
}

// add records a declaration, with the meaning of the imports and of the iota that it mentions.
func (d declarations) add(name string, file *ast.File, decl ast.Node, position int) {
	var text strings.Builder
	canonical(&text, reflect.ValueOf(decl))
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name != nil {
			imports[spec.Name.Name] = importPath
		} else {
			imports[path.Base(importPath)] = importPath
		}
	}
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if id, ok := n.X.(*ast.Ident); ok {
				text.WriteString(imports[id.Name])
			}
		case *ast.Ident:
			if n.Name == "iota" {
				text.WriteString(strconv.Itoa(position))
			}
		}
	}
	d[name] = append(d[name], text.String())
}

// receiver returns the name of a receiver's type: the first identifier in it.
func receiver(typ ast.Expr) string {
	for n := range ast.Preorder(typ) {
		if id, ok := n.(*ast.Ident); ok {
			return id.Name
		}
	}
	return ""
}

// canonical writes a syntax tree without its positions, parentheses and struct
// tags. It leaves out empty fields too, so that new ones in go/ast change nothing.
func canonical(text *strings.Builder, v reflect.Value) {
	switch n := v.Interface().(type) {
	case *ast.ParenExpr:
		canonical(text, reflect.ValueOf(n.X))
		return
	case *ast.BasicLit:
		text.WriteString(n.Kind.String() + constant.MakeFromLiteral(n.Value, n.Kind, 0).ExactString())
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		canonical(text, v.Elem())
	case reflect.Slice:
		for _, element := range v.Seq2() {
			if _, empty := element.Interface().(*ast.EmptyStmt); !empty {
				canonical(text, element)
				text.WriteByte(',')
			}
		}
	case reflect.Struct:
		text.WriteString(v.Type().Name() + "{")
		for field, value := range v.Fields() {
			tag := v.Type() == reflect.TypeFor[ast.Field]() && field.Name == "Tag"
			if !value.IsZero() && field.Type != reflect.TypeFor[token.Pos]() && !tag {
				text.WriteString(field.Name + ":")
				canonical(text, value)
				text.WriteByte(';')
			}
		}
		text.WriteByte('}')
	default:
		fmt.Fprint(text, v.Interface())
	}
}
