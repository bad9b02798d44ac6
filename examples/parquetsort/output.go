package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// An output is a file that appears whole, or not at all.
type output struct {
	path string
	perm fs.FileMode
}

// newOutput checks that path may be replaced, and follows it if it is a link. A
// new file is no more readable than the input, and a replaced one than before.
func newOutput(path string, input fs.FileInfo) (output, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		_, err = os.Stat(filepath.Dir(path))
		return output{path, input.Mode().Perm() | 0o200}, err
	case err != nil:
		return output{}, err
	case os.SameFile(old, input):
		return output{}, fmt.Errorf("%s is the input file; name another output", path)
	case !old.Mode().IsRegular():
		return output{}, fmt.Errorf("%s is not a regular file", path)
	}
	path, err = filepath.EvalSymlinks(path)
	return output{path, old.Mode().Perm()}, err
}

// write has fill write a temporary file, and renames that if all went well.
func (o output) write(ctx context.Context, fill func(io.Writer) error) error {
	temp := filepath.Join(filepath.Dir(o.path), ".parquetsort-"+rand.Text())
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, o.perm)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	defer f.Close()

	w := bufio.NewWriter(f)
	if err := fill(w); err != nil {
		return err
	}
	if err := errors.Join(w.Flush(), f.Sync(), f.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(temp, o.path)
}
