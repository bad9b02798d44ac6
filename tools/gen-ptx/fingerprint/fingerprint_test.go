package fingerprint_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/tools/gen-ptx/fingerprint"
)

const source = `package p

import "cmp"

const (
	first = 2 << iota
	second
	third
)

type T struct{ ID [4]byte; N int }

func (t T) key() int { return (t.N + second) * 0x10 }

func by(a, b T) int {
	_ = a.ID[1:]
	return cmp.Compare(a.key(), min(b.key(), 1))
}

func other() {}
`

func save(t *testing.T, dir, name, text string) {
	require.NoError(t, os.MkdirAll(dir, 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

func sum(t *testing.T, text string) string {
	dir := t.TempDir()
	save(t, dir, "p.go", text)
	s, err := fingerprint.Sum(dir, "T", "T.key", "by", "min", "second")
	require.NoError(t, err)
	return s
}

// Users' generated tests hold sums, so this one must never change.
func TestSumIsStable(t *testing.T) {
	assert.Equal(t, "3cb525baa7c9b1d9cc0b786f77d3619c", sum(t, source))
}

func TestOnlyMeaningCounts(t *testing.T) {
	for _, edit := range []struct {
		old, new string
		counts   bool
	}{
		{"\n", "\r\n", false},
		{"package", "\uFEFF// Package p.\npackage", false},
		{"func by", "// by is documented.\nfunc by", false},
		{"(a.key(), min(b.key(), 1))", "( /* why */\n(a.key()),\nmin(b.key(), 1),\n);;", false},
		{"0x10", "16", false},
		{"; N int }", "\n\tN int `json:\"n\"`\n}", false},
		{"third", "third\nfourth", false},
		{"func other() {}", "func other() { println() }", false},
		{`import "cmp"`, `import ("os"; "cmp")`, false},

		{"a.key(), min(b", "b.key(), min(a", true},
		{"0x10", "0x11", true},
		{"0x10", "16.0", true},
		{"(t.N + second)", "t.N + second", true},
		{"t.N + ", "t.N - ", true},
		{"[1:]", "[:1]", true},
		{"N int", "N int32", true},
		{"2 << iota", "3 << iota", true},
		{"\tsecond", "\tinserted\n\tsecond", true},
		{"func other() {}", "func min(a, b int) int { return a }", true},
		{`"cmp"`, `"example.com/cmp"`, true},
	} {
		require.Contains(t, source, edit.old)
		changed := sum(t, strings.ReplaceAll(source, edit.old, edit.new)) != sum(t, source)
		assert.Equal(t, edit.counts, changed, "%q to %q", edit.old, edit.new)
	}
}

func TestOtherPackagesCount(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs go on PATH")
	}
	dir := filepath.Join(t.TempDir(), "my module")
	save(t, dir, "go.mod", "module example.com/m\n")
	var sums []string
	for _, text := range []string{source, source + "// more", strings.Replace(source, "0x10", "1", 1)} {
		save(t, filepath.Join(dir, "p"), "p.go", text)
		s, err := fingerprint.Sum(dir, "example.com/m/p:T.key")
		require.NoError(t, err)
		sums = append(sums, s)
	}
	assert.Equal(t, sums[0], sums[1])
	assert.NotEqual(t, sums[0], sums[2])

	require.NoError(t, os.RemoveAll(filepath.Join(dir, "p")))
	t.Setenv("GOPROXY", "off")
	_, err := fingerprint.Sum(dir, "example.com/m/p:T.key")
	assert.ErrorContains(t, err, "go list example.com/m/p")
}
