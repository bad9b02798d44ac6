package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/internal/files"
	"github.com/ptxsort/ptxsort/internal/files/parquetio"
	"github.com/ptxsort/ptxsort/internal/files/table"
)

// planFormat numbers the layout of all intermediate objects. Workers read every earlier one.
const planFormat = 1

// MostTasks is the most shares, and the most ranges, of a job.
const MostTasks = 100_000

// A plan is what the tasks of a job agree on.
type plan struct {
	Format int
	Outcome
	Inputs   []input
	Slices   [][]slice // of each share
	Index    files.Index
	Template parquetio.Template
}

// An input is a file as the plan found it.
type input struct {
	Name, ETag string
	Size       int64
}

// A slice is the row groups of an input from Lo up to Hi.
type slice struct {
	Input, Lo, Hi int
	Row           int64 // of its first row, within the input
	Position      int64 // the same, within all inputs
}

// requests is how many small ones a task makes at once.
const requests = 32

// forEach does n things, so many at once, until one fails.
func forEach(ctx context.Context, n, atOnce int, do func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return do(groupCtx, i) })
	}
	return errors.Join(group.Wait(), ctx.Err())
}

// makePlan refuses what the footers show to be wrong.
func (a *attempt) makePlan(ctx context.Context) (Outcome, error) {
	present, err := a.output.Objects(ctx, "")
	if err != nil {
		return Outcome{}, missing(err)
	}
	for _, o := range present {
		if !strings.HasPrefix(o.Key, anyWork) { // which a late attempt of an earlier job may have left
			return Outcome{}, table.Refusef("the output %s is not empty: it has %s", a.output.Name, o.Key)
		}
	}
	folder, err := store.Open(ctx, *a.input, false)
	if err != nil {
		return Outcome{}, missing(err)
	}
	defer folder.Close()
	a.plan = &plan{Format: planFormat}
	if err := a.survey(ctx, folder); err != nil {
		return Outcome{}, err
	}
	if err := a.write(ctx, a.work(planObject, 0), gobOf(a.plan)); err != nil {
		return Outcome{}, err
	}
	if err := a.loadPlan(ctx); err != nil { // which may be another attempt's
		return Outcome{}, err
	}
	return a.plan.Outcome, nil
}

func (a *attempt) loadPlan(ctx context.Context) (err error) {
	if a.plan, err = load[plan](ctx, a, a.work(planObject, 0)); err == nil && a.plan.Format > planFormat {
		return errors.New("a newer version of ptxsort planned this job: upgrade this worker")
	}
	return err
}

func (a *attempt) survey(ctx context.Context, folder *store.Folder) error {
	p := a.plan
	footers, err := p.readInputs(ctx, folder)
	if err != nil {
		return err
	}
	warnOf := func(input int) func(string) error {
		return func(message string) error {
			const most, longest = 10, 1000 // since they go into the history
			if message = p.Inputs[input].Name + ": " + message; len(p.Warnings) < most {
				p.Warnings = append(p.Warnings, message[:min(len(message), longest)])
			}
			return nil
		}
	}
	t, err := parquetio.NewTable(footers, warnOf(0))
	if err != nil {
		return err
	}
	if p.Index, err = files.KeepMetadata(t, len(footers), warnOf); err != nil {
		return err
	}
	p.Template = t.Template()
	if _, err := files.AddKeys(t, a.Keys); err != nil {
		return &table.InputError{Err: err}
	}
	return p.divide(footers, a.TaskBytes)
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

// defaultTaskBytes balances the two costs of a job. Each range is read from each share, so
// small tasks make many small reads; and large ones leave workers idle.
func defaultTaskBytes(total int64) int64 {
	const readBytes, least = 4 << 20, 128 << 20
	return max(least, int64(math.Sqrt(float64(total)*readBytes)))
}

// divide cuts the row groups into shares of about equal size, and sets the counts.
func (p *plan) divide(footers []*parquetio.File, taskBytes int64) error {
	var total, passed int64
	for _, f := range footers {
		for _, g := range f.GroupSizes() {
			total += g.Bytes
		}
	}
	if taskBytes == 0 {
		taskBytes = defaultTaskBytes(total)
	}
	tasks := max(total-1, 0)/taskBytes + 1
	if tasks > MostTasks {
		return table.Refusef("%d bytes in tasks of %d make %d tasks a step, and the limit is %d", total, taskBytes, tasks, MostTasks)
	}
	shareBytes, share := total/tasks+1, int64(-1)
	for i, f := range footers {
		var row int64
		for group, g := range f.GroupSizes() {
			if own := (passed + g.Bytes/2) / shareBytes; own != share {
				share, p.Slices = own, append(p.Slices, nil)
			}
			last := &p.Slices[len(p.Slices)-1]
			if len(*last) == 0 || group == 0 {
				*last = append(*last, slice{Input: i, Lo: group, Row: row, Position: p.Rows})
			}
			(*last)[len(*last)-1].Hi = group + 1
			passed, row, p.Rows = passed+g.Bytes, row+g.Rows, p.Rows+g.Rows
		}
	}
	p.Shares, p.Ranges = len(p.Slices), int(max(1, min(tasks, p.Rows)))
	return nil
}
