package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeTree(t *testing.T, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), "my tree")
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

// search returns the matches, relative to dir and on one line, and the summary.
func search(t *testing.T, dir, text string) (matches, summary string) {
	var stdout, stderr strings.Builder
	require.NoError(t, run(t.Context(), &stdout, &stderr, dir, []byte(text)))
	relative := strings.NewReplacer(dir+string(filepath.Separator), "", "\n", " ").Replace(stdout.String())
	return filepath.ToSlash(strings.TrimSpace(relative)), stderr.String()
}

func TestSearch(t *testing.T) {
	dir := writeTree(t, map[string]string{
		"a.go":        "func main() {}\n",
		"sub/b.txt":   "\xEF\xBB\xBFmain\r\ncafé\r\nz",
		"decoy":       "mai ain",
		"empty":       "",
		"short":       "z",
		"latin1":      "\xff\xff\xff",
		"binary":      "main\x00",
		"late-binary": strings.Repeat("main", 1<<19) + "\x00",
		".git/config": "main",
	})
	for text, want := range map[string]string{
		"main": "a.go sub/b.txt", "café": "sub/b.txt", "z": "short sub/b.txt", "}\n": "a.go", "\xff": "latin1", "absent": "",
	} {
		matches, _ := search(t, dir, text)
		assert.Equal(t, want, matches, "%q", text)
	}
	_, summary := search(t, dir, "main")
	assert.Regexp(t, `^Indexed 6 files, and left out 2 binary ones.\nSorted .* on the .PU.*\nCandidates: 3. Matches: 2.`, summary)
}

func TestUTF16IsReported(t *testing.T) {
	matches, summary := search(t, writeTree(t, map[string]string{"little": "\xFF\xFEa\x00", "big": "\xFE\xFF\x00a"}), "a")
	assert.Empty(t, matches)
	assert.Regexp(t, `big is UTF-16.*\n.*little is UTF-16.*\nIndexed 0 files, and left out 0 binary`, summary)
}

func TestGitFolderGivenByName(t *testing.T) {
	matches, _ := search(t, filepath.Join(writeTree(t, map[string]string{".git/config": "text"}), ".git"), "text")
	assert.Equal(t, "config", matches)
}

func TestFailedOutput(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	dir := writeTree(t, map[string]string{"a": "text"})
	assert.ErrorIs(t, run(t.Context(), writer, io.Discard, dir, []byte("text")), io.ErrClosedPipe)
}

func TestSymbolicLinks(t *testing.T) {
	dir := writeTree(t, map[string]string{"a": "text"})
	for link, target := range map[string]string{"loop": ".", "dangling": "nowhere", "twin": "a"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	for _, root := range []string{dir, filepath.Join(dir, "loop")} {
		matches, _ := search(t, root, "text")
		assert.Equal(t, "a", matches)
	}
}

func TestUnreadableFile(t *testing.T) {
	dir := writeTree(t, map[string]string{"a": "text", "locked": "text"})
	locked := filepath.Join(dir, "locked")
	require.NoError(t, os.Chmod(locked, 0))
	if _, err := os.ReadFile(locked); err == nil {
		t.Skip("this user can read every file")
	}
	matches, summary := search(t, dir, "text")
	assert.Equal(t, "a", matches)
	assert.Contains(t, summary, locked)
}

func TestBadArguments(t *testing.T) {
	dir := writeTree(t, map[string]string{"a": "text"})
	assert.ErrorIs(t, run(t.Context(), io.Discard, io.Discard, filepath.Join(dir, "missing"), []byte("x")), os.ErrNotExist)
	assert.ErrorContains(t, run(t.Context(), io.Discard, io.Discard, filepath.Join(dir, "a"), []byte("x")), "my tree")
	assert.ErrorContains(t, run(t.Context(), io.Discard, io.Discard, dir, nil), "TEXT is empty")
}
