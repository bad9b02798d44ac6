package main

import (
	"context"
	"errors"
	"fmt"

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

func (r *rig) allocate(cases []benchCase) error {
	for _, c := range cases {
		if c.table != nil {
			continue
		}
		for _, a := range []*arrays{&r.ours, &r.peer, &r.spare} {
			a.keys.need(c.n * c.key.size)
			a.values.need(c.n * c.value.size)
		}
		if c.segments.on {
			c.segments.cub.Count = len(c.segments.offsets(c.n)) - 1
		}
		r.ours.values.need(c.selection.parts * c.key.size)
		jobs := []peer.Job{r.job(c)}
		if c.top.k > 0 {
			r.ours.values.need(c.results()*(max(c.key.size, 4)+4) + 4*(c.segments.cub.Count+1))
			r.peer.values.need(c.n * c.key.size)
			r.spare.values.need(c.n * 4)
		}
		if c.top.k > 0 && !c.segments.on {
			jobs = append(jobs, r.job(c.referenceSort()), r.sortOfTop(c))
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
		buffer, err := module.Alloc[byte](context.Background(), r.engine, region.bytes)
		if err != nil {
			return err
		}
		region.addr = buffer.DevicePtr()
	}
	return nil
}

// measure runs a case.
func (r *rig) measure(c benchCase, trials int) (result, error) {
	if c.table != nil {
		return c.table(r, c.n, trials)
	}
	if c.contest.rivals != nil {
		return c.key.measureHost(r, c, trials)
	}
	if c.sorted.on {
		return r.measureSorted(c, trials)
	}
	if c.segments.on {
		return r.measureSegments(c, trials)
	}
	return r.measureOnDevice(c, trials)
}

func upload[T any](r *rig, to region, data []T) error {
	buffer, err := module.Borrow[T](r.engine, to.addr, len(data))
	if err != nil {
		return err
	}
	return buffer.Upload(context.Background(), data)
}

func download[T any](r *rig, data []T, from region) error {
	buffer, err := module.Borrow[T](r.engine, from.addr, len(data))
	if err != nil {
		return err
	}
	return errors.Join(buffer.Download(context.Background(), data), buffer.Close())
}
