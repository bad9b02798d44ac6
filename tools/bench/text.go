package main

import (
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// maxText is how much of a directory's text is read.
const maxText = 64 << 20

//go:embed *.go README.md peer
var ownSource embed.FS

// loadText returns the files under dir end to end, for the trigram input. An empty dir means the
// benchmark's own source.
func loadText(dir string) ([]byte, error) {
	var files fs.FS = ownSource
	if dir != "" {
		files = os.DirFS(dir)
	}
	var text []byte
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case len(text) == maxText:
			return fs.SkipAll
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		file, err := files.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		content, err := io.ReadAll(io.LimitReader(file, int64(maxText-len(text))))
		text = append(text, content...)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("-text %s: %w", dir, err)
	}
	if len(text) < peer.MinText {
		return nil, fmt.Errorf("-text %s: its files hold %d bytes, and at least %d are needed", dir, len(text), peer.MinText)
	}
	return text, nil
}
