package ptx_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
