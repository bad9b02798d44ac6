// Package cluster sorts a folder of Parquet files on many machines, into a folder of files
// in one global order. The rows are those of [filesort.Sort] on the same files in the order
// of their names, ties included.
//
// Temporal schedules the tasks, retries them and keeps the job's state, and an object store
// carries the data: no row or key enters Temporal's history. Workers call [Register], and a
// client calls [Start]. A result is whole once it has its manifest: see [ReadManifest].
//
// docs/cluster.md is the manual.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/ptxsort/ptxsort/cluster/internal/steps"
	"github.com/ptxsort/ptxsort/cluster/internal/store"
	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// A Job says what to sort. It is stored in Temporal's history.
type Job struct {
	// Input and Output are folders, as s3://, gs:// or file:// URLs without credentials.
	// Every object under Input is read, bar those with a name that begins with _ or a dot.
	// Output must be empty.
	Input, Output string
	// Keys are the columns to sort by. [filesort.ParseKeys] reads them from text.
	Keys []filesort.Key

	// TaskBytes is about how much of the input a task takes, and so the size of an output
	// file. By default it grows with the square root of the input: 128 MiB up to 4 GiB of
	// input, and 2 GiB at 1 TiB.
	TaskBytes int64
	// Silence is how long a task's worker may say nothing before the task goes to another.
	// The default is 30 seconds.
	Silence time.Duration
}

// mostJobBytes keeps a batch's tasks within what Temporal takes in one message.
const mostJobBytes = 4 << 10

func (j *Job) check() error {
	if _, _, err := steps.Folders(j.Input, j.Output); err != nil {
		return err
	}
	switch encoded, _ := json.Marshal(j); {
	case len(j.Keys) == 0:
		return engine.Invalidf("there are no keys")
	case j.TaskBytes < 0:
		return engine.Invalidf("TaskBytes is negative")
	case j.Silence != 0 && j.Silence < time.Second:
		return engine.Invalidf("Silence is less than a second")
	case len(encoded) > mostJobBytes:
		return engine.Invalidf("the URLs and keys take %d bytes, and the limit is %d", len(encoded), mostJobBytes)
	}
	return nil
}

// A Result says what a job did. [ReadManifest] gives the names of its files.
type Result struct {
	Rows     int64
	Files    int
	Warnings []string // about metadata that the output cannot keep, or objects that were left behind
}

// A Status says how far a job is.
type Status struct {
	Step        string // plan, sample, choose, partition, merge, commit or clean
	Done, Tasks int    // of that step
}

// A Run is a job that has been started. Dropping it leaves the job running.
type Run struct {
	client client.Client
	id     string
}

// Start gives a job to the workers of a task queue, and does not wait for it. It refuses
// a job whose output another is still writing.
func Start(ctx context.Context, c client.Client, queue string, job Job) (*Run, error) {
	r, err := attach(c, job.Output)
	if err := cmp.Or(job.check(), err, engine.Alive(ctx)); err != nil {
		return nil, engine.Named("cluster.Start", err)
	}
	options := client.StartWorkflowOptions{
		ID: r.id, TaskQueue: queue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_FAIL, WorkflowExecutionErrorWhenAlreadyStarted: true,
	}
	if _, err := c.ExecuteWorkflow(ctx, options, sortName, job); temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return nil, engine.Named("cluster.Start", fmt.Errorf("a job is already writing to %s", r.output()))
	} else if err != nil {
		return nil, engine.Named("cluster.Start", err)
	}
	return r, nil
}

const idPrefix = "ptxsort "

// Attach returns the latest job with that output, whether or not it has ended.
func Attach(c client.Client, output string) (*Run, error) {
	r, err := attach(c, output)
	return r, engine.Named("cluster.Attach", err)
}

func attach(c client.Client, output string) (*Run, error) {
	u, err := store.Parse(output)
	if err != nil {
		return nil, err
	} else if c == nil {
		return nil, engine.Invalidf("the client is nil")
	}
	return &Run{c, idPrefix + store.Name(u)}, nil
}

func (r *Run) output() string { return r.id[len(idPrefix):] }

// Wait returns once the job has ended and cleaned up, or ctx is done. The error of a
// cancelled job is [context.Canceled].
func (r *Run) Wait(ctx context.Context) (result Result, err error) {
	err = r.do(ctx, "Run.Wait", func() error { return cause(r.client.GetWorkflow(ctx, r.id, "").Get(ctx, &result)) })
	return result, err
}

// Cancel asks the job to stop and to remove what it has written, and [Run.Wait] waits for
// that. A job that has begun to commit finishes.
func (r *Run) Cancel(ctx context.Context) error {
	return r.do(ctx, "Run.Cancel", func() error { return r.client.CancelWorkflow(ctx, r.id, "") })
}

// Status says how far the job is. It asks a worker, and so waits for one.
func (r *Run) Status(ctx context.Context) (Status, error) {
	var all progress
	err := r.do(ctx, "Run.Status", func() (err error) {
		all, err = r.query(ctx, r.id)
		return err
	})
	for _, id := range all.Batches {
		if batch, err := r.query(ctx, id); err == nil { // or else it has yet to start
			all.Done += batch.Done
		}
	}
	return all.Status, err
}

func (r *Run) query(ctx context.Context, id string) (p progress, err error) {
	value, err := r.client.QueryWorkflow(ctx, id, "", progressQuery)
	if err == nil {
		err = value.Get(&p)
	}
	return p, err
}

// do makes the request of the method with that name, unless its arguments are bad.
func (r *Run) do(ctx context.Context, name string, request func() error) error {
	err := engine.Alive(ctx)
	if r == nil || r.client == nil {
		err = engine.Invalidf("the run is nil, or did not come from Start or Attach")
	} else if err == nil {
		err = request()
	}
	if _, ok := errors.AsType[*serviceerror.NotFound](err); ok {
		err = fmt.Errorf("there is no job for %s, or it has ended", r.output())
	}
	return engine.Named(name, err)
}
