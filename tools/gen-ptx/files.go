package main

import (
	"bytes"
	"fmt"
	"go/format"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/zstd"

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

// checkReplaceable refuses to put generated files in dir over others of their
// names: a user's, or those of another source. A file's first line tells its source.
func checkReplaceable(dir string, files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header, _, _ := bytes.Cut(files[name], []byte("\n"))
		if old, _ := os.ReadFile(filepath.Join(dir, name)); len(old) > 0 && !bytes.Contains(old, header) {
			return fmt.Errorf("this would overwrite %s, which was not generated from the same source: "+
				"delete it if it is left over, or else choose another name", name)
		}
	}
	return nil
}

// writeImage stores an image compressed. It compares content rather than
// compressed bytes, which differ between versions of the compressor.
func writeImage(path string, image []byte, builtin bool) error {
	if old, err := readImage(path); err == nil && bytes.Equal(old, image) {
		return nil
	}
	if builtin { // every program carries these, and the command makes them a sixth smaller
		command := exec.Command("zstd", "-19", "-c", fmt.Sprint("--stream-size=", len(image)))
		command.Stdin = bytes.NewReader(image)
		compressed, err := command.Output()
		if err != nil {
			return fmt.Errorf("compressing %s with zstd: %w", path, err)
		}
		return writeFile(path, compressed)
	}
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression)) // the level is valid
	return writeFile(path, encoder.EncodeAll(image, nil))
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
