package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func requireNvcc(t *testing.T) {
	for _, tool := range []string{"nvcc", "go"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("needs %s on PATH", tool)
		}
	}
}

func putFile(t *testing.T, dir, name, text string) {
	require.NoError(t, writeFile(filepath.Join(dir, name), []byte(text)))
}

// newUserModule returns the folder of an empty module that requires this one.
func newUserModule(t *testing.T) string {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	mod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	require.NoError(t, err)
	sum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	require.NoError(t, err)

	const library = "github.com/ptxsort/ptxsort"
	dir := filepath.Join(t.TempDir(), "a user's module")
	putFile(t, dir, "go.sum", string(sum))
	putFile(t, dir, "go.mod", strings.Replace(string(mod), library, "example.com/user", 1)+
		fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", library, root))
	return dir
}

func goIn(t *testing.T, dir string, args ...string) {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// outputs returns the generated files in dir.
func outputs(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	for _, pattern := range []string{"z*", "ptximages/*"} {
		names, err := fs.Glob(os.DirFS(dir), pattern)
		require.NoError(t, err)
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			files[name] = string(content)
		}
	}
	return files
}

const scaleSource = `#include <ptxsort/kernel.cuh>
#include "sub folder/factor.cuh"
extern "C" __global__ void __launch_bounds__(64) scale(float* x) { x[threadIdx.x] *= factor; }
PTXSORT_CONSTANT(factor, factor);
`

func TestUserWorkflow(t *testing.T) {
	requireNvcc(t)
	newPackage := func(save func(string) string) job {
		dir := newUserModule(t)
		putFile(t, dir, "my scale.cu", save(scaleSource))
		putFile(t, dir, "sub folder/factor.cuh", save("constexpr int factor = 2;\n"))
		putFile(t, dir, "main.go", "package main\nimport \"os\"\nfunc main() { if _, err := loadMyScale(nil); err == nil { os.Exit(1) } }\n")
		return job{dir: dir, source: "my scale.cu", options: options{cubins: []int{90}, force: true}}
	}
	j := newPackage(func(text string) string { return text })
	require.NoError(t, generate(j))
	first := outputs(t, j.dir)
	require.Equal(t, []string{
		"ptximages/myscale.ptx.zst", "ptximages/myscale.sm_90.cubin.zst", "zmyscale_ptx.go", "zmyscale_ptx_images.go", "zmyscale_ptx_nocuda.go",
	}, slices.Sorted(maps.Keys(first)))
	assert.Contains(t, first["zmyscale_ptx.go"], `"sub folder/factor.cuh"`)
	assert.Contains(t, first["zmyscale_ptx.go"], `"<ptxsort>/common/export.cuh"`)
	assert.Contains(t, first["zmyscale_ptx.go"], `"cuda": 12000`)

	t.Run("another folder, saved on Windows, gives the same bytes", func(t *testing.T) {
		other := newPackage(func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") })
		require.NoError(t, generate(other))
		assert.True(t, maps.Equal(first, outputs(t, other.dir)))
	})
	t.Run("the program holds its images, but none of the library's headers", func(t *testing.T) {
		goIn(t, j.dir, "build", "-o", "program")
		program, err := os.ReadFile(filepath.Join(j.dir, "program"))
		require.NoError(t, err)
		assert.Equal(t, runtime.GOOS != "darwin", bytes.Contains(program, []byte(first["ptximages/myscale.ptx.zst"])))
		assert.False(t, bytes.Contains(program, []byte("#define PTXSORT_CONSTANT")))
	})

	j.force = false
	t.Run("another source with the same Go name changes nothing", func(t *testing.T) {
		other := j
		other.source = "my_scale.cu"
		putFile(t, j.dir, other.source, scaleSource)
		assert.ErrorContains(t, generate(other), "would overwrite zmyscale_ptx.go")
		assert.True(t, maps.Equal(first, outputs(t, j.dir)))
	})

	j.cubins = []int{75}
	t.Run("a compiler error changes nothing", func(t *testing.T) {
		putFile(t, j.dir, "sub folder/factor.cuh", "constexpr int factor = oops;\n")
		assert.ErrorContains(t, generate(j), "factor.cuh(1)")
		assert.True(t, maps.Equal(first, outputs(t, j.dir)))
	})
	t.Run("a changed header is not hidden by the cache, and unused images go", func(t *testing.T) {
		putFile(t, j.dir, "sub folder/factor.cuh", "constexpr int factor = 3;\n")
		require.NoError(t, generate(j))
		second := outputs(t, j.dir)
		assert.Contains(t, second["zmyscale_ptx.go"], `"factor": 3`)
		assert.Contains(t, second, "ptximages/myscale.sm_75.cubin.zst")
		assert.NotContains(t, second, "ptximages/myscale.sm_90.cubin.zst")
	})
}

func TestImageIsRewrittenOnlyForNewContent(t *testing.T) {
	image := bytes.Repeat([]byte("image"), 100)
	var stored bytes.Buffer
	w, _ := zstd.NewWriter(&stored, zstd.WithEncoderCRC(false))
	_, err := w.Write(image)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	dir := t.TempDir()
	putFile(t, dir, "z.zst", stored.String())

	path := filepath.Join(dir, "z.zst")
	require.NoError(t, writeImage(path, image, false))
	assert.Equal(t, stored.String(), outputs(t, dir)["z.zst"])
	require.NoError(t, writeImage(path, image[1:], false))
	changed, err := readImage(path)
	require.NoError(t, err)
	assert.Equal(t, image[1:], changed)
}

func TestCommandLineRefusals(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.cu", "2d.cu"} {
		putFile(t, dir, name, "")
	}
	t.Chdir(dir)
	t.Setenv("PATH", dir)
	t.Setenv("GOPACKAGE", "")
	assert.ErrorContains(t, run([]string{"a.cu"}, io.Discard), "no Go package")

	putFile(t, dir, "a.go", "package a")
	for args, want := range map[string]string{
		"":                 "give one .cu file",
		"a.cu -force":      "after the flags",
		"-bogus a.cu":      "-bogus",
		"a.go":             "not a .cu file",
		"b.cu":             "b.cu",
		"2d.cu":            "choose another with -name",
		"-arch 70 a.cu":    "[75 80 90 100 120]",
		"-each A a.cu":     "distinct integers",
		"-each A=1,1 a.cu": "distinct integers",
		"-each A;B=1 a.cu": "MACRO=1,2",
		"-builtin a.cu":    "ptxsort's own ptx folder",
		"-compare f a.cu":  "-compare takes no file",
		"a.cu":             "cuda-nvcc=12.8",
	} {
		assert.ErrorContains(t, run(strings.Fields(args), io.Discard), want, args)
	}
	assert.Empty(t, outputs(t, dir))

	var help strings.Builder
	require.NoError(t, run([]string{"-help"}, &help))
	assert.Contains(t, help.String(), "-each MACRO=1,2,...")
}

func TestCompilerVersionsAndPaths(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the mock nvcc is a shell script")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CACHE_HOME", dir)
	find := func(release string, j job) error {
		script := "#!/bin/sh\necho 'Cuda compilation tools, release " + release + "'\n"
		require.NoError(t, os.WriteFile(filepath.Join(dir, "nvcc"), []byte(script), 0o777))
		_, err := findNvcc(&j)
		return err
	}
	assert.NoError(t, find("12.8, V12.8.93", job{builtin: true}))
	assert.NoError(t, find("13.0, V13.0.48", job{}))
	assert.ErrorContains(t, find("13.0, V13.0.48", job{builtin: true}), "nvcc 12.8, and this is 13.0: "+getNvcc)
	assert.ErrorContains(t, find("12.4, V12.4.131", job{}), "12.4 is too old: "+getNvcc)
	assert.ErrorContains(t, find("unknown", job{}), "names no release")
	assert.ErrorContains(t, find("12.8", job{source: "cost$.cu"}), "nvcc cannot take the path")
	assert.ErrorContains(t, find("12.8", job{options: options{includes: []string{"a,b"}}}), "nvcc cannot take the path")
}
