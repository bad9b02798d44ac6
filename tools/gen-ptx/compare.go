package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"github.com/ptxsort/ptxsort/tools/gen-ptx/fingerprint"
	"github.com/ptxsort/ptxsort/tools/gen-ptx/internal/translate"
)

//go:embed compare.tmpl
var orderTemplateText string

var orderTemplates = template.Must(template.New("").Parse(orderTemplateText))

// An order is what the templates know of a comparator.
type order struct {
	*translate.Comparator
	Package, Func string
	Name          string // Func in ASCII, unexported: it names the files and the family
	Test          string
	Fingerprint   string
}

// compare turns a comparator of the package in the current folder into an order.
func compare(name string, opts options) error {
	pkg, err := translate.Load(".")
	if err != nil {
		return err
	}
	o, err := newOrder(pkg, ".", name)
	if err != nil {
		return err
	}
	files, err := o.render(pkg.Types)
	if err != nil {
		return err
	}
	source := o.file(".cu")
	if err := writeFile(source, files[source]); err != nil {
		return err
	}
	if err := generate(job{options: opts, dir: ".", source: source, name: o.Name, pkg: o.Package, familyOnly: true}); err != nil {
		return err
	}
	// Only now may the Go files vouch for the images.
	for name, text := range files {
		if err := writeFile(name, text); err != nil {
			return err
		}
	}
	return nil
}

func newOrder(pkg *translate.Package, dir, name string) (*order, error) {
	c, err := pkg.Translate(name)
	if err != nil {
		return nil, err
	}
	o := &order{
		Comparator: c, Package: pkg.Types.Name(), Func: name,
		Name: asciiName(name), Test: "Test" + mapFirst(name, unicode.ToUpper) + "OrderIsCurrent",
	}
	if err := o.checkNames(pkg); err != nil {
		return nil, err
	}
	o.Fingerprint, err = fingerprint.Sum(dir, c.Uses...)
	return o, err
}

func asciiName(name string) string {
	var ascii strings.Builder
	for _, r := range mapFirst(name, unicode.ToLower) {
		if r <= unicode.MaxASCII {
			ascii.WriteRune(r)
		} else {
			fmt.Fprintf(&ascii, "u%04x", r)
		}
	}
	return ascii.String()
}

func (o *order) file(suffix string) string { return "z" + strings.ToLower(o.Name) + suffix }

// checkNames refuses an order whose Go names or files belong to something else.
func (o *order) checkNames(pkg *translate.Package) error {
	scope := pkg.Types.Scope()
	needed := []string{o.Func + "Order", o.Name + "Family", o.Name + "Images", "embed", "module"}
	for _, name := range scope.Names() {
		at := pkg.Position(scope.Lookup(name))
		file := filepath.Base(at.Filename)
		switch other, isOrder := strings.CutSuffix(name, "Order"); {
		case file == o.file("_order.go") && isOrder && other != o.Func && scope.Lookup(other) != nil,
			file == o.file("_ptx.go") && strings.HasSuffix(name, "Kernels"):
			return fmt.Errorf("%s would overwrite %s, which declares %s; rename it", o.Func, file, name)
		case !strings.HasPrefix(file, o.file("_")) && slices.Contains(needed, name):
			return fmt.Errorf("%s: the order of %s needs the name %s; rename this declaration", at, o.Func, name)
		}
	}
	return nil
}

// render returns the order's own files, by name.
func (o *order) render(pkg *types.Package) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, suffix := range []string{".cu", "_order.go", "_order_test.go"} {
		data := struct {
			*order
			*speller
		}{o, newSpeller(pkg)}
		var text bytes.Buffer
		// The first run finds the imports, which the second lists before it reaches their uses.
		for range 2 {
			text.Reset()
			if err := orderTemplates.ExecuteTemplate(&text, suffix, data); err != nil {
				return nil, err
			}
		}
		files[o.file(suffix)] = text.Bytes()
		if suffix != ".cu" {
			formatted, err := formatGo(text.Bytes())
			if err != nil {
				return nil, err
			}
			files[o.file(suffix)] = formatted
		}
	}
	return files, nil
}
