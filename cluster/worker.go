package cluster

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/semaphore"

	"github.com/ptxsort/ptxsort/cluster/internal/steps"
	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
)

// leastTaskMemory has room for the buffers of an upload, and for a few stored batches.
const leastTaskMemory = 64 << 20

// Resources are what a worker's tasks share. Each has a default.
type Resources struct {
	// Engine is where they sort: by default, on [module.Default].
	Engine *module.Engine
	// Tasks is how many run at once: by default, 2. Give the worker as many activity slots,
	// or it will hold tasks that other workers could run.
	Tasks int
	// MemoryLimit bounds the bytes that they keep alive together, beside footers and the plan:
	// by default, a quarter of what the process may use. Each needs at least 64 MiB.
	MemoryLimit int
	// SpillDir holds a task's part of the input, and the rows that do not fit in its memory:
	// by default, [os.TempDir].
	SpillDir string
}

// Register adds the workflows and activities of a sort to a worker. Their names begin
// with "ptxsort.".
func Register(w worker.Registry, r Resources) error {
	t, err := r.divide()
	if err == nil && w == nil {
		err = engine.Invalidf("the worker is nil")
	}
	if err != nil {
		return engine.Named("cluster.Register", err)
	}
	registerWorkflows(w)
	for _, step := range steps.Names {
		run := func(ctx context.Context, task steps.Task) (steps.Outcome, error) { return t.run(ctx, step, task) }
		w.RegisterActivityWithOptions(run, activity.RegisterOptions{Name: taskPrefix + step})
	}
	return nil
}

// A workflowRegistry is a worker, or a replayer.
type workflowRegistry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}

func registerWorkflows(w workflowRegistry) {
	w.RegisterWorkflowWithOptions(sortWorkflow, workflow.RegisterOptions{Name: sortName})
	w.RegisterWorkflowWithOptions(batchWorkflow, workflow.RegisterOptions{Name: batchName})
}

// tasks admits as many tasks at once as a worker may run, and gives each its resources.
type tasks struct {
	count  int
	places *semaphore.Weighted
	each   steps.Resources
}

func (r Resources) divide() (_ *tasks, err error) {
	count, memory := cmp.Or(r.Tasks, 2), cmp.Or(r.MemoryLimit, budget.Default())
	if count < 0 || memory < 0 {
		return nil, engine.Invalidf("Tasks or MemoryLimit is negative")
	} else if memory/count < leastTaskMemory {
		return nil, &budget.TooSmall{For: fmt.Sprintf("a worker of %d tasks", count), Need: count * leastTaskMemory}
	}
	dir := cmp.Or(r.SpillDir, os.TempDir())
	if _, err := os.Stat(dir + "/."); err != nil {
		return nil, fmt.Errorf("cannot spill: %w", err)
	}
	if r.Engine == nil {
		r.Engine, err = module.Default()
	}
	return &tasks{count, semaphore.NewWeighted(int64(count)), steps.Resources{Engine: r.Engine, Memory: memory / count, SpillDir: dir}}, err
}

// run is every activity.
func (t *tasks) run(ctx context.Context, step string, task steps.Task) (outcome steps.Outcome, err error) {
	defer heartbeat(ctx)()
	if err = t.places.Acquire(ctx, 1); err == nil {
		defer t.places.Release(1)
		outcome, err = steps.Run(ctx, step, task, t.each)
	}
	if err == nil || ctx.Err() != nil {
		return outcome, err
	}
	// A stream has at least half of a task's memory.
	return outcome, failure(budget.Restate(err, func(bytes int) int { return 2 * t.count * bytes }))
}

// heartbeat tells Temporal that the task is alive, until the result is called. The answers
// cancel ctx if the job has no more use for it.
func heartbeat(ctx context.Context) (stop func()) {
	const period = 250 * time.Millisecond // the worker passes on only as many as it needs to
	ticker, done := time.NewTicker(period), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(context.WithoutCancel(ctx))
			case done <- struct{}{}:
				return
			}
		}
	}()
	return func() { <-done }
}
