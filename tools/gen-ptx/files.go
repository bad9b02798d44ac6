package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"go/format"
	"os"
	"path/filepath"

	"github.com/ptxsort/ptxsort/internal/manifest"
)

// writeFile replaces the file at path in one step, unless it already holds data.
func writeFile(path string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	defer func() { _ = os.Remove(draft) }()
	if err := os.WriteFile(draft, data, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// writeImage stores an image compressed. It compares content rather than
// compressed bytes, which differ between versions of Go.
func writeImage(path string, image []byte) error {
	if old, err := readImage(path); err == nil && bytes.Equal(old, image) {
		return nil
	}
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, gzip.BestCompression) // the level is valid
	_, err := w.Write(image)
	if err := errors.Join(err, w.Close()); err != nil {
		return err
	}
	return writeFile(path, compressed.Bytes())
}

func readImage(path string) ([]byte, error) {
	return manifest.ReadImage(os.DirFS(filepath.Dir(path)), filepath.Base(path))
}

func formatGo(source []byte) ([]byte, error) {
	formatted, err := format.Source(source)
	if err != nil {
		return nil, fmt.Errorf("generated Go does not parse: %w", err)
	}
	return formatted, nil
}
