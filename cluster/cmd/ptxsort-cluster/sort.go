package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/ptxsort/ptxsort/cluster"
	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/internal/cli"
)

type sortCommand struct {
	queue                 *string
	job                   cluster.Job
	by                    []string
	taskBytes             int
	attach, cancel, quiet bool
}

func defineSort(flags *flag.FlagSet) cli.Action {
	c := &sortCommand{queue: defineQueue(flags)}
	cli.DefineBy(flags, &c.by)
	flags.StringVar(&c.job.Output, "o", "", "the output: an empty `folder`, as an s3://, gs:// or file:// URL, or a path")
	flags.Func("task-size", "give each task about this `size` of the input (default: by the size of the whole)", cli.ParseSize(&c.taskBytes))
	flags.DurationVar(&c.job.Silence, "silence", 0, "give a task to another worker if its own says nothing for this `long` (default 30s)")
	flags.BoolVar(&c.attach, "attach", false, "follow the job that writes to -o, rather than start one")
	flags.BoolVar(&c.cancel, "cancel", false, "cancel the job that writes to -o, and wait until it has cleaned up")
	flags.BoolVar(&c.quiet, "q", false, "show neither progress nor a summary")
	return c.run
}

// asURL leaves a URL as it is, and makes one of a path.
func asURL(folder string) (string, error) {
	if strings.Contains(folder, "://") {
		return folder, nil
	}
	path, err := filepath.Abs(folder)
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String(), err
}

func (c *sortCommand) complete(args []string) (err error) {
	switch follows := c.attach || c.cancel; {
	case c.job.Output == "":
		return errors.New("-o is missing")
	case follows && (len(args) > 0 || c.by != nil):
		return errors.New("-attach and -cancel take only -o")
	case follows:
	case c.by == nil:
		return errors.New("-by is missing")
	case len(args) != 1:
		return errors.New("want one input folder, after the flags")
	default:
		if c.job.Keys, err = filesort.ParseKeys(strings.Join(c.by, ",")); err == nil {
			c.job.Input, err = asURL(args[0])
		}
	}
	if c.job.TaskBytes = int64(c.taskBytes); err == nil {
		c.job.Output, err = asURL(c.job.Output)
	}
	return err
}

func (c *sortCommand) run(ctx context.Context, args []string, std cli.Streams) error {
	if err := c.complete(args); err != nil {
		return cli.Usage(err)
	}
	temporal, err := dial(ctx, std.Err)
	if err != nil {
		return err
	}
	defer temporal.Close()
	var run *cluster.Run
	if c.attach || c.cancel {
		run, err = cluster.Attach(temporal, c.job.Output)
	} else {
		run, err = cluster.Start(ctx, temporal, *c.queue, c.job)
	}
	if err == nil && c.cancel {
		err = run.Cancel(ctx)
	}
	if err != nil {
		return errors.Unwrap(err) // without the function's name
	}

	result, err := c.follow(ctx, run, std)
	switch {
	case ctx.Err() != nil:
		return errors.New("the job goes on: -attach follows it again, and -cancel ends it")
	case errors.Is(err, context.Canceled) && c.cancel:
		return nil
	case errors.Is(err, context.Canceled):
		return errors.New("the job was cancelled")
	case err != nil:
		return errors.Unwrap(err)
	case c.cancel:
		return errors.New("the job finished before it could be cancelled")
	}
	for _, warning := range result.Warnings {
		fmt.Fprintf(std.Err, "ptxsort-cluster sort: warning: %s\n", warning)
	}
	if !c.quiet {
		fmt.Fprintf(std.Err, "sorted %s %s into %s\n", humanize.Comma(result.Rows), english.PluralWord(int(result.Rows), "row", ""), english.Plural(result.Files, "file", ""))
	}
	return nil
}

// follow waits for the job, and meanwhile writes a line whenever its status has changed.
func (c *sortCommand) follow(ctx context.Context, run *cluster.Run, std cli.Streams) (cluster.Result, error) {
	const period, patience = time.Second, 10 * time.Second
	running, end := context.WithCancel(ctx)
	var showing sync.WaitGroup
	defer showing.Wait()
	defer end()
	showing.Go(func() {
		for shown := ""; !c.quiet; {
			asking, stop := context.WithTimeout(running, patience)
			status, err := run.Status(asking)
			line := fmt.Sprintf("%s: %d of %d tasks", status.Step, status.Done, status.Tasks)
			if stop(); err != nil {
				line = fmt.Sprintf("waiting for Temporal, or for a worker on the queue %q", *c.queue)
			}
			if line != shown && running.Err() == nil {
				shown = line
				fmt.Fprintln(std.Err, line)
			}
			select {
			case <-running.Done():
				return
			case <-time.After(period):
			}
		}
	})
	return run.Wait(ctx)
}
