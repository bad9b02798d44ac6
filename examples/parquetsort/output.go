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

// newOutput checks, before the work is done, that path can be written, and
// follows it if it is a link. A new file is no more readable than the input, and
// a replaced one than before.
func newOutput(path string, input fs.FileInfo) (output, error) {
	o := output{path, input.Mode().Perm() | 0o200}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		if o, err = replacement(path, input); err != nil {
			return output{}, err
		}
	}
	trial, err := o.createTemp()
	if err != nil {
		return output{}, err
	}
	return o, errors.Join(trial.Close(), os.Remove(trial.Name()))
}

func replacement(path string, input fs.FileInfo) (output, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return output{}, err
	}
	old, err := os.Stat(path)
	switch {
	case err != nil:
		return output{}, err
	case os.SameFile(old, input):
		return output{}, errors.New("it is the input file; name another output")
	case !old.Mode().IsRegular():
		return output{}, errors.New("it is not a regular file")
	case old.Mode()&0o222 == 0: // which would not stop a rename
		return output{}, errors.New("it is read-only")
	}
	return output{path, old.Mode().Perm()}, nil
}

func (o output) createTemp() (*os.File, error) {
	folder := filepath.Dir(o.path)
	f, err := os.OpenFile(filepath.Join(folder, ".parquetsort-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, o.perm)
	if err != nil {
		return nil, fmt.Errorf("folder %s: %w", folder, errors.Unwrap(err)) // the name would only puzzle
	}
	return f, nil
}

// write has fill write a temporary file, and renames that if all went well.
func (o output) write(ctx context.Context, fill func(io.Writer) error) error {
	f, err := o.createTemp()
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()

	w := bufio.NewWriter(f)
	if err := fill(w); err != nil {
		return err
	}
	if err := errors.Join(w.Flush(), f.Sync(), f.Close(), ctx.Err()); err != nil {
		return err
	}
	return os.Rename(f.Name(), o.path)
}
