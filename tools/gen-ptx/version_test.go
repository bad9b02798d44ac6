package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPTXGetsTheOldestVersionThatAssembles(t *testing.T) {
	requireNvcc(t)
	compiler, err := findNvcc(&job{dir: "testdata", source: "types.cu"})
	require.NoError(t, err)
	kernel := func(version, body string) string {
		return ".version " + version + "\n.target sm_75\n.address_size 64\n.visible .entry k() {\n.reg .b32 r;\n.reg .b64 p;\n" + body + "ret;\n}\n"
	}
	const load, hint, mmio = "ld.global.u32 r, [p];\n", "\t.pragma \"used_bytes_mask 3\";\n", "ld.mmio.relaxed.sys.global.u32 r, [p];\n"
	for _, c := range []struct {
		name, body, want string
		cuda             int
	}{
		{"plain code", load, kernel("8.0", load), 12000},
		{"a hint", hint + load, kernel("8.0", load), 12000},
		{"a later instruction", mmio, kernel("8.2", mmio), 12020},
		{"no older version", "unknown;\n", kernel("8.7", "unknown;\n"), compiler.cuda},
	} {
		text, cuda := compiler.backdate(t.Context(), []byte(kernel("8.7", c.body)), 75)
		assert.Equal(t, c.want, string(text), c.name)
		assert.Equal(t, c.cuda, cuda, c.name)
	}
}
