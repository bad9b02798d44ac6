// Package doctest_test holds README.md and docs/ to the code: their Go and CUDA
// compile, and their links lead somewhere. docs/contributing.md says how to write
// a block of Go.
package doctest_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const (
	ptxsort = "github.com/ptxsort/ptxsort/"
	arrow   = "github.com/apache/arrow-go/v18/arrow"
)

// importable is what a page may use without importing it.
var importable = []string{
	"bytes", "cmp", "context", "errors", "fmt", "log", "log/slog", "math", "os", "slices", "strings", "time",
	ptxsort + "arrowsort", ptxsort + "driver", ptxsort + "filesort", ptxsort + "merge", ptxsort + "module", ptxsort + "radix", ptxsort + "sorted",
	ptxsort + "internal/engine", ptxsort + "internal/test/standin", ptxsort + "internal/test/testkit", "testing",
	arrow, arrow + "/array", arrow + "/compute", arrow + "/memory",
}

var (
	prelude     = regexp.MustCompile(`(?ms)^<!-- go\n(.*?)^-->`)
	block       = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
	declaration = regexp.MustCompile(`(?m)^(?:func|type) .*[{(]\n(?:.*\n)*?[})]$|^(?:func|type) .*$`)
)

// readPages returns the text of each page, by its path.
func readPages(t *testing.T) map[string]string {
	names, err := filepath.Glob("../../../docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	pages := map[string]string{}
	for _, name := range append(names, "../../../README.md") {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		pages[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

// goOf returns a page's Go as the body of one file, and the packages that it uses.
// Declarations go to the top level, and each block's statements into a function.
func goOf(page string) (code string, imports []string) {
	var b strings.Builder
	lineOf := func(offset int) string {
		return fmt.Sprintf("\n//line page:%d\n", 1+strings.Count(page[:offset], "\n"))
	}
	for _, at := range prelude.FindAllStringSubmatchIndex(page, -1) {
		b.WriteString(lineOf(at[2]) + page[at[2]:at[3]])
	}
	for _, at := range block.FindAllStringSubmatchIndex(page, -1) {
		text := page[at[2]:at[3]]
		for _, in := range declaration.FindAllStringIndex(text, -1) {
			b.WriteString(lineOf(at[2]+in[0]) + text[in[0]:in[1]])
		}
		statements := declaration.ReplaceAllStringFunc(text, func(d string) string { return strings.Repeat("\n", strings.Count(d, "\n")) })
		given := "ctx context.Context, err error, stream *module.Stream"
		if !strings.Contains(text, "engine.Config") { // where that is the internal package
			given += ", engine *module.Engine"
		}
		b.WriteString("\nfunc _(" + given + ") error {{" + lineOf(at[2]) + statements + "}\nreturn nil }\n")
	}
	for _, pkg := range importable {
		if regexp.MustCompile(`\b` + path.Base(pkg) + `\.[A-Z]`).MatchString(b.String()) {
			imports = append(imports, pkg)
		}
	}
	return b.String(), imports
}

// An importer holds loaded packages, by path.
type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

// load loads what the pages use.
func load(t *testing.T, pages ...string) importer {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs go on PATH")
	}
	_, paths := goOf(strings.Join(pages, "\n"))
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, paths...)
	require.NoError(t, err)
	all := importer{}
	for _, pkg := range loaded {
		require.Empty(t, pkg.Errors)
		all[pkg.PkgPath] = pkg.Types
	}
	return all
}

// compile returns the errors in a page's Go, bar unused names.
func (i importer) compile(page string) (errs []string) {
	code, imports := goOf(page)
	header := "package page\n"
	for _, pkg := range imports {
		header += fmt.Sprintf("import %q\n", pkg)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", header+code, 0)
	if err != nil {
		return []string{err.Error()}
	}
	config := types.Config{Importer: i, Error: func(err error) {
		if !strings.Contains(err.Error(), " and not used") {
			errs = append(errs, err.Error())
		}
	}}
	_, _ = config.Check("page", files, []*ast.File{file}, nil)
	return errs
}

func TestGoCompiles(t *testing.T) {
	pages := readPages(t)
	i := load(t, slices.Collect(maps.Values(pages))...)
	for name, page := range pages {
		for _, err := range i.compile(page) {
			t.Error(strings.Replace(err, "page", filepath.Base(name), 1))
		}
	}

	wrong := i.compile("Text.\n```go\nfunc f() {\n\tradix.Shuffle()\n}\nerr = radix.Sort(ctx, []string{})\n```\n")
	require.Len(t, wrong, 2)
	assert.Contains(t, wrong[0], "page:4: undefined: radix.Shuffle")
	assert.Contains(t, wrong[1], "page:6: string does not satisfy radix.Key")
}

var (
	code        = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	pages := readPages(t)
	for name, page := range pages {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := name
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(name), m[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, "a link in %s", name)
			if text, isPage := pages[target]; isPage && m[2] != "" {
				assert.Contains(t, anchors(text), m[2], "a link from %s to %s", name, target)
			}
		}
	}
}

func anchors(page string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}
