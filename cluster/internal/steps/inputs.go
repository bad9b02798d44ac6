package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// An input is a file as the plan found it.
type input struct {
	Name, ETag string
	Size       int64
}

// isHidden reports whether readers of Parquet folders skip an object, as they do _SUCCESS.
func isHidden(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.IndexAny(part, "_.") == 0 })
}

// readInputs lists the inputs, and returns their footers.
func (p *plan) readInputs(ctx context.Context, folder *store.Folder) ([]*parquetio.File, error) {
	objects, err := folder.Objects(ctx, "")
	if err = cmp.Or(err, folder.CheckReadable(isHidden)); err != nil {
		return nil, missing(err)
	}
	for _, o := range objects {
		if !isHidden(o.Key) {
			p.Inputs = append(p.Inputs, input{Name: o.Key})
		}
	}
	if len(p.Inputs) == 0 {
		return nil, table.Refusef("there are no files in the folder %s", folder.Name)
	}
	footers := make([]*parquetio.File, len(p.Inputs))
	return footers, forEach(ctx, len(footers), requests, func(_ context.Context, i int) error { // the footers go on using ctx
		in := &p.Inputs[i]
		attributes, err := folder.Attributes(ctx, in.Name)
		if err != nil {
			return &table.InputError{Input: i, Err: missing(err)}
		}
		in.ETag, in.Size = attributes.ETag, attributes.Size
		if footers[i], err = parquetio.ReadFooter(folder.ReaderAt(ctx, in.Name), in.Size); err == nil {
			err = footers[i].Glance(ctx)
		}
		if err != nil {
			return p.blame(ctx, folder, i, err)
		}
		return nil
	})
}

// blame returns an error about an input: that it has changed, if it has, or else err, if any.
func (p *plan) blame(ctx context.Context, folder *store.Folder, i int, err error) error {
	switch now, failure := folder.Attributes(ctx, p.Inputs[i].Name); {
	case store.IsMissing(failure):
		err = table.Refusef("it was removed during the job")
	case failure != nil:
		err = failure
	case now.ETag != p.Inputs[i].ETag || now.Size != p.Inputs[i].Size:
		err = table.Refusef("it changed during the job")
	case err == nil:
		return nil
	}
	return &table.InputError{Input: i, Err: err}
}

// explain has an error name the input that it is about.
func (a *attempt) explain(err error) error {
	if about, ok := errors.AsType[*table.InputError](err); ok {
		return fmt.Errorf("%s%s: %w", store.Name(a.input), a.plan.Inputs[about.Input].Name, about.Err)
	}
	return err
}

// checkInputs requires that none has changed.
func (a *attempt) checkInputs(ctx context.Context) error {
	folder, err := store.Open(ctx, *a.input, false)
	if err != nil {
		return missing(err)
	}
	defer folder.Close()
	return forEach(ctx, len(a.plan.Inputs), requests, func(ctx context.Context, i int) error { return a.plan.blame(ctx, folder, i, nil) })
}
