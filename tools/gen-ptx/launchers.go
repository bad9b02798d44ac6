package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/ptxsort/ptxsort/internal/manifest"
)

//go:embed launchers.tmpl
var templateText string

var templates = template.Must(template.New("").Parse(templateText))

// A goFile is what the templates know of a job.
type goFile struct {
	Package, Source string
	Builtin         bool
	Runtime         string // the package that launchers call
	Images          string // the variable that holds them
	ImagePaths      []string
	Families        []goFamily
	List            string // the variable that lists the library's families
	Type, Load      string // of the launchers; empty if there are none
	Macro, Selector string // the -each macro, and Load's parameter for it
	Types           []string
	Constants       []goConstant
	Kernels         []goKernel
	Sums            []manifest.Sum
}

type goFamily struct {
	Name, Manifest string
	Value          int
}

type goConstant struct{ Name, Method string }

type goKernel struct {
	Name, Method string
	TakesThreads bool
	Params       []goParam
	Layout       string // the struct of packed parameters
	Bytes        int
}

type goParam struct {
	Name, Type string
	IsBuffer   bool
}

// writeGo returns the job's Go files, by their paths from its folder.
func writeGo(j *job, families []*family, sums []manifest.Sum) (map[string][]byte, error) {
	var names scope
	file := &goFile{
		Package: j.pkg, Source: filepath.Base(j.source), Builtin: j.builtin, Sums: sums,
		Runtime: "module", Images: names.declare(mapFirst(j.name, unicode.ToLower) + "Images"),
	}
	if j.builtin {
		file.Runtime, file.List = "engine", names.declare(j.name+"Families")
	}
	for _, f := range families {
		name := mapFirst(j.name, unicode.ToLower)
		if j.familyOnly {
			name = j.name
		}
		if j.macro != "" {
			name += fmt.Sprint(f.value)
		}
		file.Families = append(file.Families, goFamily{names.declare(name + "Family"), indent(f.manifest), f.value})
		file.ImagePaths = append(file.ImagePaths, slices.Sorted(maps.Keys(f.images()))...)
	}
	if !j.familyOnly {
		if err := file.addLaunchers(j, families, &names); err != nil {
			return nil, err
		}
	}

	parts := map[string]string{"launchers": j.launcherFile(), "images": j.goFile("_images")}
	if !j.builtin {
		parts["nocuda"] = j.goFile("_nocuda")
	}
	texts := map[string][]byte{}
	for part, name := range parts {
		var source bytes.Buffer
		if err := templates.ExecuteTemplate(&source, part, file); err != nil {
			return nil, err
		}
		text, err := dropUnusedImports(source.Bytes())
		if err != nil {
			return nil, err
		}
		texts[name] = text
	}
	return texts, nil
}

func (file *goFile) addLaunchers(j *job, families []*family, names *scope) error {
	kernels, err := commonKernels(families)
	if err != nil {
		return err
	}
	file.Type, file.Load = j.name+"Kernels", "load"+mapFirst(j.name, unicode.ToUpper)
	if j.builtin {
		file.Type = j.name
	}
	if token.IsExported(j.name) {
		file.Load = "Load" + j.name
	}
	file.Type, file.Load = names.declare(file.Type), names.declare(file.Load)
	if j.macro != "" {
		locals := localScope(*names)
		file.Macro, file.Selector = j.macro, locals.declare(lowerCamel(j.macro))
	}

	methods := map[string]string{}
	method := func(name string) string {
		if other, taken := methods[exported(name)]; taken {
			err = fmt.Errorf("%s and %s would both be %s in Go: rename one", other, name, exported(name))
		}
		methods[exported(name)] = name
		return exported(name)
	}
	m := families[0].manifest
	constants := m.Tunings[0].Constants
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		file.Constants = append(file.Constants, goConstant{name, method(name)})
	}

	types := &goTypes{prefix: j.name, names: names, known: map[string]string{}}
	for _, k := range kernels {
		_, fixed := constants[k.name+manifest.ThreadsSuffix]
		launcher := goKernel{Name: k.name, Method: method(k.name), TakesThreads: !fixed, Bytes: m.Kernels[k.name]}
		for _, p := range k.params {
			if elem := p.typ.elem; p.typ.kind == pointerKind && elem != nil {
				launcher.Params = append(launcher.Params, goParam{Type: "*module.Buffer[" + types.spell(elem) + "]", IsBuffer: true})
			} else {
				launcher.Params = append(launcher.Params, goParam{Type: types.spell(p.typ)})
			}
		}
		locals, fields := localScope(*names), slices.Clone(k.params)
		for i := range fields {
			fields[i].name = locals.declare(cmp.Or(lowerCamel(fields[i].name), fmt.Sprint(i+1)))
			launcher.Params[i].Name = fields[i].name
		}
		launcher.Layout = types.layOut(fields, launcher.Bytes)
		file.Kernels = append(file.Kernels, launcher)
	}
	file.Types = types.decls
	return err
}

// localScope holds the names that a parameter must not hide: the package's, and
// those that the templates use.
func localScope(outer scope) scope {
	return slices.Concat(outer, strings.Fields("e k stream blocks threads params err family nil driver engine fmt module structs unsafe"))
}

// commonKernels returns the signatures that every instance shares. A pointer
// whose element type varies among them becomes a plain address.
func commonKernels(families []*family) ([]kernel, error) {
	first := families[0]
	for _, f := range families[1:] {
		if !sameKeys(f.manifest.Kernels, first.manifest.Kernels) || !sameKeys(f.manifest.Tunings[0].Constants, first.manifest.Tunings[0].Constants) {
			return nil, fmt.Errorf("%s and %s differ in their kernels or constants' names, and must share one launcher", first.define, f.define)
		}
		for i, k := range first.kernels {
			same := slices.EqualFunc(k.params, f.kernels[i].params, func(p, q member) bool {
				if p.typ.kind == pointerKind && q.typ.kind == pointerKind && p.String() != q.String() {
					p.typ.elem, q.typ.elem = nil, nil
				}
				return p.String() == q.String()
			})
			if !same {
				return nil, fmt.Errorf("kernel %s has different parameters with %s and %s, which must share one launcher", k.name, first.define, f.define)
			}
		}
	}
	return first.kernels, nil
}

// indent returns a manifest as JSON that is fit for a raw string.
func indent(m manifest.Manifest) string {
	text, _ := json.MarshalIndent(m, "", "\t") // it holds only strings and ints
	return string(text)
}

// dropUnusedImports formats Go source, without the imports that it does not use.
func dropUnusedImports(source []byte) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.ParseComments)
	if err != nil {
		return nil, fmt.Errorf("generated Go does not parse: %w", err)
	}
	for _, spec := range slices.Clone(file.Imports) {
		if path := strings.Trim(spec.Path.Value, `"`); !astutil.UsesImport(file, path) {
			astutil.DeleteImport(files, file, path)
		}
	}
	var text bytes.Buffer
	if err := format.Node(&text, files, file); err != nil {
		return nil, err
	}
	return formatGo(text.Bytes())
}
