package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeKeys(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my keys.bin")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestKeyFileSizesItsCases(t *testing.T) {
	want := []byte("0123456789abcdef")
	cases, err := selectCases("targets", []string{"sort/u8/file", "pairs/f64+u32/file", "sort/u32/uniform/10"})
	require.NoError(t, err)
	got, err := loadKeys(writeKeys(t, want), cases)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Equal(t, []int{16, 2, 1024}, []int{cases[0].n, cases[1].n, cases[2].n})
}

func TestBadKeyFilesAreRefused(t *testing.T) {
	huge := writeKeys(t, nil)
	require.NoError(t, os.Truncate(huge, 1<<maxLog2+1))

	for _, test := range []struct{ name, path, cause string }{
		{"sort/u32/file", "", "needs -keys"},
		{"sort/u32/uniform/10", writeKeys(t, make([]byte, 4)), "-keys needs a case"},
		{"sort/u32/file", filepath.Join(t.TempDir(), "absent"), "absent: no such file"},
		{"sort/u32/file", t.TempDir(), "not a regular file"},
		{"sort/u32/file", writeKeys(t, nil), "the file is empty"},
		{"sort/u64/file", writeKeys(t, make([]byte, 12)), "12 bytes are not a whole number of 8-byte keys"},
		{"sort/u8/file", huge, "more than the limit of 2^30"},
		{"merge/u32/file", writeKeys(t, make([]byte, 4)), "too few for 2 runs"},
		{"sort/f32/file", writeKeys(t, []byte{0, 0, 0x80, 0x7f, 0, 0, 0xc0, 0x7f}), "key 1 is NaN"},
		{"sort/f64/file", writeKeys(t, []byte{0, 0, 0, 0, 0, 0, 0xf8, 0xff}), "key 0 is NaN"},
	} {
		cases, err := selectCases("targets", []string{test.name})
		require.NoError(t, err)
		_, err = loadKeys(test.path, cases)
		assert.ErrorContains(t, err, test.cause)
	}
}
