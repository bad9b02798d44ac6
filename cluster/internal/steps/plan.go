package steps

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/compute"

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

// A slice is the row groups of an input from Lo up to Hi.
type slice struct {
	Input, Lo, Hi int
	Row           int64 // of its first row, within the input
	Position      int64 // the same, within all inputs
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

// template returns the table that the output is written with, and its keys.
func (a *attempt) template() (*parquetio.Table, []compute.SortKey, error) {
	t, err := a.plan.Template.Table()
	if err != nil {
		return nil, nil, err
	}
	keys, err := files.AddKeys(t, a.Keys)
	return t, keys, err
}
