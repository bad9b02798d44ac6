// Package cli holds what the commands share: verbs, exit codes, sizes and the limit on memory.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
)

// A Program exits with 0 after success, 1 after a failure, and 2 after bad arguments.
type Program struct {
	Name     string
	Commands []Command
}

// A Command is one of a program's verbs.
type Command struct {
	Name, Arguments, Summary string
	// Define declares the command's flags, and returns what runs once they are parsed.
	Define func(*flag.FlagSet) Action
}

// An Action gets the arguments that follow the flags.
type Action func(ctx context.Context, args []string, std Streams) error

// Streams are the standard ones, or a test's.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

type usageError struct{ error }

// Usage marks a mistake on the command line.
func Usage(err error) error { return usageError{err} }

// Main runs the program, and exits. A signal cancels the context, and a second ends it at once.
func (p Program) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	os.Exit(p.Run(ctx, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr}))
}

// Run returns the exit code.
func (p Program) Run(ctx context.Context, args []string, std Streams) int {
	if len(args) == 0 {
		p.list(std.Err)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		p.list(std.Out)
		return 0
	}
	i := slices.IndexFunc(p.Commands, func(c Command) bool { return c.Name == args[0] })
	if i < 0 {
		fmt.Fprintf(std.Err, "%s: there is no command %q\n", p.Name, args[0])
		p.list(std.Err)
		return 2
	}
	return p.Commands[i].run(ctx, p.Name+" "+args[0], args[1:], std)
}

func (c Command) run(ctx context.Context, name string, args []string, std Streams) int {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(std.Err)
	flags.Usage = func() {
		fmt.Fprintf(std.Err, "usage: %s %s\n", name, c.Arguments)
		flags.PrintDefaults()
	}
	act := c.Define(flags)
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	err := act(ctx, flags.Args(), std)
	if err == nil {
		return 0
	}
	fmt.Fprintf(std.Err, "%s: %v\n", name, err)
	if errors.As(err, new(usageError)) {
		flags.Usage()
		return 2
	}
	return 1
}

func (p Program) list(w io.Writer) {
	fmt.Fprintf(w, "usage: %s COMMAND [-h] ...\n", p.Name)
	for _, c := range p.Commands {
		fmt.Fprintf(w, "  %-8s%s\n", c.Name, c.Summary)
	}
}

// ParseSize returns the function of a flag such as 1.5GiB.
func ParseSize(bytes *int) func(string) error {
	return func(text string) error {
		n, err := humanize.ParseBytes(text)
		if *bytes = int(min(n, math.MaxInt/8)); err != nil || n == 0 || strings.Contains(text, ",") { // which is a point to some
			return errors.New("it is not a size such as 500MB or 1.5GiB")
		}
		return nil
	}
}

// DefineBy declares the flag -by, whose lists it joins.
func DefineBy(flags *flag.FlagSet, lists *[]string) {
	flags.Func("by", "the `columns`, such as 'country,-price' or 'address.city:nulls-first'; a minus descends", func(list string) error {
		*lists = append(*lists, list)
		return nil
	})
}
