package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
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
	return o.build(pkg.Types, opts)
}

// build writes the order's files and images into the current folder, or else changes nothing.
func (o *order) build(pkg *types.Package, opts options) error {
	files, err := o.render(pkg)
	if err != nil {
		return err
	}
	if err := checkReplaceable(".", files); err != nil {
		return err
	}
	source := o.file(".cu")
	previous, _ := os.ReadFile(source) // none, the first time
	if err := writeFile(source, files[source]); err != nil {
		return err
	}
	if err := generate(job{options: opts, dir: ".", source: source, name: o.Name, pkg: o.Package, familyOnly: true}); err != nil {
		if previous == nil {
			return errors.Join(err, os.Remove(source))
		}
		return errors.Join(err, writeFile(source, previous))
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

// checkNames refuses an order whose Go names belong to something else.
func (o *order) checkNames(pkg *translate.Package) error {
	for _, name := range []string{o.Func + "Order", o.Name + "Family", o.Name + "Images", "embed", "module"} {
		if taken := pkg.Types.Scope().Lookup(name); taken != nil {
			if at := pkg.Position(taken); !strings.HasPrefix(filepath.Base(at.Filename), o.file("_")) {
				return fmt.Errorf("%s: the order of %s needs the name %s; rename this declaration", at, o.Func, name)
			}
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
