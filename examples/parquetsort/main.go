// Parquetsort sorts the rows of a Parquet file by some of its columns:
//
//	parquetsort -by 'country,-price' in.parquet out.parquet
//
// Package filesort does the work, so the file may be larger than memory.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/ptxsort/ptxsort/filesort"
)

const usage = `usage: parquetsort -by COLUMNS in.parquet out.parquet

COLUMNS is a list such as 'country,-price'. A minus before a name sorts that
column in descending order, and a plus or no sign in ascending order. A name that
itself begins with a sign needs one before it: '+-x' or '--x'. Quote a name that
holds a comma or a quote as in CSV, with its sign: '"-price, net",id'.

Nulls come last, after NaNs. Rows that tie keep their order.
`

func main() {
	by, in, out, err := parseArgs(os.Args[1:])
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
		return
	case err != nil:
		fmt.Fprintf(os.Stderr, "parquetsort: %v\n\n%s", err, usage)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err = run(ctx, by, in, out)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "parquetsort:", err)
		os.Exit(1)
	}
}

// parseArgs joins the lists of a repeated -by.
func parseArgs(args []string) (by, in, out string, err error) {
	var lists []string
	flags := flag.NewFlagSet("parquetsort", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("by", "", func(list string) error {
		lists = append(lists, list)
		return nil
	})
	err = flags.Parse(args)
	by, in, out = strings.Join(lists, ","), flags.Arg(0), flags.Arg(1)
	switch {
	case err != nil:
	case by == "":
		err = errors.New("-by and its columns must come before the files")
	case flags.NArg() != 2 || in == "" || out == "":
		err = fmt.Errorf("want an input and an output after -by and its list, not %q", flags.Args())
	}
	return by, in, out, err
}

func run(ctx context.Context, by, in, out string) error {
	keys, err := filesort.ParseKeys(by)
	if err != nil {
		return err
	}
	warn := func(message string) { fmt.Fprintln(os.Stderr, "parquetsort: warning:", message) }
	err = filesort.Sort(ctx, out, []string{in}, keys, filesort.As(filesort.Parquet), filesort.Warn(warn))
	return errors.Unwrap(err) // without the function's name
}
