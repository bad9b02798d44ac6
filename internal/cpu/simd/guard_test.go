//go:build unix

package simd

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

// guarded returns room for at least n keys, between two pages that fault when touched.
func guarded[W keybits.Word](t *testing.T, n int) []W {
	page, size := os.Getpagesize(), int(unsafe.Sizeof(W(0)))
	bytes := (n*size/page + 1) * page
	memory, err := unix.Mmap(-1, 0, bytes+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(memory)) })
	require.NoError(t, unix.Mprotect(memory[page:page+bytes], unix.PROT_READ|unix.PROT_WRITE))
	return unsafe.Slice((*W)(unsafe.Pointer(&memory[page])), bytes/size)
}
