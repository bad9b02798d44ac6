package translate_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/tools/gen-ptx/internal/translate"
)

// The results of accepted code are compared with Go's in package orders.

func requireGo(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs go on PATH")
	}
}

var loadRefused = sync.OnceValues(func() (*translate.Package, error) { return translate.Load("testdata/refused") })

func refused(t *testing.T) *translate.Package {
	requireGo(t)
	pkg, err := loadRefused()
	require.NoError(t, err)
	return pkg
}

func TestRefusals(t *testing.T) {
	pkg := refused(t)
	source, err := os.ReadFile("testdata/refused/refused.go")
	require.NoError(t, err)
	names := regexp.MustCompile(`(?m)^(?:func|var) ([A-Z]\w*)`).FindAllStringSubmatch(string(source), -1)
	require.Len(t, names, strings.Count(string(source), "// want "))

	for i, line := range strings.Split(string(source), "\n") {
		if _, want, ok := strings.Cut(line, "// want "); ok {
			name := names[0][1]
			names = names[1:]
			t.Run(name, func(t *testing.T) {
				_, err := pkg.Translate(name)
				assert.ErrorContains(t, err, fmt.Sprintf("refused.go:%d:", i+1))
				assert.ErrorContains(t, err, strings.TrimSpace(want))
			})
		}
	}
}

func TestProductsThatReachNoSumAreAccepted(t *testing.T) {
	c, err := refused(t).Translate("byArea")
	require.NoError(t, err)
	assert.Contains(t, c.Source, "PTXSORT_DEVICE i64 compare(", "a small comparator is inlined")
}

func TestDivisionsThatStayDivisionsAreAccepted(t *testing.T) {
	for _, name := range []string{"byRatio", "byMean"} {
		_, err := refused(t).Translate(name)
		assert.NoError(t, err, name)
	}
}

func TestCallsReachIntoOtherPackages(t *testing.T) {
	c, err := refused(t).Translate("byDistance")
	require.NoError(t, err)
	const geo = "github.com/ptxsort/ptxsort/tools/gen-ptx/internal/translate/testdata/geo:"
	assert.Equal(t, []string{"byDistance", geo + "Point", geo + "Point.Manhattan", geo + "abs", geo + "max", geo + "scale"}, c.Uses)
	assert.Contains(t, c.Source, "_abs(Run& run, const i32& ")
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	requireGo(t)
	const clean = "package p\n\nfunc by(a, b int) int {\n\treturn a - b\n}\n"
	load := func(files map[string]string) (*translate.Package, error) {
		dir := filepath.Join(t.TempDir(), `a "módule" *`)
		require.NoError(t, os.Mkdir(dir, 0o777))
		files["go.mod"] = "module example.com/p\ngo 1.26\n"
		for name, text := range files {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		}
		return translate.Load(dir)
	}
	translation := func(files map[string]string, name string) (string, error) {
		pkg, err := load(files)
		require.NoError(t, err)
		c, err := pkg.Translate(name)
		if err != nil {
			return "", err
		}
		return c.Source, nil
	}
	want, err := translation(map[string]string{"p.go": clean}, "by")
	require.NoError(t, err)

	for name, files := range map[string]map[string]string{
		"BOM and CRLF":           {"my file.go": "\uFEFF" + strings.ReplaceAll(clean, "\n", " // */ \\\r\n")},
		"a stale generated file": {"p.go": clean, "z.go": "package p\nimport \"embed\"\n//go:embed gone.zst\nvar images embed.FS\nvar _ = gone\n"},
		"a merge conflict":       {"p.go": clean, "z.go": "package p\n<<<<<<< ours\n"},
	} {
		got, err := translation(files, "by")
		assert.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}

	_, err = translation(map[string]string{"p.go": clean, "p_test.go": "package p\nfunc other(a, b int) int { return 0 }"}, "other")
	assert.ErrorContains(t, err, `package p has no function "other"`)
	_, err = translation(map[string]string{"p.go": strings.Replace(clean, "a - b", "a - ", 1)}, "by")
	assert.ErrorContains(t, err, "p.go:5:1: expected operand")
	_, err = load(map[string]string{})
	assert.ErrorContains(t, err, "no Go files")
}
