package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLoadText(t *testing.T) {
	text, err := loadText("")
	require.NoError(t, err)
	assert.Contains(t, string(text), "func loadText(")

	dir := t.TempDir()
	_, err = loadText(filepath.Join(dir, "missing"))
	require.ErrorIs(t, err, os.ErrNotExist)
	_, err = loadText(dir)
	require.ErrorContains(t, err, "hold 0 bytes")

	want := strings.Repeat("some text\r\n", 100)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a file"), []byte(want), 0o600))
	text, err = loadText(dir)
	require.NoError(t, err)
	assert.Equal(t, want, string(text))
}
