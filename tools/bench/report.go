package main

import (
	"fmt"
	"io"
	"time"
)

// A report prints each result as it comes, so that an interrupted run keeps those it has.
type report interface {
	begin(machine string, cases []benchCase)
	add(c benchCase, r result)
	end()
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// A tsvReport is for programs.
type tsvReport struct{ w io.Writer }

func (t tsvReport) begin(string, []benchCase) { fmt.Fprintln(t.w, "case\tours_us\tpeer_us\tratio") }

func (t tsvReport) add(c benchCase, r result) {
	fmt.Fprintf(t.w, "%s\t%.1f\t%.1f\t%.3f\n", c.name, micros(r.ours), micros(r.peer), r.ratio())
}

func (tsvReport) end() {}

// A tableReport is for people.
type tableReport struct {
	w            io.Writer
	width        int // of the longest name
	met, targets int
}

func (t *tableReport) begin(machine string, cases []benchCase) {
	for _, c := range cases {
		t.width = max(t.width, len(c.name))
		if c.target != 0 {
			t.targets++
		}
	}
	fmt.Fprintf(t.w, "%s\n\n%-*s %10s %10s %7s %7s %7s\n", machine, t.width, "case", "ours µs", "peer µs", "copies", "ratio", "target")
}

func (t *tableReport) add(c benchCase, r result) {
	copies := "-"
	if r.copy > 0 {
		copies = fmt.Sprintf("%.1f", float64(r.ours)/float64(r.copy))
	}
	fmt.Fprintf(t.w, "%-*s %10.1f %10.1f %7s %7.2f", t.width, c.name, micros(r.ours), micros(r.peer), copies, r.ratio())
	switch {
	case c.target == 0:
		fmt.Fprintf(t.w, " %7s\n", "-")
	case r.ratio() >= c.target:
		t.met++
		fmt.Fprintf(t.w, " %7.2f  met\n", c.target)
	default:
		fmt.Fprintf(t.w, " %7.2f  short\n", c.target)
	}
}

func (t *tableReport) end() {
	if t.targets > 0 {
		fmt.Fprintf(t.w, "\n%d of %d targets met\n", t.met, t.targets)
	}
}
