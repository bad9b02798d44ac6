package main

import (
	"fmt"
	"slices"
	"time"
)

// A side is one contestant's part in a case. On device data, both functions only enqueue.
type side struct {
	prepare func(seed int) error // makes the input; equal seeds make equal inputs on both sides
	run     func() error         // what is timed
}

// A race is one case, ready to be measured.
type race struct {
	ours, peer side
	time       func(run func() error) (time.Duration, error) // times run from an idle device, and waits
	compare    func() error                                  // fails if the two outputs differ
	slowPeer   bool                                          // the peer runs once, so every trial has the first one's seed
}

// A result holds the median times of a case.
type result struct {
	ours, peer time.Duration
	copy       time.Duration // of a large case's arrays, within the device
}

func (r result) ratio() float64 { return float64(r.peer) / float64(r.ours) }

// warmUps is the number of trials that are checked but not counted. They load the kernels and
// grow the pools.
const warmUps = 2

// large is the fewest elements of a large case.
const large = 1 << 24

// trialsFor gives more trials to small cases, which are quick and noisy.
func trialsFor(n int) int {
	if n < large {
		return 51
	}
	return 7
}

// measure runs the trials. Each gives both sides the same fresh input, lets them take turns to go
// first, and compares their outputs.
func (r race) measure(trials int) (result, error) {
	sides := [2]side{r.ours, r.peer}
	var times [2][]time.Duration
	for trial := range warmUps + trials {
		for _, i := range []int{trial % 2, 1 - trial%2} {
			seed := trial
			if r.slowPeer {
				if seed = 0; i == 1 && trial > 0 {
					times[i] = append(times[i], times[i][0])
					continue
				}
			}
			if err := sides[i].prepare(seed); err != nil {
				return result{}, err
			}
			t, err := r.time(sides[i].run)
			if err != nil {
				return result{}, err
			}
			times[i] = append(times[i], t)
		}
		if err := r.compare(); err != nil {
			return result{}, fmt.Errorf("trial %d: %w", trial, err)
		}
	}
	return result{ours: median(times[0][warmUps:]), peer: median(times[1][warmUps:])}, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}
