package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// measureOnDevice also times a copy of the arrays, if they are large.
func (r *rig) measureOnDevice(c benchCase, trials int) (result, error) {
	race, err := r.setUp(c)
	if err != nil {
		return result{}, err
	}
	res, err := race.measure(trials)
	if err != nil || c.n < large {
		return res, err
	}
	copies := make([]time.Duration, 3)
	for i := range copies {
		copies[i], err = r.time(func() error {
			return errors.Join(
				r.cub.Copy(r.spare.keys.addr, r.peer.keys.addr, c.n*c.key.size),
				r.cub.Copy(r.spare.values.addr, r.peer.values.addr, c.n*c.value.size))
		})
		if err != nil {
			return result{}, err
		}
	}
	res.copy = median(copies)
	return res, nil
}

func (r *rig) setUp(c benchCase) (race, error) {
	if c.top.k > 0 {
		return c.top.setUp(r, c)
	}
	if c.selection.parts > 0 {
		return c.selection.setUp(r, c)
	}
	run, err := c.key.bind(r, c)
	return r.race(c, run, func() error { return r.compare(c) }), err
}

// race sets our call against CUB's side of c.
func (r *rig) race(c benchCase, ours, compare func() error) race {
	return race{
		ours:    side{func(seed int) error { return r.prepare(c, r.ours, seed) }, ours},
		peer:    side{func(seed int) error { return r.prepare(c, r.peer, seed) }, r.job(c).Bind(r.cub)},
		time:    r.time,
		compare: compare,
	}
}

// job returns CUB's side of c.
func (r *rig) job(c benchCase) peer.Job {
	return peer.Job{
		Algorithm:   c.algorithm,
		Keys:        c.key.array(r.peer.keys.addr, c.n),
		Values:      r.peer.values.addr,
		ValueBytes:  c.value.size,
		Order:       c.order,
		Runs:        c.runs,
		Segments:    c.segments.cub,
		K:           c.top.k,
		Out:         r.peer.values.addr,
		SpareKeys:   r.spare.keys.addr,
		SpareValues: r.spare.values.addr,
		Temp:        r.temp.addr,
		TempBytes:   r.temp.bytes,
	}
}

// runSorts returns the jobs that turn a's keys into the sorted runs that c merges, if any.
func (r *rig) runSorts(c benchCase, a arrays) []peer.Job {
	jobs := make([]peer.Job, c.runs)
	for i := range jobs {
		lo, hi := c.runStart(i), c.runStart(i+1)
		jobs[i] = r.job(c)
		jobs[i].Algorithm = peer.RadixSort
		jobs[i].Keys = c.key.array(a.keys.addr+driver.DevicePtr(lo*c.key.size), hi-lo)
	}
	return jobs
}

// prepare enqueues the making of c's input in a. Values are their own positions, so that a sort
// that is not stable shows.
func (r *rig) prepare(c benchCase, a arrays, seed int) error {
	var err error
	if c.fromFile {
		err = r.cub.Copy(a.keys.addr, r.file.addr, c.n*c.key.size)
	} else {
		err = r.cub.Generate(c.key.array(a.keys.addr, c.n), c.input, seed, peer.Array{Addr: r.text.addr, Type: peer.U8, N: r.text.bytes})
	}
	if c.value.size != 0 {
		err = errors.Join(err, r.cub.Iota(c.value.array(a.values.addr, c.n)))
	}
	for _, job := range r.runSorts(c, a) {
		err = errors.Join(err, job.Bind(r.cub)())
	}
	return err
}

// time starts from an idle device, so that the host's work in run cannot hide behind earlier kernels.
func (r *rig) time(run func() error) (time.Duration, error) {
	ctx := context.Background()
	if err := r.stream.Sync(ctx); err != nil {
		return 0, err
	}
	if err := errors.Join(r.stream.Record(r.start), run(), r.stream.Record(r.stop)); err != nil {
		return 0, err
	}
	return r.stop.Since(ctx, r.start)
}

func (r *rig) compare(c benchCase) error {
	same := func(what string, e element, ours, theirs region) error {
		at, err := r.cub.FirstDifference(e.array(ours.addr, c.n), theirs.addr)
		if err == nil && at != c.n {
			return fmt.Errorf("our %s differ from CUB's, first at index %d of %d", what, at, c.n)
		}
		return err
	}
	if c.algorithm == peer.Merge {
		return same("merged keys", c.key, r.ours.values, r.peer.values)
	}
	if err := same("keys", c.key, r.ours.keys, r.peer.keys); err != nil || c.value.size == 0 {
		return err
	}
	return same("values", c.value, r.ours.values, r.peer.values)
}
