package steps

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// The kinds of intermediate object.
const (
	planObject      = "plan"
	sampleObject    = "sample"
	splitterObject  = "splitters"
	partitionObject = "partition"
	receiptObject   = "receipt"
)

// anyWork begins with a character that readers of Parquet folders skip.
const anyWork = "_work-"

func (t *Task) workPrefix() string { return anyWork + t.Run + "." }

func (t *Task) work(kind string, number int) string {
	return fmt.Sprintf("%s%s-%06d", t.workPrefix(), kind, number)
}

func (t *Task) file(number int) string { return fmt.Sprintf("part-%06d-%s.parquet", number, t.Run) }

// workEnding follows the content of every intermediate object.
const workEnding = "ptxsort\n"

// write writes an intermediate object, or an output file.
func (a *attempt) write(ctx context.Context, name string, content func(io.Writer) error) error {
	if !strings.HasPrefix(name, a.workPrefix()) {
		return a.output.Create(ctx, name, parquetio.Magic, a.upload, content)
	}
	return a.output.Create(ctx, name, workEnding, a.upload, func(w io.Writer) error {
		if err := content(w); err != nil {
			return err
		}
		_, err := io.WriteString(w, workEnding)
		return err
	})
}

// create is write for the steps that follow the plan. An attempt that was given up for dead
// may get here after the job has been cleaned up, and then removes what it has added.
func (a *attempt) create(ctx context.Context, name string, content func(io.Writer) error) error {
	err := a.write(ctx, name, content)
	ctx = context.WithoutCancel(ctx)
	if running, failure := a.output.Exists(ctx, a.work(planObject, 0)); running || failure != nil {
		return errors.Join(err, failure)
	}
	isFile := !strings.HasPrefix(name, a.workPrefix())
	if committed, failure := a.committed(ctx); failure != nil || committed && isFile {
		return errors.Join(err, failure)
	}
	return errors.Join(errEnded, a.output.Remove(ctx, name))
}

var errEnded = table.Refusef("the job has ended, or its intermediate objects have been removed")

func gobOf[T any](value *T) func(io.Writer) error {
	return func(w io.Writer) error { return gob.NewEncoder(w).Encode(value) }
}

// load reads an object that gobOf wrote.
func load[T any](ctx context.Context, a *attempt, name string) (*T, error) {
	r, err := a.output.NewReader(ctx, name, nil)
	if store.IsMissing(err) {
		return nil, errEnded
	} else if err != nil {
		return nil, err
	}
	defer r.Close()
	value := new(T)
	return value, gob.NewDecoder(r).Decode(value)
}
