package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/tools/gen-ptx/internal/translate"
)

func TestComparatorInAnOutsideModule(t *testing.T) {
	requireNvcc(t)
	dir := newUserModule(t)
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/outside")))
	t.Setenv("GENPTX_FLAGS", "-arch=75")
	goIn(t, dir, "mod", "edit", "-tool=github.com/ptxsort/ptxsort/tools/gen-ptx")
	goIn(t, dir, "generate")

	// From here on there is no nvcc and no C compiler.
	goCommand, err := exec.LookPath("go")
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(goCommand, filepath.Join(bin, filepath.Base(goCommand))))
	t.Setenv("PATH", bin)
	goIn(t, dir, "run", ".", "cpu")
	goIn(t, dir, "test", "-vet=off")
}

// A package with two comparators, which uses the names that generated code would like.
const (
	hitsSource = `package hits

import (
	"cmp"

	"example.com/user/geo-v2"
)

type (
	id    = uint32
	score float32
	Hit   struct {
		Score score
		IDs   [2]id
		Where geo.Point
		Flag  bool
	}
)

var merge, unsafe, testing, fingerprint int

const bonus = 1

func ByScore(a, b Hit) int { return cmp.Compare(b.Score+bonus, a.Score+bonus) }

func near(a, b geo.Point) int { return cmp.Compare(a.Distance(), b.Distance()) }
`
	geoSource = `package geo

type Point struct{ x, y int32 }

func (p Point) Distance() int32 { return p.x + p.y }
`
	familiesSource = `package hits

import "github.com/ptxsort/ptxsort/module"

var byScoreFamily, nearFamily *module.Family
`
)

func TestGeneratedGoNoticesChanges(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs go on PATH")
	}
	dir := newUserModule(t)
	save := func(edits ...string) {
		putFile(t, dir, "hits.go", strings.NewReplacer(edits...).Replace(hitsSource))
		putFile(t, dir, "geo-v2/geo.go", strings.NewReplacer(edits...).Replace(geoSource))
	}
	save()
	pkg, err := translate.Load(dir)
	require.NoError(t, err)
	for _, name := range []string{"ByScore", "near"} {
		o, err := newOrder(pkg, dir, name)
		require.NoError(t, err)
		files, err := o.render(pkg.Types)
		require.NoError(t, err)
		for name, text := range files {
			putFile(t, dir, name, string(text))
		}
	}
	putFile(t, dir, "families.go", familiesSource) // in place of nvcc's work
	failure := func(args ...string) string {
		cmd := exec.Command("go", args...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		assert.Error(t, err, "go %v", args)
		return string(output)
	}

	save("\n", " // a comment\r\n")
	goIn(t, dir, "test", "-vet=off")

	save("bonus = 1", "bonus = 2", "p.x + p.y", "p.x - p.y")
	output := failure("test", "-vet=off")
	assert.Contains(t, output, "ByScore, or something that it uses, has changed")
	assert.Contains(t, output, "near, or something that it uses, has changed")

	for edit := range slices.Chunk([]string{
		"Flag  bool", "Flag, InThePadding bool",
		"score float32", "score int32",
		"= uint32", "= uint64",
		"[2]id", "[3]id",
		"x, y int32", "x, y, z int32",
	}, 2) {
		save(edit...)
		assert.Contains(t, failure("build"), "zbyscore_order.go:", edit[1])
	}
}

func TestOrdersOverwriteNothingElse(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs go on PATH")
	}
	dir := newUserModule(t)
	source := "package p\nvar takenOrder int\n"
	for _, name := range []string{"byID", "byId", "scale", "taken"} {
		source += "func " + name + "(a, b int) int { return 0 }\n"
	}
	putFile(t, dir, "p.go", source)
	putFile(t, dir, "zbyid_order.go", "package p\nvar byIDOrder int")
	putFile(t, dir, "zscale_ptx.go", "package p\ntype scaleKernels int")
	pkg, err := translate.Load(dir)
	require.NoError(t, err)

	_, err = newOrder(pkg, dir, "byID")
	assert.NoError(t, err, "its own files")
	for name, want := range map[string]string{
		"byId":  "would overwrite zbyid_order.go",
		"scale": "would overwrite zscale_ptx.go",
		"taken": "p.go:2:5: the order of taken needs the name takenOrder",
	} {
		_, err := newOrder(pkg, dir, name)
		assert.ErrorContains(t, err, want)
	}
}
