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

// A size says how many rows there are, and how many of the first the peer sorts.
type size struct{ rows, peerRows int }

// A contest is one input, and the two ways to sort it. Each returns the time of
// its sort alone. ours runs after peer, and fails unless the peer's rows have the
// same order in both outputs.
type contest struct {
	peer func() (time.Duration, error)
	ours func(*module.Engine) (time.Duration, error)
}

var errDiffers = errors.New("our output differs from the peer's")

// compare checks ours against the peer's output, and destroys it.
func compare[E comparable](n size, ours, peer []E, row func(E) uint64) error {
	if len(ours) != n.rows || !slices.Equal(slices.DeleteFunc(ours, func(e E) bool { return row(e) >= uint64(n.peerRows) }), peer) {
		return errDiffers
	}
	return nil
}

// warmUps is the number of trials that are checked but not counted.
const warmUps = 1

type result struct {
	benchCase
	peer time.Duration   // in proportion to all rows
	ours []time.Duration // the median on each engine
}

// measure runs the peers side by side, as each takes one core for a long time,
// and then ours one at a time. It reports each result as it comes.
func measure(cases []benchCase, n size, engines []*module.Engine, trials int, report func(result)) error {
	contests, peers, errs := make([]contest, len(cases)), make([]time.Duration, len(cases)), make([]error, len(cases))
	var running sync.WaitGroup
	for i, c := range cases {
		running.Go(func() { contests[i] = c.setUp(n) })
	}
	running.Wait()
	runtime.GC()
	for i := range cases {
		running.Go(func() { peers[i], errs[i] = contests[i].peer() })
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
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
		r := result{benchCase: c, peer: peers[i] * time.Duration(n.rows/n.peerRows)}
		for _, t := range times {
			r.ours = append(r.ours, slices.Sorted(slices.Values(t[warmUps:]))[trials/2])
		}
		report(r)
		contests[i] = contest{}
	}
	return nil
}

func printHeader(w io.Writer, gpu string, n size) {
	fmt.Fprintf(w, "%s, %d cores, %d rows\n", gpu, runtime.GOMAXPROCS(0), n.rows)
	if n.peerRows < n.rows {
		fmt.Fprintf(w, "The peers' times are %d times those for %d rows, so they and the ratios are lower bounds.\n", n.rows/n.peerRows, n.peerRows)
	}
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
