package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// A rig is what all cases share: one context, stream and timer, and memory for the largest case.
type rig struct {
	machine     string
	engine      *module.Engine
	stream      *module.Stream
	cub         peer.Stream // the same stream
	start, stop *module.Event

	ours, peer, spare arrays // CUB alone uses spare; our scratch comes from the engine's pool
	temp, file, text  region
	rooms             [2][2]room // for each side's keys and values on the host
}

// arrays is one side's operands. A merge's output takes the place of values.
type arrays struct{ keys, values region }

// A region is device memory that the cases use in turn.
type region struct {
	addr  driver.DevicePtr
	bytes int
}

func (r *region) need(bytes int) { r.bytes = max(r.bytes, bytes) }

// openRig opens the first GPU, with memory for any of the cases and copies of fileKeys and text.
func openRig(cases []benchCase, fileKeys, text []byte) (_ *rig, err error) {
	r := new(rig)
	if r.engine, err = module.Open(module.GPU(0)); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.engine.Close()
		}
	}()
	if r.machine, err = peer.Open(); err != nil {
		return nil, err
	}
	if r.stream, err = r.engine.NewStream(); err != nil {
		return nil, err
	}
	r.cub = peer.Stream(r.stream.Handle())
	if r.start, err = r.engine.NewEvent(); err != nil {
		return nil, err
	}
	if r.stop, err = r.engine.NewEvent(); err != nil {
		return nil, err
	}
	r.file.need(len(fileKeys))
	r.text.need(len(text))
	if err := r.allocate(cases); err != nil {
		return nil, err
	}
	return r, errors.Join(upload(r, r.file, fileKeys), upload(r, r.text, text))
}

func upload[T any](r *rig, to region, data []T) error {
	buffer, err := module.Borrow[T](r.engine, to.addr, len(data))
	if err != nil {
		return err
	}
	return buffer.Upload(context.Background(), data)
}

func (r *rig) allocate(cases []benchCase) error {
	for _, c := range cases {
		for _, a := range []*arrays{&r.ours, &r.peer, &r.spare} {
			a.keys.need(c.n * c.key.size)
			a.values.need(c.n * c.value.size)
		}
		if c.segments.on {
			c.segments.cub.Count = len(c.segments.offsets(c.n)) - 1
		}
		jobs := []peer.Job{r.job(c)}
		if c.top.k > 0 {
			r.ours.values.need(c.results()*(c.key.size+4) + 4*(c.segments.cub.Count+1))
			r.peer.values.need(c.n * c.key.size)
			r.spare.values.need(c.n * 4)
		}
		if c.top.k > 0 && !c.segments.on {
			jobs = append(jobs, r.job(c.referenceSort()))
		}
		if c.algorithm == peer.Merge {
			r.ours.values.need(c.n * c.key.size)
			r.peer.values.need(c.n * c.key.size)
			jobs = append(jobs, r.runSorts(c, r.peer)...)
		}
		for _, job := range jobs {
			bytes, err := job.TempNeeded()
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			r.temp.need(bytes)
		}
	}
	for _, region := range []*region{&r.ours.keys, &r.ours.values, &r.peer.keys, &r.peer.values, &r.spare.keys, &r.spare.values, &r.temp, &r.file, &r.text} {
		region.need(1) // CUB takes a null temp for a query, and does nothing
		buffer, err := module.Alloc[byte](r.engine, region.bytes)
		if err != nil {
			return err
		}
		region.addr = buffer.DevicePtr()
	}
	return nil
}

func (r *rig) setUp(c benchCase) (race, error) {
	if c.top.k > 0 {
		return c.top.setUp(r, c)
	}
	run, err := c.key.bind(r, c)
	if err != nil {
		return race{}, err
	}
	return race{
		ours:    side{func(seed int) error { return r.prepare(c, r.ours, seed) }, run},
		peer:    side{func(seed int) error { return r.prepare(c, r.peer, seed) }, r.job(c).Bind(r.cub)},
		time:    r.time,
		compare: func() error { return r.compare(c) },
	}, nil
}

// measure runs a case.
func (r *rig) measure(c benchCase, trials int) (result, error) {
	if c.contest.rivals != nil {
		return c.key.measureHost(r, c, trials)
	}
	if c.segments.on {
		return r.measureSegments(c, trials)
	}
	return r.measureOnDevice(c, trials)
}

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
