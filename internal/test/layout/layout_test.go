// Package layout_test holds the repository to its import rules.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const modulePath = "github.com/ptxsort/ptxsort/"

// layers lists the folders from the top down. Those of one entry may import each other.
var layers = [][]string{
	{"examples"}, {"cmd"}, {"tools"}, {"internal/test", "internal/frozen"},
	{"cluster"}, {"internal/cli"}, {"filesort"}, {"internal/files"}, {"arrowsort"}, {"radix"}, {"merge"}, {"sorted"},
	{"internal/budget", "internal/pipeline"}, {"internal/op"}, {"internal/gpu"}, {"internal/cpu"}, {"internal/call"},
	{"module"}, {"internal/engine"}, {"ptx"}, {"driver"},
	{"internal/keybits", "internal/manifest", "internal/parallel", "internal/progress"},
}

var testKits = []string{"internal/test"}

func TestImportsPointDown(t *testing.T) {
	imports := readImports(t)
	for pkg, imported := range imports {
		require.NotEqual(t, -1, layerOf(pkg), "%s is in no layer", pkg)
		for _, to := range imported {
			if _, ours := imports[to]; ours {
				assert.GreaterOrEqual(t, layerOf(to), layerOf(pkg), "%s → %s points up", pkg, to)
			}
		}
	}
}

func TestOnlyDriverImportsPurego(t *testing.T) {
	for _, pkg := range importers(t, "github.com/ebitengine/purego") {
		assert.True(t, under(pkg, "driver") || under(pkg, testKits...), "%s imports purego", pkg)
	}
}

func TestOnlyTestsImportTestKits(t *testing.T) {
	for _, pkg := range importers(t, testKits...) {
		assert.True(t, under(pkg, testKits...), "%s imports a test kit", pkg)
	}
}

func TestExamplesAndBenchmarkUsePublicAPI(t *testing.T) {
	for _, pkg := range importers(t, "internal") {
		assert.False(t, under(pkg, "examples", "tools/bench"), "%s imports an internal package", pkg)
	}
}

// readImports returns what each folder's code imports outside its tests, under any build tags.
// The repository's own packages are named from its root.
func readImports(t *testing.T) map[string][]string {
	t.Helper()
	root := os.DirFS("../../..")
	imports := map[string][]string{}
	err := fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case d.IsDir() && (name == "build" || d.Name() == "testdata" || d.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		src, err := fs.ReadFile(root, name)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, src, parser.ImportsOnly)
		require.NoError(t, err)
		paths := imports[path.Dir(name)]
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			paths = append(paths, strings.TrimPrefix(imported, modulePath))
		}
		imports[path.Dir(name)] = paths
		return nil
	})
	require.NoError(t, err)
	require.Contains(t, imports["driver"], "github.com/ebitengine/purego", "the walk missed the sources")
	return imports
}

// importers returns the folders that import anything under one of roots.
func importers(t *testing.T, roots ...string) []string {
	t.Helper()
	var found []string
	for pkg, imported := range readImports(t) {
		if slices.ContainsFunc(imported, func(p string) bool { return under(p, roots...) }) {
			found = append(found, pkg)
		}
	}
	return found
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return under(pkg, layer...) })
}

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(pkg+"/", root+"/") })
}
