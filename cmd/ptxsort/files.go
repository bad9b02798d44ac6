package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/ptxsort/ptxsort/filesort"
	"github.com/ptxsort/ptxsort/internal/budget"
	"github.com/ptxsort/ptxsort/internal/cli"
	"github.com/ptxsort/ptxsort/module"
)

// A fileCommand is sort, merge or check, with its flags.
type fileCommand struct {
	name, done string
	call       func(ctx context.Context, output string, inputs []string, keys []filesort.Key, options ...filesort.Option) error

	by              []string
	output, spill   string
	memory          cli.Memory
	fileSize, limit int
	quiet           bool
}

func defineSort(flags *flag.FlagSet) cli.Action {
	c := &fileCommand{name: "sort", done: "sorted", call: filesort.Sort}
	flags.StringVar(&c.spill, "spill", "", "the `folder` for what does not fit in memory (default: the temporary one)")
	c.defineOutput(flags)
	return c.define(flags)
}

func defineMerge(flags *flag.FlagSet) cli.Action {
	c := &fileCommand{name: "merge", done: "merged", call: filesort.Merge}
	c.defineOutput(flags)
	return c.define(flags)
}

func defineCheck(flags *flag.FlagSet) cli.Action {
	c := &fileCommand{name: "check", done: "checked", call: func(ctx context.Context, _ string, inputs []string, keys []filesort.Key, options ...filesort.Option) error {
		return filesort.Check(ctx, inputs, keys, options...)
	}}
	return c.define(flags)
}

func (c *fileCommand) defineOutput(flags *flag.FlagSet) {
	flags.StringVar(&c.output, "o", "", "the `output`: .parquet, .arrow, .arrows, or else the input's format; - is an Arrow stream")
	flags.Func("file-size", "make the output a folder, of files of about this `size`", cli.ParseSize(&c.fileSize))
	flags.Func("limit", "write only the first `k` rows", func(text string) (err error) {
		if c.limit, err = strconv.Atoi(text); err != nil || c.limit < 0 {
			return errors.New("it is not a count of rows")
		}
		return nil
	})
}

func (c *fileCommand) define(flags *flag.FlagSet) cli.Action {
	c.limit, c.memory.Code = -1, codeBytes
	cli.DefineBy(flags, &c.by)
	flags.Func("memory", "the most resident memory, as a `size` such as 2GiB (default: a share of what there is)", cli.ParseSize(&c.memory.Resident))
	flags.BoolVar(&c.quiet, "q", false, "show neither progress nor a summary")
	return c.run
}

func (c *fileCommand) checkArguments(inputs []string, std cli.Streams) error {
	misplaced := slices.IndexFunc(inputs, func(name string) bool {
		_, err := os.Lstat(name)
		return len(name) > 1 && name[0] == '-' && err != nil
	})
	switch {
	case misplaced >= 0:
		return fmt.Errorf("%s must come before the inputs", inputs[misplaced])
	case c.by == nil:
		return errors.New("-by is missing")
	case c.output == "" && c.name != "check":
		return errors.New("-o is missing")
	case len(inputs) == 0:
		return errors.New("there is no input")
	case c.output == "-" && isTerminal(std.Out):
		return errors.New("an Arrow stream is not for a terminal; redirect it")
	case c.memory.Resident > 0 && c.memory.Resident < c.memory.Least():
		return fmt.Errorf("-memory must be at least %dMiB", c.memory.Least()>>20)
	}
	return nil
}

func (c *fileCommand) run(ctx context.Context, inputs []string, std cli.Streams) error {
	if err := c.checkArguments(inputs, std); err != nil {
		return cli.Usage(err)
	}
	keys, err := filesort.ParseKeys(strings.Join(c.by, ","))
	if err != nil {
		return cli.Usage(err)
	}
	engine, err := module.Default()
	if err != nil {
		return err
	}
	var summary filesort.Summary
	bar := newBar(std.Err, c.name, !c.quiet && isTerminal(std.Err))
	options := append(c.options(), filesort.Stdio(std.In, std.Out), filesort.Summarize(&summary), filesort.Progress(bar.show),
		filesort.Warn(func(message string) {
			bar.clear()
			fmt.Fprintf(std.Err, "ptxsort %s: warning: %s\n", c.name, message)
		}))
	defer c.memory.Apply()()
	if c.memory.Resident == 0 {
		cli.AdviseHugePages(expectedBytes(inputs))
	}
	err = c.call(ctx, c.output, inputs, keys, options...)
	switch bar.clear(); {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return budget.Restate(errors.Unwrap(err), c.memory.ResidentFor) // without the function's name
	case !c.quiet:
		fmt.Fprintln(std.Err, c.describe(summary, engine.Stats()))
	}
	return nil
}

func (c *fileCommand) options() (options []filesort.Option) {
	if c.memory.Resident > 0 {
		options = append(options, filesort.MemoryLimit(c.memory.Live()))
	}
	if c.spill != "" {
		options = append(options, filesort.SpillDir(c.spill))
	}
	if c.fileSize > 0 {
		options = append(options, filesort.FileSize(c.fileSize))
	}
	if c.limit >= 0 {
		options = append(options, filesort.Limit(c.limit))
	}
	return options
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
