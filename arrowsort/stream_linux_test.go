package arrowsort_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ptxsort/ptxsort/arrowsort"
)

func spillTo(t *testing.T, dir string) (array.RecordReader, error) {
	ctx := checked(t)
	return arrowsort.SortStream(ctx, generate(t, compute.GetAllocator(ctx), 40_000, 16<<10, uniform, nil), byFirst, arrowsort.MemoryLimit(4<<20), arrowsort.SpillDir(dir))
}

// openIn returns paths to the files that this process has open in a folder.
func openIn(dir string) (paths []string) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir) {
			paths = append(paths, link)
		}
	}
	return paths
}

func TestAFullDisk(t *testing.T) {
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200 << 10, Max: limit.Max}))
	dir := t.TempDir()
	_, err := spillTo(t, dir)
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	assert.ErrorIs(t, err, syscall.EFBIG)
	assert.ErrorContains(t, err, "spilling: write "+dir)
	assert.Empty(t, openIn(dir))
}

func TestSpilledDataThatIsLost(t *testing.T) {
	for want, damage := range map[string]func(f *os.File, size int64) error{
		io.ErrUnexpectedEOF.Error(): func(f *os.File, size int64) error { return f.Truncate(size - 1) },
		"differs from what was spilled": func(f *os.File, size int64) error {
			_, err := f.WriteAt([]byte("rot"), size-9)
			return err
		},
	} {
		dir := t.TempDir()
		sorted, err := spillTo(t, dir)
		require.NoError(t, err)
		for _, path := range openIn(dir) {
			if f, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil { // a short run may have been read already
				info, err := f.Stat()
				require.NoError(t, err)
				assert.EqualValues(t, 0o600, info.Mode())
				require.NoError(t, damage(f, info.Size()))
				f.Close()
			}
		}
		_, err = countSorted(t, sorted)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, openIn(dir))
	}
}
