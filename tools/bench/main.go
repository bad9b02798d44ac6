// Bench times ptxsort beside CUB in one process, and compares their outputs.
// README.md gives the method and the command that builds it.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
)

const usage = `usage: bench [flags] [CASE ...]

A CASE is a pattern for the leading fields of names in the table (sort/u32, '*/*/*/28'), or any
name of the form operation/type/input/log2(n). With none, the whole table runs.

`

var (
	tsv     = flag.Bool("tsv", false, "print tab-separated case, ours_us, peer_us and ratio")
	list    = flag.Bool("list", false, "print the cases' names and run nothing")
	keys    = flag.String("keys", "", "raw little-endian `file` of keys, for cases named operation/type/file")
	from    = flag.String("table", "targets", "comma-separated `tables` of cases: "+tableNames)
	textDir = flag.String("text", "", "`directory` whose files the trigram input is drawn from (default: the benchmark's own source)")
	svg     = flag.String("plot", "", "draw throughput against size into this SVG `file`")
	trials  = flag.Int("trials", 0, "timed trials of each case (default 7, or 51 below 2^24 elements)")
)

func main() {
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	if *trials < 0 {
		return fmt.Errorf("-trials %d is negative", *trials)
	}
	cases, err := selectCases(*from, flag.Args())
	if err != nil {
		return err
	}
	if *list {
		for _, c := range cases {
			fmt.Println(c.name)
		}
		return nil
	}
	fileKeys, err := loadKeys(*keys, cases)
	if err != nil {
		return err
	}
	text, err := loadText(*textDir)
	if err != nil {
		return err
	}

	// CUDA's runtime sets itself up anew on each thread, which would count against CUB.
	runtime.LockOSThread()
	rig, err := openRig(cases, fileKeys, text)
	if err != nil {
		return err
	}
	defer rig.engine.Close()

	var out report = &tableReport{w: os.Stdout}
	if *tsv {
		out = tsvReport{os.Stdout}
	}
	var curves chart
	err = measureAll(out, rig.machine, cases, func(c benchCase) (result, error) {
		r, err := rig.measure(c, cmp.Or(*trials, trialsFor(c.n)))
		if err == nil {
			curves.add(c, r)
		}
		return r, err
	})
	if *svg != "" {
		err = errors.Join(err, curves.save(*svg, rig.machine))
	}
	return err
}

// measureAll reports each case that succeeds, and returns the errors of the others.
func measureAll(out report, machine string, cases []benchCase, measure func(benchCase) (result, error)) error {
	var failures []error
	out.begin(machine, cases)
	for _, c := range cases {
		if r, err := measure(c); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
		} else {
			out.add(c, r)
		}
	}
	out.end()
	return errors.Join(failures...)
}
