package filesort

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/files/arrowio"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// An input is a file, a pipe or the standard input.
type input struct {
	name   string
	file   *os.File    // nil for the standard input
	info   fs.FileInfo // likewise
	format Format
	parts  []table.Part
	rows   atomic.Int64 // that have been decoded
}

func (in *input) isRegular() bool { return in.info != nil && in.info.Mode().IsRegular() }

func (j *job) openInputs(names []string) error {
	for i, name := range names {
		switch {
		case !j.isStandard(name):
			if err := j.openPath(name); err != nil {
				return err
			}
		case j.stdin == nil:
			return engine.Invalidf("an input is -, and option Stdio has no reader")
		case slices.Contains(names[:i], name):
			return engine.Invalidf("the standard input is named twice")
		default:
			j.inputs = append(j.inputs, &input{name: "standard input"})
		}
	}
	return nil
}

// openPath opens a file, or those of a folder in the order of their names. Names that
// begin with _ or a dot are markers and work in progress, as in Hadoop and Spark.
func (j *job) openPath(path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return j.openFile(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name()[0] == '_' || e.Name()[0] == '.' })
	if len(entries) == 0 {
		return table.Refusef("the folder %s has no files", path)
	}
	prefix := strings.TrimRight(path, "/") + "/" // not cleaned, which would undo a link before ".."
	for _, e := range entries {
		if err := j.openFile(prefix + e.Name()); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) openFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	in := &input{name: name, file: file}
	j.inputs = append(j.inputs, in)
	if in.info, err = file.Stat(); err == nil && in.info.IsDir() {
		// Its name may stand for a column, as year=2025 does, which the output would lack.
		return table.Refusef("%s is a folder within a folder; name it as an input of its own", name)
	}
	return err
}

// openTable reads the metadata of the inputs.
func (j *job) openTable(ctx context.Context) (table.Table, error) {
	var parquets []*parquetio.File
	var arrows []*arrowio.Input
	piped, abandon := context.WithCancel(ctx)
	j.abandon = abandon
	open := func(i int, in *input) (err error) {
		var r io.Reader = in.file
		if in.file == nil {
			r = j.stdin
		}
		if !in.isRegular() {
			r = interruptible{piped, r.Read}
		}
		stream := bufio.NewReader(r)
		if in.format, err = recognize(stream); err != nil {
			return err
		}
		var file *parquetio.File
		var arrow *arrowio.Input
		switch {
		case (in.format == Parquet) != (j.inputs[0].format == Parquet):
			return table.Refusef("Parquet and Arrow inputs cannot be mixed")
		case in.format == ArrowStream:
			arrow, err = arrowio.OpenStream(stream, j.memory/j.batchShare, j.warnOf(i))
		case !in.isRegular():
			return table.Refusef("only an Arrow stream can come through a pipe; name the file instead")
		case in.format == ArrowFile:
			arrow, err = arrowio.OpenFile(in.file, in.info.Size(), j.memory/j.batchShare, j.warnOf(i))
		default:
			file, err = parquetio.Open(ctx, in.file, in.info.Size())
		}
		parquets, arrows = append(parquets, file), append(arrows, arrow)
		return err
	}
	for i, in := range j.inputs {
		if err := open(i, in); err != nil {
			return nil, &table.InputError{Input: i, Err: err}
		}
	}
	if j.inputs[0].format == Parquet {
		return parquetio.NewTable(parquets, j.warnOf(0))
	}
	return arrowio.NewTable(ctx, arrows, j.dictionaryBytes())
}

func (j *job) dictionaryBytes() int { return j.memory / 16 }

func recognize(r *bufio.Reader) (Format, error) {
	peeked, err := r.Peek(len(arrowio.FileMagic))
	switch head := string(peeked); {
	case err != nil && !errors.Is(err, io.EOF):
		return 0, err
	case strings.HasPrefix(head, parquetio.Magic), strings.HasPrefix(head, parquetio.EncryptedMagic):
		return Parquet, nil
	case head == arrowio.FileMagic:
		return ArrowFile, nil
	case strings.HasPrefix(head, arrowio.StreamMagic):
		return ArrowStream, nil
	case head == "":
		return 0, table.Refusef("cannot read it as Parquet or Arrow IPC: it is empty")
	}
	return 0, table.Refusef("cannot read it as Parquet, an Arrow IPC file or an Arrow IPC stream; CSV, other text and archives must be converted first")
}
