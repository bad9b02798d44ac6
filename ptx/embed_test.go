package ptx_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/ptx"
)

func TestImagesAreEmbeddedOnlyWhereCUDAIs(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	for setting, embedded := range map[string]bool{
		"GOOS=linux GOARCH=amd64":                      true,
		"GOOS=linux GOARCH=arm64":                      true,
		"GOOS=windows GOARCH=amd64":                    true,
		"GOOS=linux GOARCH=amd64 GOFLAGS=-tags=nocuda": false,
		"GOOS=linux GOARCH=386":                        false,
		"GOOS=darwin GOARCH=arm64":                     false,
		"GOOS=android GOARCH=arm64":                    false,
	} {
		list := exec.Command("go", "list", "-f", "{{.EmbedFiles}}", ".", "../tools/gen-ptx/internal/sample")
		list.Env = append(append(list.Environ(), "GOFLAGS="), strings.Fields(setting)...)
		output, err := list.Output()
		require.NoError(t, err)
		for files := range strings.Lines(string(output)) {
			assert.Equal(t, embedded, strings.Contains(files, ".cubin.zst"), "%s: %s", setting, files)
		}
	}
}

func TestAProgramLinksOnlyTheImagesThatItCanLaunch(t *testing.T) {
	names, err := fs.Glob(ptx.Images(), "images/*")
	require.NoError(t, err)
	if _, err := exec.LookPath("go"); err != nil || len(names) == 0 {
		t.Skip("needs the go command, and a build with images")
	}
	path := filepath.Join(t.TempDir(), "program")
	output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "../examples/radixsort").CombinedOutput()
	require.NoError(t, err, "%s", output)
	program, err := os.ReadFile(path)
	require.NoError(t, err)

	linked := 0
	for _, name := range names {
		image, err := fs.ReadFile(ptx.Images(), name)
		require.NoError(t, err)
		held := bytes.Contains(program, image)
		if held {
			linked += len(image)
		}
		if strings.HasPrefix(name, "images/radix") || strings.HasPrefix(name, "images/merge") {
			assert.Equal(t, strings.HasPrefix(name, "images/radix"), held, name)
		}
	}
	assert.LessOrEqual(t, linked, 7_000_000, "bytes of images in a program that imports only radix")
}
