package main

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// scriptedRace returns a race that logs its steps, and whose sides take the given times in turn.
func scriptedRace(log *[]string, ours, peer []time.Duration) race {
	var took time.Duration
	scripted := func(name string, times []time.Duration) side {
		return side{
			prepare: func(seed int) error {
				*log = append(*log, fmt.Sprint(name, seed))
				return nil
			},
			run: func() error {
				took, times = times[0], times[1:]
				return nil
			},
		}
	}
	return race{
		ours: scripted("ours", ours),
		peer: scripted("peer", peer),
		time: func(run func() error) (time.Duration, error) {
			*log = append(*log, "timed")
			err := run()
			return took, err
		},
		compare: func() error {
			*log = append(*log, "compare")
			return nil
		},
	}
}

func TestSidesAlternateOnFreshInput(t *testing.T) {
	var log []string
	_, err := scriptedRace(&log, []time.Duration{1, 1, 1}, []time.Duration{1, 1, 1}).measure(1)
	require.NoError(t, err)
	assert.Equal(t, strings.Fields(`
		ours0 timed peer0 timed compare
		peer1 timed ours1 timed compare
		ours2 timed peer2 timed compare`), log)
}

func TestResultIsTheMedianAfterWarmUp(t *testing.T) {
	got, err := scriptedRace(new([]string), []time.Duration{900, 900, 50, 10, 20}, []time.Duration{1, 1, 70, 500, 60}).measure(3)
	require.NoError(t, err)
	assert.Equal(t, result{ours: 20, peer: 70}, got)
	assert.Equal(t, time.Duration(25), median([]time.Duration{90, 20, 10, 30}))
}

func TestMismatchFailsTheCase(t *testing.T) {
	mismatch := errors.New("outputs differ")
	r := scriptedRace(new([]string), []time.Duration{1}, []time.Duration{1})
	r.compare = func() error { return mismatch }
	_, err := r.measure(3)
	assert.ErrorIs(t, err, mismatch)
}

func TestASlowPeerRunsOnce(t *testing.T) {
	var log []string
	r := scriptedRace(&log, []time.Duration{9, 9, 3}, []time.Duration{70})
	r.slowPeer = true
	got, err := r.measure(1)
	require.NoError(t, err)
	assert.Equal(t, result{ours: 3, peer: 70}, got)
	assert.Equal(t, strings.Fields("ours0 timed peer0 timed compare ours0 timed compare ours0 timed compare"), log)
}
