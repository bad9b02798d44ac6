// Parquetsort sorts the rows of a Parquet file by some of its columns:
//
//	parquetsort -by 'country,-price' in.parquet out.parquet
//
// Only the key columns become Arrow arrays, which arrowsort turns into an
// order. All columns are then copied in that order as Parquet stores them, so
// the output has the input's own schema, whatever program wrote it.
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

	"github.com/apache/arrow-go/v18/parquet/file"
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

func run(ctx context.Context, by, inPath, outPath string) error {
	in, err := os.Open(inPath)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", inPath)
	}
	out, err := newOutput(outPath, info)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", outPath, err)
	}
	sorted, err := load(ctx, in, by)
	if err != nil {
		return fmt.Errorf("%s: %w", inPath, err)
	}
	if err := out.write(ctx, func(w io.Writer) error { return sorted.write(ctx, w) }); err != nil {
		return fmt.Errorf("writing %s: %w", outPath, err)
	}
	return nil
}

// load reads a whole file, and finds the order of its rows.
func load(ctx context.Context, in *os.File, by string) (_ *table, err error) {
	defer recoverDamage(&err)
	r, err := file.NewParquetReader(in)
	if err != nil {
		return nil, fmt.Errorf("cannot read it as Parquet: %w", err)
	}
	keys, err := parseKeys(by, r.MetaData().Schema)
	if err != nil {
		return nil, err
	}
	t, err := readTable(ctx, r, keys)
	if err != nil {
		return nil, err
	}
	return t, t.sort(ctx)
}

var errDamaged = errors.New("damaged or unsupported data")

// recoverDamage, when deferred, turns a panic into an error: Parquet's decoders
// panic on some damaged files, and on encodings that they lack.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", errDamaged, cause)
	}
}
