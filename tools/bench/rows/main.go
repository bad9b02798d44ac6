// Rows times sorts of Arrow tables and of structs beside the sorts that Go
// programs use today, and compares their outputs. README.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"github.com/ptxsort/ptxsort/module"
)

var (
	log2   = flag.Int("log2", 24, "log2 of the number of rows, up to 26")
	trials = flag.Int("trials", 5, "timed trials on each engine")
)

func main() {
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: rows [flags] [CASE ...]\n\nThe cases are %q. With none, all run.\n\n", caseNames())
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "rows:", err)
		os.Exit(1)
	}
}

func run() error {
	if *log2 < 0 || *log2 > 26 || *trials < 1 {
		return errors.New("want -log2 from 0 to 26, and -trials from 1")
	}
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	// The order of the report's columns. The last is an automatic engine.
	var engines []*module.Engine
	for _, option := range []module.Option{module.GPU(0), module.CPU(), {}} {
		engine, err := module.Open(option)
		if err != nil {
			return err
		}
		defer engine.Close()
		if err := engine.Warm(context.Background()); err != nil {
			return err
		}
		engines = append(engines, engine)
	}
	n := 1 << *log2
	printHeader(os.Stdout, engines[0].Stats().GPU, n)
	return measure(chosen, n, engines, *trials, func(r result) { r.print(os.Stdout) })
}

func choose(names []string) ([]benchCase, error) {
	if len(names) == 0 {
		return cases, nil
	}
	chosen := make([]benchCase, len(names))
	for i, name := range names {
		at := slices.Index(caseNames(), name)
		if at < 0 {
			return nil, fmt.Errorf("unknown case %q: want one of %q, after any flags", name, caseNames())
		}
		chosen[i] = cases[at]
	}
	return chosen, nil
}
