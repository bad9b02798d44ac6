package steps

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// A share is a local copy of one task's row groups. It lies in a sparse file without a
// name, in which each input has room for all its bytes.
type share struct {
	slices []slice
	table  *parquetio.Table
	keys   []compute.SortKey
	copied *os.File
}

// fetchShare copies the task's share, or only the columns of its keys. Close its file.
func (a *attempt) fetchShare(ctx context.Context, onlyKeys bool) (_ *share, err error) {
	folder, err := store.Open(ctx, *a.input, false)
	if err != nil {
		return nil, missing(err)
	}
	defer folder.Close()
	s := &share{slices: a.plan.Slices[a.Number]}
	footers := make([]*parquetio.File, len(s.slices))
	eachInput := func(do func(ctx context.Context, i int, in input) error) error {
		return forEach(ctx, len(s.slices), requests, func(ctx context.Context, i int) error {
			number := s.slices[i].Input
			return a.plan.blame(ctx, folder, number, do(ctx, i, a.plan.Inputs[number]))
		})
	}
	err = eachInput(func(ctx context.Context, i int, in input) (err error) {
		if footers[i], err = parquetio.ReadFooter(folder.ReaderAt(ctx, in.Name), in.Size); err == nil {
			footers[i].KeepGroups(s.slices[i].Lo, s.slices[i].Hi)
		}
		return err
	})
	if err == nil {
		err = s.makeTable(a, footers)
	}
	if err == nil && onlyKeys {
		s.table.KeepOnlyKeys()
		err = s.makeTable(a, footers)
	}
	if err != nil {
		return nil, err
	}

	if s.copied, err = os.CreateTemp(a.SpillDir, "ptxsort-"); err != nil {
		return nil, err
	}
	starts := make([]int64, len(s.slices)+1)
	for i, part := range s.slices {
		starts[i+1] = starts[i] + a.plan.Inputs[part.Input].Size
	}
	err = errors.Join(os.Remove(s.copied.Name()), s.copied.Truncate(starts[len(s.slices)]))
	if err == nil {
		err = eachInput(func(ctx context.Context, i int, in input) error {
			footers[i].ReadCopy(io.NewSectionReader(s.copied, starts[i], in.Size))
			if err := s.download(ctx, folder, in.Name, footers[i].Extents(), starts[i]); err != nil {
				return err
			}
			return footers[i].Survey(ctx)
		})
	}
	if err != nil {
		s.copied.Close()
		return nil, err
	}
	return s, nil
}

// makeTable sets the share's table and keys. Its batches are like those of the plan's template.
func (s *share) makeTable(a *attempt, footers []*parquetio.File) (err error) {
	if s.table, err = parquetio.NewTable(footers, func(string) error { return nil }); err != nil { // the plan has warned
		return errors.Unwrap(err)
	}
	if index := a.plan.Index; index.Name != "" {
		ranges := make([]table.Range, len(s.slices))
		for i, part := range s.slices {
			ranges[i] = index.Ranges[part.Input]
			ranges[i].Start += part.Row * ranges[i].Step
		}
		if err := s.table.AddIndex(index.Name, ranges, "{}"); err != nil {
			return err
		}
	}
	s.keys, err = files.AddKeys(s.table, a.Keys)
	return err
}

// download copies the extents of an input, a long one with several requests at once.
func (s *share) download(ctx context.Context, folder *store.Folder, name string, extents []parquetio.Extent, to int64) error {
	const longest, most = 32 << 20, 8
	var parts []parquetio.Extent
	for _, e := range extents {
		for start := e.Start; start < e.End; start += longest {
			parts = append(parts, parquetio.Extent{Start: start, End: min(start+longest, e.End)})
		}
	}
	return forEach(ctx, len(parts), max(1, most/len(s.slices)), func(ctx context.Context, i int) error {
		e := parts[i]
		return folder.CopyRange(ctx, io.NewOffsetWriter(s.copied, to+e.Start), name, e.Start, e.End-e.Start)
	})
}

// read returns the rows of the given parts and then of the share, and the memory that
// reading leaves. The share's batches pass through change, with the position of their first row.
func (s *share) read(ctx context.Context, memory int, schema *arrow.Schema, parts []table.Part, change func(arrow.RecordBatch, int64) arrow.RecordBatch) (array.RecordReader, int, error) {
	for i, slice := range s.slices {
		position := slice.Position
		for _, part := range s.table.Parts(i) {
			first := position
			parts = append(parts, files.Mapped(part, slice.Input, func(batch arrow.RecordBatch, row int) arrow.RecordBatch {
				return change(batch, first+int64(row))
			}))
			position += int64(part.Rows)
		}
	}
	reading, err := files.ReadShare(memory, parts)
	if err != nil {
		return nil, 0, err
	}
	return files.Read(ctx, schema, parts, reading, files.BatchBytes(memory)), memory - reading, nil
}
