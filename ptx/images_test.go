package ptx_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/internal/manifest"
	"github.com/ptxsort/ptxsort/ptx"
)

const regenerate = "run go generate ./..., with GENPTX_FLAGS unset"

// generatedFiles returns the sums in every file that gen-ptx wrote into the
// repository, bar those in frozen and testdata, which are old on purpose, and the
// benchmark's, which its build writes for one GPU.
func generatedFiles(t *testing.T) map[string][]manifest.Sum {
	files := map[string][]manifest.Sum{}
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bench", "build", "frozen", "testdata"}, entry.Name()):
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), "z") && strings.HasSuffix(path, "_ptx.go"):
			source, err := os.ReadFile(path)
			files[path] = manifest.ReadSums(source)
			return err
		}
		return nil
	}))
	require.NotEmpty(t, files)
	return files
}

func read(dir, name string) ([]byte, error) {
	if header, ok := strings.CutPrefix(name, manifest.HeaderPrefix); ok {
		return fs.ReadFile(ptx.Headers(), header)
	}
	path := filepath.Join(dir, name)
	return manifest.ReadImage(os.DirFS(filepath.Dir(path)), filepath.Base(path))
}

func TestImagesAreAsNewAsTheirSources(t *testing.T) {
	for file, sums := range generatedFiles(t) {
		assert.NotEmpty(t, sums, file)
		for _, sum := range sums {
			content, err := read(filepath.Dir(file), sum.Path)
			if err != nil || manifest.SumOf(sum.Path, content) != sum {
				t.Errorf("%s has changed since %s was written: %s", sum.Path, file, regenerate)
			}
		}
	}
}

func TestEverySourceAndImageIsAccountedFor(t *testing.T) {
	var listed []string
	for file, sums := range generatedFiles(t) {
		for _, sum := range sums {
			listed = append(listed, filepath.Join(filepath.Dir(file), sum.Path))
		}
	}
	for _, pattern := range []string{"../ptx/*.cu", "../ptx/images/*.zst"} {
		paths, err := filepath.Glob(filepath.FromSlash(pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			assert.True(t, slices.Contains(listed, path), "no go:generate line accounts for %s", path)
		}
	}
}

// Fixtures have only the images that tests load: the stand-in's cubin, and the PTX for
// other GPUs. The sample has all, because the tests of choosing an image load them.
func TestEachFamilyHasItsArchitectures(t *testing.T) {
	for file, sums := range generatedFiles(t) {
		want := []string{"100", "120", "75", "80", "90"}
		if dir := filepath.Dir(file); strings.Contains(dir, "internal") && !slices.Contains([]string{"kernels", "sample"}, filepath.Base(dir)) {
			want = []string{"90"}
		}
		for _, sum := range sums {
			if family, ok := strings.CutSuffix(sum.Path, ".ptx.zst"); ok {
				prefix := filepath.Join(filepath.Dir(file), family) + ".sm_"
				built, err := filepath.Glob(prefix + "*")
				require.NoError(t, err)
				for i, name := range built {
					built[i] = strings.TrimSuffix(strings.TrimPrefix(name, prefix), ".cubin.zst")
				}
				assert.Equal(t, want, built, "%s: %s", prefix, regenerate)
			}
		}
	}
}

func TestImagesFitTheirBudget(t *testing.T) {
	entries, err := os.ReadDir("images")
	require.NoError(t, err)
	var total int64
	for _, entry := range entries {
		info, err := entry.Info()
		require.NoError(t, err)
		total += info.Size()
	}
	assert.LessOrEqual(t, total, int64(12_000_000))
}

// The driver's JIT compiler refuses PTX of a later version than its own.
func TestPTXSuitsTheDocumentedDriver(t *testing.T) {
	docs, err := os.ReadFile("../docs/kernels.md")
	require.NoError(t, err)
	require.Contains(t, string(docs), "driver 525, for CUDA 12.0. So does the library's PTX 8.0")

	paths, err := filepath.Glob("images/*.ptx.zst")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := read(".", path)
		require.NoError(t, err)
		header, _, _ := strings.Cut(string(text), ".address_size")
		assert.Contains(t, header, "\n.version 8.0\n.target sm_75\n", path)
	}
}
