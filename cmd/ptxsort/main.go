// Command ptxsort sorts Parquet and Arrow files of any size, and checks a machine's GPUs.
//
//	ptxsort sort -by 'country,-price' [-memory 2GiB] [-spill DIR] [-limit K] -o OUT IN...
//	ptxsort merge -by 'country,-price' -o OUT IN...
//	ptxsort check -by 'country,-price' IN...
//	ptxsort doctor [-json]
//
// It exits with 0 after success, 1 after a failure, and 2 after bad arguments.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// A command is one of the program's verbs.
type command struct {
	name, arguments, summary string
	// define declares the command's flags, and returns what runs once they are parsed.
	define func(*flag.FlagSet) action
}

// An action gets the arguments that follow the flags.
type action func(ctx context.Context, args []string, std streams) error

// streams are the standard ones, or a test's.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

var commands = []command{
	{"sort", "-by COLUMNS [FLAGS] -o OUTPUT INPUT...", "sort Parquet or Arrow IPC files of any size", defineSort},
	{"merge", "-by COLUMNS [FLAGS] -o OUTPUT INPUT...", "merge files that are sorted", defineMerge},
	{"check", "-by COLUMNS [FLAGS] INPUT...", "fail unless the files are sound and, one after another, sorted", defineCheck},
	{"doctor", "[-json]", "say which GPUs can be used, and check their results against the CPU's", defineDoctor},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(run(ctx, os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr}))
}

// run returns the exit code.
func run(ctx context.Context, args []string, std streams) int {
	if len(args) == 0 {
		listCommands(std.err)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		listCommands(std.out)
		return 0
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		fmt.Fprintf(std.err, "ptxsort: there is no command %q\n", args[0])
		listCommands(std.err)
		return 2
	}
	return commands[i].run(ctx, args[1:], std)
}

func (c command) run(ctx context.Context, args []string, std streams) int {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(std.err)
	flags.Usage = func() {
		fmt.Fprintf(std.err, "usage: ptxsort %s %s\n", c.name, c.arguments)
		flags.PrintDefaults()
	}
	act := c.define(flags)
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	err := act(ctx, flags.Args(), std)
	if err == nil {
		return 0
	}
	fmt.Fprintf(std.err, "ptxsort %s: %v\n", c.name, err)
	if errors.As(err, new(usageError)) {
		flags.Usage()
		return 2
	}
	return 1
}

func listCommands(w io.Writer) {
	fmt.Fprintln(w, "usage: ptxsort COMMAND [-h] ...")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-8s%s\n", c.name, c.summary)
	}
}
