package filesort

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ptxsort/ptxsort/internal/files/table"
)

// An output is a file or a folder that is written under a hidden name beside its
// own, and then renamed. Or it is the standard output. Where the system allows, a file
// gets even the hidden name only once it is whole, so a killed process leaves nothing.
type output struct {
	name       string // as it was given
	path, temp string // both empty for the standard output
	perm       fs.FileMode
	format     Format // 0 until the inputs are known, if it is to be theirs
	folder     bool

	files int
	file  *os.File                // the current one
	link  func(path string) error // names it, if it has no name yet
	to    *bufio.Writer
	bytes int // in it
}

const outputBuffer = 64 << 10

// newOutput follows a link. A new file is no more readable than the inputs, and a
// replaced one than before.
func (j *job) newOutput(ctx context.Context, name string) (*output, error) {
	o := &output{name: name, perm: 0o666, format: j.format, folder: j.fileSize > 0}
	if j.isStandard(name) {
		if j.stdout == nil {
			return nil, table.Refusef("option Stdio has no writer")
		} else if o.folder {
			return nil, table.Refusef("the standard output cannot be a folder of files")
		}
		o.name, o.format = "standard output", cmp.Or(o.format, ArrowStream)
		o.to = bufio.NewWriterSize(interruptible{ctx, j.stdout.Write}, outputBuffer)
		return o, nil
	}
	switch {
	case name == "":
		return nil, table.Refusef("the output has no name")
	case !o.folder && os.IsPathSeparator(name[len(name)-1]):
		return nil, table.Refusef("it is not a regular file; a folder needs a size for its files")
	}
	for format, known := range extensions {
		if slices.Contains(known, strings.ToLower(filepath.Ext(filepath.Clean(name)))) {
			o.format = cmp.Or(o.format, Format(format))
		}
	}
	for _, in := range j.inputs {
		if in.isRegular() {
			o.perm &= in.info.Mode().Perm() | 0o200
		}
	}
	o.path = strings.TrimRight(name, "/"+string(filepath.Separator))
	if _, err := os.Lstat(o.path); !errors.Is(err, fs.ErrNotExist) || o.path == "" {
		if err := o.replace(j.inputs); err != nil {
			return nil, err
		}
	}
	parent, _ := filepath.Split(o.path) // not cleaned, which would undo a link before ".."
	o.temp = parent + ".ptxsort-" + rand.Text()
	var err error
	if o.folder {
		err = os.Mkdir(o.temp, o.perm|o.perm&0o444>>2|0o700)
	} else if o.file, o.link = createUnnamed(parent+".", o.perm); o.file == nil {
		err = o.create(o.temp)
	}
	if err != nil {
		return nil, fmt.Errorf("folder %s: %w", filepath.Dir(o.path), errors.Unwrap(err)) // the hidden name would only puzzle
	}
	return o, nil
}

// replace checks what has the output's name.
func (o *output) replace(inputs []*input) (err error) {
	if o.path, err = filepath.EvalSymlinks(o.name); err != nil {
		return err
	}
	old, err := os.Stat(o.path)
	switch {
	case err != nil:
		return err
	case o.folder:
		if entries, err := os.ReadDir(o.path); err != nil || len(entries) > 0 || filepath.Base(o.path) == "." {
			return table.Refusef("it exists; name a new folder")
		}
		return nil
	case slices.ContainsFunc(inputs, func(in *input) bool { return os.SameFile(old, in.info) }):
		return table.Refusef("it is the input file; name another output")
	case !old.Mode().IsRegular():
		return table.Refusef("it is not a regular file")
	case old.Mode()&0o222 == 0: // which would not stop a rename
		return table.Refusef("it is read-only")
	}
	o.perm = old.Mode().Perm()
	return nil
}

func (o *output) create(path string) (err error) {
	o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, o.perm)
	return err
}

// begin starts a file, which is the only one unless the output is a folder.
func (o *output) begin() error {
	const maxFiles = 100_000 // beyond which their names would be out of order
	if o.files, o.bytes = o.files+1, 0; o.files > maxFiles {
		return table.Refusef("%s would have more than %d files; make them larger", o.name, maxFiles)
	}
	if o.folder {
		if err := o.create(fmt.Sprintf("%s/part-%05d%s", o.temp, o.files-1, extensions[o.format][0])); err != nil {
			return o.failed(err)
		}
	}
	if o.file != nil {
		o.to = bufio.NewWriterSize(o.file, outputBuffer)
	}
	return nil
}

func (o *output) Write(b []byte) (int, error) {
	n, err := o.to.Write(b)
	o.bytes += n
	return n, o.failed(err)
}

// end finishes a file.
func (o *output) end() error {
	err := o.to.Flush()
	if o.file == nil {
		return o.failed(err)
	}
	if err = cmp.Or(err, o.file.Sync()); err == nil && o.link != nil {
		err = o.link(o.temp)
	}
	return o.failed(cmp.Or(err, o.file.Close()))
}

func (o *output) commit(ctx context.Context) error {
	if ctx.Err() != nil || o.temp == "" {
		return ctx.Err()
	}
	if o.folder {
		os.Remove(o.path) // if it is there and empty
	}
	return o.failed(os.Rename(o.temp, o.path))
}

// discard removes whatever has not been committed.
func (o *output) discard() {
	if o.temp != "" {
		o.file.Close()
		os.RemoveAll(o.temp)
	}
}

func (o *output) failed(err error) error {
	if hidden, ok := errors.AsType[*fs.PathError](err); ok {
		err = hidden.Err
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", o.name, err)
	}
	return nil
}
