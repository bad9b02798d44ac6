package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ptxsort/ptxsort/module"
)

// A contest is one input, and the two ways to sort it. Each returns the time of
// its sort alone. ours runs after peer, and fails if their outputs differ.
type contest struct {
	peer func() (time.Duration, error)
	ours func(*module.Engine) (time.Duration, error)
}

var errDiffers = errors.New("our output differs from the peer's")

// warmUps is the number of trials that are checked but not counted.
const warmUps = 1

type result struct {
	benchCase
	peer time.Duration
	ours []time.Duration // the median on each engine
}

// measure runs the peers side by side, as each takes one core for a long time,
// and then ours one at a time. It returns the results up to the first failure.
func measure(cases []benchCase, rows int, engines []*module.Engine, trials int) ([]result, error) {
	contests, results, errs := make([]contest, len(cases)), make([]result, len(cases)), make([]error, len(cases))
	var running sync.WaitGroup
	for i, c := range cases {
		running.Go(func() { contests[i], results[i].benchCase = c.setUp(rows), c })
	}
	running.Wait()
	runtime.GC()
	for i := range cases {
		running.Go(func() { results[i].peer, errs[i] = contests[i].peer() })
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}

	for i, c := range cases {
		times := make([][]time.Duration, len(engines))
		for range warmUps + trials {
			for e, engine := range engines {
				runtime.GC() // no trial pays for the garbage of another
				t, err := contests[i].ours(engine)
				if err != nil {
					return results[:i], fmt.Errorf("%s: %w", c.name, err)
				}
				times[e] = append(times[e], t)
			}
		}
		for _, t := range times {
			results[i].ours = append(results[i].ours, slices.Sorted(slices.Values(t[warmUps:]))[trials/2])
		}
		contests[i] = contest{}
	}
	return results, nil
}

// report takes the times of a GPU, a CPU and an automatic engine.
func report(w io.Writer, gpu string, rows int, results []result) {
	fmt.Fprintf(w, "%s, %d cores, %d rows\n\n%-8s %9s", gpu, runtime.GOMAXPROCS(0), rows, "case", "peer ms")
	for _, engine := range []string{"GPU", "CPU", "auto"} {
		fmt.Fprintf(w, " %9s %6s", engine+" ms", "ratio")
	}
	fmt.Fprintf(w, " %7s\n", "target")
	for _, r := range results {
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
}
