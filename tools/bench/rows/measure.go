package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ptxsort/ptxsort/module"
)

// A contest is one input, and the two ways to sort it. Each returns the time of
// its sort alone. ours runs after peer, and fails unless the outputs are equal.
type contest struct {
	peer func() (time.Duration, error)
	ours func(*module.Engine) (time.Duration, error)
}

var errDiffers = errors.New("our output differs from the peer's")

func compare[E comparable](ours, peer []E) error {
	if !slices.Equal(ours, peer) {
		return errDiffers
	}
	return nil
}

// warmUps is the number of trials that are checked but not counted.
const warmUps = 1

type result struct {
	benchCase
	peer time.Duration
	ours []time.Duration // the median on each engine
}

// measure runs the peers side by side, at most one to a core, as each takes a long
// time, and then ours one at a time. It reports each result as it comes.
func measure(cases []benchCase, n int, engines []*module.Engine, trials int, report func(result)) error {
	contests, peers := make([]contest, len(cases)), make([]time.Duration, len(cases))
	var making sync.WaitGroup
	for i, c := range cases {
		making.Go(func() { contests[i] = c.setUp(n) })
	}
	making.Wait()
	runtime.GC()
	var sorting errgroup.Group
	sorting.SetLimit(runtime.GOMAXPROCS(0))
	for i := range cases {
		sorting.Go(func() (err error) {
			peers[i], err = contests[i].peer()
			return err
		})
	}
	if err := sorting.Wait(); err != nil {
		return err
	}

	for i, c := range cases {
		times := make([][]time.Duration, len(engines))
		for range warmUps + trials {
			for e, engine := range engines {
				t, err := contests[i].ours(engine)
				if err != nil {
					return fmt.Errorf("%s: %w", c.name, err)
				}
				times[e] = append(times[e], t)
			}
		}
		r := result{benchCase: c, peer: peers[i]}
		for _, t := range times {
			r.ours = append(r.ours, slices.Sorted(slices.Values(t[warmUps:]))[trials/2])
		}
		report(r)
		contests[i] = contest{}
	}
	return nil
}

func printHeader(w io.Writer, gpu string, n int) {
	fmt.Fprintf(w, "%s, %d cores, %d rows\n", gpu, runtime.GOMAXPROCS(0), n)
	fmt.Fprintf(w, "\n%-8s %9s", "case", "peer ms")
	for _, engine := range []string{"GPU", "CPU", "auto"} {
		fmt.Fprintf(w, " %9s %6s", engine+" ms", "ratio")
	}
	fmt.Fprintf(w, " %7s\n", "target")
}

// print holds the last engine to the target.
func (r result) print(w io.Writer) {
	fmt.Fprintf(w, "%-8s %9.1f", r.name, r.peer.Seconds()*1000)
	var ratio float64
	for _, t := range r.ours {
		ratio = float64(r.peer) / float64(t)
		fmt.Fprintf(w, " %9.1f %6.1f", t.Seconds()*1000, ratio)
	}
	verdict := "met"
	if ratio < r.target {
		verdict = "short"
	}
	fmt.Fprintf(w, " %7.0f  %s\n", r.target, verdict)
}
