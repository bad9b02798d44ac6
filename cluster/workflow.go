package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/ptxsort/ptxsort/cluster/internal/steps"
)

// Running jobs are replayed through this file after an upgrade. So a change to the names, or
// to what is scheduled and in which order, needs workflow.GetVersion. The replay test holds it to that.

const (
	sortName      = "ptxsort.Sort"
	batchName     = "ptxsort.Batch"
	taskPrefix    = "ptxsort."
	progressQuery = "progress"
)

// The tasks of a step run in batches, each a child workflow with a history of its own.
// Temporal allows one 2,000 pending tasks, 51,200 events and 4 MB in a message.
const batchTasks, batchesAtOnce = 500, 8

// A task is tried for about half an hour of failures, which outlasts a short outage.
var retries = temporal.RetryPolicy{InitialInterval: time.Second, BackoffCoefficient: 1.5, MaximumInterval: time.Minute, MaximumAttempts: 40}

// progress answers the query. Done leaves out the batches that are running, which have their own.
type progress struct {
	Status
	Batches []string
}

func answerQueries(ctx workflow.Context, p *progress) error {
	return workflow.SetQueryHandler(ctx, progressQuery, func() (progress, error) { return *p, nil })
}

func forTasks(ctx workflow.Context, silence time.Duration) workflow.Context {
	const defaultSilence, longest = 30 * time.Second, 24 * time.Hour
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		HeartbeatTimeout: cmp.Or(silence, defaultSilence), StartToCloseTimeout: longest, RetryPolicy: &retries,
		WaitForCancellation: true, // so that cleaning up comes last
	})
}

// A sorting is the state of a job.
type sorting struct {
	task    steps.Task
	silence time.Duration
	progress
}

func sortWorkflow(ctx workflow.Context, job Job) (Result, error) {
	if err := job.check(); err != nil {
		return Result{}, failure(err)
	}
	const runDigits = 12 // the last of a UUID, which are random
	run := workflow.GetInfo(ctx).FirstRunID
	s := &sorting{task: steps.Task{Input: job.Input, Output: job.Output, Keys: job.Keys, TaskBytes: job.TaskBytes, Run: run[len(run)-runDigits:]}, silence: job.Silence}
	if err := answerQueries(ctx, &s.progress); err != nil {
		return Result{}, err
	}
	ctx = forTasks(ctx, job.Silence)
	uncancelled, _ := workflow.NewDisconnectedContext(ctx)

	plan, err := s.one(ctx, steps.Plan)
	if err == nil {
		err = s.many(ctx, steps.Sample, plan.Shares)
	}
	if err == nil {
		_, err = s.one(ctx, steps.Choose)
	}
	if err == nil {
		err = s.many(ctx, steps.Partition, plan.Shares)
	}
	if err == nil {
		err = s.many(ctx, steps.Merge, plan.Ranges)
	}
	if err = cmp.Or(err, ctx.Err()); err == nil {
		_, err = s.one(uncancelled, steps.Commit)
	}
	cleaned, left := s.one(uncancelled, steps.Clean)
	failed := err != nil && !cleaned.Committed // perhaps only the answer to the commit was lost
	switch {
	case failed && left != nil && plan.Ranges > 0:
		return Result{}, failure(fmt.Errorf("%w; and what the job wrote was left behind: %w", cause(err), cause(left)))
	case failed:
		return Result{}, err
	case left != nil:
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("intermediate objects were left behind: %v", cause(left)))
	}
	return Result{plan.Rows, plan.Ranges, plan.Warnings}, nil
}

// one runs a step that has one task.
func (s *sorting) one(ctx workflow.Context, step string) (outcome steps.Outcome, err error) {
	s.Status = Status{Step: step, Tasks: 1}
	if err = workflow.ExecuteActivity(ctx, taskPrefix+step, s.task).Get(ctx, &outcome); err == nil {
		s.Done = 1
	}
	return outcome, err
}

// A batch is the tasks of a step from Task.Number on.
type batch struct {
	Step    string
	Task    steps.Task
	Count   int
	Silence time.Duration
}

// many runs a step that has any number of tasks, in batches.
func (s *sorting) many(ctx workflow.Context, step string, tasks int) error {
	s.Status = Status{Step: step, Tasks: tasks}
	return runAll(ctx, (tasks+batchTasks-1)/batchTasks, batchesAtOnce, func(ctx workflow.Context, i int) (workflow.Future, func(bool)) {
		b := batch{step, s.task, min(batchTasks, tasks-i*batchTasks), s.silence}
		b.Task.Number = i * batchTasks
		id := fmt.Sprintf("%s%s %s %d", idPrefix, s.task.Run, step, i)
		s.Batches = append(s.Batches, id)
		ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{WorkflowID: id, WaitForCancellation: true})
		return workflow.ExecuteChildWorkflow(ctx, batchName, b), func(succeeded bool) {
			if s.Batches = slices.DeleteFunc(s.Batches, func(other string) bool { return other == id }); succeeded {
				s.Done += b.Count
			}
		}
	})
}

func batchWorkflow(ctx workflow.Context, b batch) error {
	var p progress
	if err := answerQueries(ctx, &p); err != nil {
		return err
	}
	return runAll(forTasks(ctx, b.Silence), b.Count, b.Count, func(ctx workflow.Context, i int) (workflow.Future, func(bool)) {
		task := b.Task
		task.Number += i
		return workflow.ExecuteActivity(ctx, taskPrefix+b.Step, task), func(succeeded bool) {
			if succeeded {
				p.Done++
			}
		}
	})
}

// runAll starts n things, so many at once. start also returns what to call when its thing has
// ended. The first failure cancels the others, and is returned once they have ended.
func runAll(ctx workflow.Context, n, atOnce int, start func(workflow.Context, int) (workflow.Future, func(succeeded bool))) (first error) {
	ctx, cancel := workflow.WithCancel(ctx)
	ends := workflow.NewSelector(ctx)
	for started, running := 0, 0; ; running-- {
		for ; started < n && running < atOnce && ctx.Err() == nil; started, running = started+1, running+1 {
			future, ended := start(ctx, started)
			ends.AddFuture(future, func(f workflow.Future) {
				err := f.Get(ctx, nil)
				if ended(err == nil); err != nil && first == nil {
					first = err
					cancel()
				}
			})
		}
		if running == 0 {
			return cmp.Or(first, ctx.Err())
		}
		ends.Select(ctx)
	}
}

// failure returns the error that Temporal stores: a short one, which says whether to try again.
func failure(err error) error {
	const longest = 2000
	message := err.Error()
	return temporal.NewApplicationErrorWithOptions(strings.ToValidUTF8(message[:min(len(message), longest)], "?"), "ptxsort", temporal.ApplicationErrorOptions{NonRetryable: steps.Final(err)})
}

// cause returns an error that Temporal has stored, without the tasks that it passed through.
func cause(err error) error {
	if stored, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return errors.New(stored.Message())
	} else if temporal.IsCanceledError(err) {
		return context.Canceled
	}
	return err
}
