package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/test/testkit"
	"github.com/ptxsort/ptxsort/module"
)

const page = "../../docs/tutorial.md"

// blocks returns the page's fenced blocks of one language: go for code, and text for output.
func blocks(t *testing.T, language string) (all []string) {
	for _, m := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(read(t, page), -1) {
		all = append(all, m[1])
	}
	require.NotEmpty(t, all)
	return all
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func outputOf(t *testing.T, step func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	require.NoError(t, err)
	defer file.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = file
	step()
	return read(t, file.Name())
}

func TestThePageShowsTheWholeProgram(t *testing.T) {
	_, afterImports, _ := strings.Cut(read(t, "main.go"), "\n)\n\n")
	assert.Equal(t, afterImports, strings.Join(blocks(t, "go"), "\n"))
}

// The page ends with two outputs of report: with a GPU, and without.
func TestEachStepPrintsWhatThePageShows(t *testing.T) {
	shown := blocks(t, "text")
	testkit.Backends(t, func(t *testing.T, b testkit.Backend) {
		require.NoError(t, module.SetDefault(b.Engine))
		t.Cleanup(func() { assert.NoError(t, module.SetDefault(nil)) })
		ctx, engine := t.Context(), testkit.Open(t, b.Config)

		steps := []func(){
			func() { sortNumbers(ctx) },
			func() { sortStructs(ctx) },
			func() { queryOnSlices(ctx) },
			func() { sortBuffer(ctx, engine) },
			func() { queryOnBuffers(ctx, engine) },
		}
		require.Len(t, shown, len(steps)+2)
		for i, step := range steps {
			assert.Equal(t, shown[i], outputOf(t, step), "step %d", i+1)
		}

		got := outputOf(t, func() { report(engine) })
		if b.Device {
			assert.Equal(t, shown[len(steps)], got)
			assert.Zero(t, b.Engine.Stats().CPUCalls, "the steps on slices")
		} else {
			assert.Equal(t, shown[len(steps)+1], got)
		}
	})
}

func TestMainRunsEveryStep(t *testing.T) {
	shown := blocks(t, "text")
	last := len(shown) - 2
	steps := strings.Join(shown[:last], "")
	assert.Contains(t, []string{steps + shown[last], steps + shown[last+1]}, outputOf(t, main))
}
