// Cpu times the CPU back end beside Highway's vqsort, the standard library and a
// hand-written heap, and compares their outputs. ../README.md gives the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/ptxsort/ptxsort/module"
)

var trials = flag.Int("trials", 15, "timed trials of each case; from 2^24 elements, a third as many")

func main() {
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, "usage: cpu [flags] [CASE ...]\n\nA CASE is the start of names in targets.tsv, or any operation/type/input/size.\n\n")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "cpu:", err)
		os.Exit(1)
	}
}

func run() error {
	if *trials < 1 {
		return errors.New("want -trials from 1")
	}
	cases, err := selectCases(flag.Args())
	if err != nil {
		return err
	}
	if engine, err = module.Open(module.CPU()); err != nil {
		return err
	}
	defer engine.Close()
	if os.Getenv(childVariable) == "" {
		fmt.Printf("%d cores, AVX-512 %t, AVX2 %t\n\n", runtime.GOMAXPROCS(0), cpu.X86.HasAVX512F, cpu.X86.HasAVX2)
		fmt.Printf("%-36s %12s %12s %7s  %s\n", "case", "ours ns", "peer ns", "ratio", "target")
	}
	var failures []error
	for _, c := range cases {
		if err := c.report(); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return errors.Join(failures...)
}

// childVariable marks a process that runs one case for another.
const childVariable = "PTXSORT_BENCH_CHILD"

func (c benchCase) report() error {
	if c.operation == "vq,avx2" && cpu.X86.HasAVX512F { // which the library reads once
		child := exec.Command(os.Args[0], "-trials", fmt.Sprint(*trials), c.name)
		child.Env = append(os.Environ(), "GODEBUG=cpu.avx512f=off", childVariable+"=1")
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		return child.Run()
	}
	if strings.HasPrefix(c.operation, "vq") && c.operation != "vq,all" {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	}
	contest, err := c.setUp()
	if err != nil {
		return err
	}
	timed := *trials
	if c.n >= 1<<24 {
		timed = (timed + 2) / 3
	}
	ours, peer, err := contest.measure(timed)
	if err == nil {
		fmt.Printf("%-36s %12.0f %12.0f %7.2f  %s\n", c.name, ours, peer, peer/ours, c.verdict(ours, peer))
	}
	return err
}

func (c benchCase) verdict(ours, peer float64) string {
	if c.target == 0 {
		return "-"
	}
	text := fmt.Sprint(c.target)
	if c.slack > 0 {
		text += fmt.Sprintf(", +%g ns", c.slack)
	}
	if ours <= peer/c.target+c.slack {
		return text + " met"
	}
	return text + " short"
}

// A contest is some calls on inputs of their own, and two ways to make them.
type contest struct {
	calls    int
	fill     func(seed uint64) // makes the inputs
	sides    [2]side           // ours, and the peer's
	same     func() bool       // compares the outputs
	slowPeer bool              // it runs once, so every trial has the first one's inputs
}

type side struct {
	reset func()       // copies the inputs
	run   func() error // is timed
}

// warmUps is the number of trials that are checked but not counted.
const warmUps = 2

// measure returns the median nanoseconds of a call on each side. They take turns to go first.
func (c contest) measure(trials int) (ours, peer float64, err error) {
	var times [2][]time.Duration
	for trial := range warmUps + trials {
		repeat := c.slowPeer && trial > 0
		if !repeat {
			c.fill(uint64(trial))
		}
		for _, i := range []int{trial % 2, 1 - trial%2} {
			if repeat && i == 1 {
				times[i] = append(times[i], times[i][0])
				continue
			}
			c.sides[i].reset()
			start := time.Now()
			if err := c.sides[i].run(); err != nil {
				return 0, 0, err
			}
			times[i] = append(times[i], time.Since(start))
		}
		if !c.same() {
			return 0, 0, errors.New("our output differs from the peer's")
		}
	}
	median := func(t []time.Duration) float64 {
		return float64(slices.Sorted(slices.Values(t[warmUps:]))[trials/2]) / float64(c.calls)
	}
	return median(times[0]), median(times[1]), nil
}
