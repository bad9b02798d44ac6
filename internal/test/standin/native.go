package standin

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// native is a loaded copy of cxx/libcuda.cc, with its control interface.
type native struct {
	path  string
	reset func(*settings)
	fail  func(call, log string, skip, times int64, code uint32, sticky bool)
	heal  func()
	usage func(*Usage)
	take  func(journal) string
}

// settings and resolution, like Usage, mirror cxx/state.h.
type (
	settings struct {
		instance, memory, capability, sharedBytes, multiprocessors, version, computeMode int64
		seed                                                                             uint64
	}
	resolution struct {
		family [128]byte
		text   [8192]byte
	}
)

// A library cannot be unloaded, and sweeps use thousands, so those that a test
// has let go of serve again. The loader knows them by path, even once the file
// is gone.
var spares = make(chan *native, 16)

// takeNative returns a copy of the library for the length of a test. The
// dynamic loader gives each copy its own globals.
func takeNative(t testing.TB, original string, c *Config) (n *native) {
	if c.Path != "" || len(c.Omit) > 0 {
		return copyNative(t, original, c)
	}
	select {
	case n = <-spares:
	default:
		n = copyNative(t, original, c)
	}
	t.Cleanup(func() {
		var left Usage
		if n.usage(&left); left.Contexts == 0 && left.Pushes == 0 {
			select {
			case spares <- n:
			default:
			}
		}
	})
	return n
}

func copyNative(t testing.TB, original string, c *Config) *native {
	library, err := os.ReadFile(original)
	require.NoError(t, err)
	for _, call := range c.Omit {
		library = bytes.ReplaceAll(library, []byte(call+"\x00"), []byte(strings.ToUpper(call)+"\x00"))
	}
	path := c.Path
	if path == "" {
		path = filepath.Join(t.TempDir(), "libcuda.so.1")
	}
	require.NoError(t, os.WriteFile(path, library, 0o600))
	n, err := openNative(path)
	require.NoError(t, err)
	return n
}
