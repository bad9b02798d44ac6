package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime"
	"time"

	"go.temporal.io/sdk/worker"

	"github.com/ptxsort/ptxsort/cluster"
	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/cli"
	"github.com/ptxsort/ptxsort/module"
)

type workerCommand struct {
	queue       *string
	gpu, memory int
	cpu         bool
	resources   cluster.Resources
}

func defineWorker(flags *flag.FlagSet) cli.Action {
	// Some stages of a task have one thread, and a place is idle while Temporal sends its next.
	const coresPerTask, fewestTasks = 2, 3
	c := &workerCommand{queue: defineQueue(flags)}
	flags.IntVar(&c.gpu, "gpu", -1, "sort on the GPU with this `number` (default: on GPU 0 where that is faster, if there is one)")
	flags.BoolVar(&c.cpu, "cpu", false, "sort on the CPU")
	flags.IntVar(&c.resources.Tasks, "tasks", max(fewestTasks, runtime.GOMAXPROCS(0)/coresPerTask), "run this `many` at once")
	flags.Func("memory", "the most resident memory, as a `size` such as 16GiB (default: a share of what there is)", cli.ParseSize(&c.memory))
	flags.StringVar(&c.resources.SpillDir, "spill", "", "the `folder` for a task's input, and for what does not fit in memory (default: the temporary one)")
	return c.run
}

func (c *workerCommand) run(ctx context.Context, args []string, std cli.Streams) (err error) {
	var backend module.Option
	switch {
	case len(args) > 0:
		return cli.Usage(fmt.Errorf("unexpected argument %q", args[0]))
	case c.cpu && c.gpu >= 0:
		return cli.Usage(errors.New("-cpu and -gpu exclude each other"))
	case c.resources.Tasks < 1:
		return cli.Usage(errors.New("-tasks must be positive"))
	case c.cpu:
		backend = module.CPU()
	case c.gpu >= 0:
		backend = module.GPU(c.gpu)
	}
	if c.resources.Engine, err = module.Open(backend); err != nil {
		return err
	}
	defer c.resources.Engine.Close()
	if err := c.resources.Engine.Warm(ctx); err != nil {
		return err
	}
	limit := cli.Memory{Resident: c.memory, Code: codeBytes}
	defer limit.Apply()()
	if c.resources.MemoryLimit = limit.Live(); c.memory == 0 {
		const usualTaskBytes = 1 << 30
		cli.AdviseHugePages(min(c.resources.Tasks*usualTaskBytes, budget.Default()))
	}

	temporal, err := dial(ctx, std.Err)
	if err != nil {
		return err
	}
	defer temporal.Close()
	w := worker.New(temporal, *c.queue, worker.Options{
		MaxConcurrentActivityExecutionSize: c.resources.Tasks,
		MaxHeartbeatThrottleInterval:       time.Second, // how soon a task learns that it is cancelled
	})
	if err := cluster.Register(w, c.resources); err != nil {
		return budget.Restate(errors.Unwrap(err), limit.ResidentFor)
	}
	interrupt := make(chan any)
	defer context.AfterFunc(ctx, func() { close(interrupt) })()
	return w.Run(interrupt)
}

// codeBytes is the resident memory that the program's code takes.
const codeBytes = 128 << 20
