package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxText bounds the tree, whose index takes up to 16 bytes for each of its own.
const maxText = 1 << 30

type file struct {
	path    string
	content []byte
}

type tree struct {
	files    []file
	binaries int
}

// readTree reads the text files under dir, and tells warn of what it cannot.
func readTree(dir string, warn func(error)) (tree, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return tree{}, err
	}
	var t tree
	room := maxText
	root := dir + string(filepath.Separator) // with the separator, it may be a symbolic link
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			warn(err)
		case entry.IsDir() && entry.Name() == ".git" && path != root:
			return fs.SkipDir
		case entry.Type().IsRegular():
			content, isText, err := readText(path, room+1)
			switch {
			case err != nil:
				warn(err)
			case !isText:
				t.binaries++
			case len(content) > room:
				return fmt.Errorf("%s holds more than %d MiB of text", dir, maxText>>20)
			default:
				room -= len(content)
				t.files = append(t.files, file{path, content})
			}
		}
		return nil
	})
	return t, err
}

// readText reads up to limit bytes of a file, and gives up soon after a zero.
func readText(path string, limit int) (content []byte, isText bool, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer f.Close()
	for len(content) < limit {
		chunk, err := io.ReadAll(io.LimitReader(f, int64(min(1<<20, limit-len(content)))))
		if len(content) == 0 && (bytes.HasPrefix(chunk, []byte("\xFF\xFE")) || bytes.HasPrefix(chunk, []byte("\xFE\xFF"))) {
			return nil, false, fmt.Errorf("%s is UTF-16; save it as UTF-8", path)
		}
		if err != nil || bytes.IndexByte(chunk, 0) >= 0 {
			return nil, false, err
		}
		if len(chunk) == 0 {
			break
		}
		content = append(content, chunk...)
	}
	return content, true, nil
}
