// Package steps is the work of a job, without Temporal. The steps run in this order:
//
//	Plan       reads the inputs' footers, and cuts their row groups into shares
//	Sample     for each share: draws some of its keys
//	Choose     sorts the samples, and takes the first key of each range from them
//	Partition  for each share: sorts it, and writes one object with an index of its ranges
//	Merge      for each range: reads it from all of those, and writes an output file
//	Commit     checks the counts and the inputs, and writes the manifest
//	Clean      removes the intermediate objects, and without a manifest the output too
//
// They pass everything on through objects in the output's folder. What an object means
// depends on the plan alone, and the first attempt to write it wins. So any task can run
// twice, or beside its own retry.
package steps

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/arrowsort"
	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/files/table"
	"github.com/ptxsort/ptxsort/module"
)

// A Task is the argument of a step. It is stored in Temporal's history.
type Task struct {
	Input, Output string
	Keys          []filesort.Key
	TaskBytes     int64
	Run           string // is in the name of every object of the job, bar its manifest
	Number        int    // of the share or the range
}

// An Outcome is the result of a step. It too is stored. Only Plan and Clean have any.
type Outcome struct {
	Rows           int64    `json:",omitempty"`
	Shares, Ranges int      `json:",omitempty"`
	Warnings       []string `json:",omitempty"`
	Committed      bool     `json:",omitempty"` // the job has its manifest
}

// Resources are what a worker gives to one task.
type Resources struct {
	Engine   *module.Engine
	Memory   int
	SpillDir string
}

// The names of the steps, which are also in the history.
const (
	Plan      = "plan"
	Sample    = "sample"
	Choose    = "choose"
	Partition = "partition"
	Merge     = "merge"
	Commit    = "commit"
	Clean     = "clean"
)

// Names lists the steps in order.
var Names = []string{Plan, Sample, Choose, Partition, Merge, Commit, Clean}

// planned are the steps that follow a plan.
var planned = map[string]func(*attempt, context.Context) error{
	Sample: (*attempt).sample, Choose: (*attempt).choose, Partition: (*attempt).partition, Merge: (*attempt).merge, Commit: (*attempt).commit,
}

// An attempt is one run of a task.
type attempt struct {
	Task
	Resources
	input  *url.URL
	output *store.Folder
	upload int   // the memory for an upload, which is no part of Memory
	plan   *plan // once it has been loaded
}

// Folders returns the URLs of a job's input and output.
func Folders(input, output string) (in, out *url.URL, err error) {
	if in, err = store.Parse(input); err != nil {
		return nil, nil, fmt.Errorf("the input: %w", err)
	}
	if out, err = store.Parse(output); err != nil {
		return nil, nil, fmt.Errorf("the output: %w", err)
	}
	if a, b := store.Name(in), store.Name(out); strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
		return nil, nil, engine.Invalidf("one of the folders %s and %s lies within the other", a, b)
	}
	return in, out, nil
}

// Run makes one attempt at a task of a step.
func Run(ctx context.Context, step string, t Task, r Resources) (outcome Outcome, err error) {
	in, out, err := Folders(t.Input, t.Output)
	if err != nil {
		return Outcome{}, err
	}
	a := &attempt{Task: t, Resources: r, input: in}
	if out.Scheme != "file" {
		a.upload = max(store.LeastUpload, a.Memory/16)
		a.Memory -= a.upload
	}
	if a.output, err = store.Open(ctx, *out, true); err != nil {
		return Outcome{}, err
	}
	defer a.output.Close()
	switch step {
	case Plan:
		outcome, err = a.makePlan(ctx)
	case Clean:
		outcome, err = a.clean(ctx)
	default:
		if err = a.loadPlan(ctx); err == nil {
			err = planned[step](a, ctx)
		}
	}
	if err != nil && ctx.Err() != nil {
		return outcome, ctx.Err()
	}
	return outcome, a.explain(err)
}

// Final reports whether no further attempt could mend an error.
func Final(err error) bool {
	return errors.Is(err, engine.ErrInvalid) || errors.Is(err, engine.ErrOutOfMemory) || store.IsRefused(err) ||
		gcerrors.Code(err) == gcerrors.InvalidArgument
}

// missing turns an error that something is not there into one that is [Final].
func missing(err error) error {
	if store.IsMissing(err) {
		return table.Refusef("%w", err)
	}
	return err
}

func (r Resources) streamOptions(memory int) []arrowsort.Option {
	return []arrowsort.Option{arrowsort.On(r.Engine), arrowsort.MemoryLimit(memory), arrowsort.SpillDir(r.SpillDir)}
}

// requests is how many small requests to a store a task makes at once.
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
