package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// A topK is what a case of top-k adds to a sort. The zero one adds nothing.
type topK struct {
	k      int
	sorted bool // CUB sorts the keys that it has selected
	setUp  func(*rig, benchCase) (race, error)
}

var topKTypes = map[string]func(*rig, benchCase) (race, error){
	"u32": setUpTopK[uint32], "u64": setUpTopK[uint64], "f32": setUpTopK[float32], "bf16": setUpTopK[uint16],
}

func (c *benchCase) setTopK(typ string) (err error) {
	c.key = numbers[typ]
	c.top.setUp, err = lookUp("topk type", topKTypes, typ)
	return err
}

// setK takes k, and then any keys or segments, as in k100, k100+sorted or k10+len512+zipf.
func (c *benchCase) setK(field string) (err error) {
	count, rest, more := strings.Cut(field, "+")
	digits, isK := strings.CutPrefix(count, "k")
	if c.top.k, err = strconv.Atoi(digits); err != nil || !isK || c.top.k < 1 || c.top.k > 1<<maxLog2 {
		return fmt.Errorf("%q: want kN with N from 1 to 2^%d, as in k100", count, maxLog2)
	}
	if !more {
		rest = "normal"
	}
	if input, whole := peer.Inputs[rest]; whole {
		if c.input = input; c.key.typ == peer.BF16 {
			return errors.New("without segments, the peer takes no bf16")
		}
		return nil
	}
	if c.top.sorted {
		return errors.New("the peer sorts segments anyway")
	}
	c.segments.on, c.segments.faster = true, true
	if err := c.setLengths(rest); err != nil {
		return fmt.Errorf("%q is no input, and: %w", rest, err)
	}
	return nil
}

// results returns how many elements our result needs room for.
func (c *benchCase) results() int { return min(c.n, c.top.k*max(c.segments.cub.Count, 1)) }

// referenceSort returns the stable sort of pairs whose start a whole top-k must equal.
func (c benchCase) referenceSort() benchCase {
	c.top, c.value, c.order.Descending = topK{}, numbers["u32"], true
	return c
}

// sortOfTop returns the job that orders the keys that CUB's top-k has selected.
func (r *rig) sortOfTop(c benchCase) peer.Job {
	job := r.job(c)
	job.Keys, job.K, job.Order.Descending = c.key.array(job.Out, job.K), 0, true
	return job
}

// setUpTopK keeps our results in the room for values: the keys, their positions, and any offsets.
func setUpTopK[K radix.Key](r *rig, c benchCase) (race, error) {
	ctx, options := context.Background(), append(radixOptions(c), radix.Async(r.stream))
	indexAt := r.ours.values.addr + driver.DevicePtr(c.results()*max(c.key.size, 4))
	keys, errKeys := module.Borrow[K](r.engine, r.ours.keys.addr, c.n)
	top, errTop := module.Borrow[K](r.engine, r.ours.values.addr, c.results())
	index, errIndex := module.Borrow[uint32](r.engine, indexAt, c.results())
	if err := errors.Join(errKeys, errTop, errIndex); err != nil || !c.segments.on {
		run := func() error { return radix.TopKBuffer(ctx, top, index, keys, c.top.k, options...) }
		race := r.race(c, run, func() error { return r.compareTopK(c, indexAt) })
		if c.top.sorted {
			selectTop, sortTop := race.peer.run, r.sortOfTop(c).Bind(r.cub)
			race.peer.run = func() error { return errors.Join(selectTop(), sortTop()) }
		}
		return race, err
	}

	// CUB's segmented sorts are built in ascending order.
	count := c.segments.cub.Count + 1
	offsets, errOffsets := module.Borrow[int32](r.engine, c.segments.cub.Offsets, count)
	topOffsets, errTopOffsets := module.Borrow[int32](r.engine, indexAt+driver.DevicePtr(4*c.results()), count)
	sorted, errSorted := module.Borrow[K](r.engine, r.peer.keys.addr, c.n)
	run := func() error {
		return radix.BottomKSegmentsBuffer(ctx, top, index, topOffsets, keys, offsets, c.top.k, options...)
	}
	var h segmentResults[K]
	compare := func() error {
		err := errors.Join(r.stream.Sync(ctx), fetch(&h.keys, keys), fetch(&h.sorted, sorted), fetch(&h.top, top),
			fetch(&h.index, index), fetch(&h.offsets, offsets), fetch(&h.topOffsets, topOffsets))
		if err != nil {
			return err
		}
		return h.check(c.top.k)
	}
	return r.race(c, run, compare), errors.Join(errOffsets, errTopOffsets, errSorted)
}

// compareTopK holds our result to CUB's sort, because its top-k has no order and no positions.
func (r *rig) compareTopK(c benchCase, index driver.DevicePtr) error {
	sort := c.referenceSort()
	if err := errors.Join(r.cub.Iota(sort.value.array(r.peer.values.addr, c.n)), r.job(sort).Bind(r.cub)()); err != nil {
		return err
	}
	key, errKey := r.cub.FirstDifference(c.key.array(r.ours.values.addr, c.top.k), r.peer.keys.addr)
	position, errPosition := r.cub.FirstDifference(sort.value.array(index, c.top.k), r.peer.values.addr)
	if err := errors.Join(errKey, errPosition); err != nil || min(key, position) == c.top.k {
		return err
	}
	return fmt.Errorf("our result differs from CUB's sort, first at index %d of %d", min(key, position), c.top.k)
}

func fetch[T any](to *[]T, from *module.Buffer[T]) error {
	if *to == nil {
		*to = make([]T, from.Len())
	}
	return from.Download(context.Background(), *to)
}

// segmentResults are both sides' arrays, on the host.
type segmentResults[K radix.Key] struct {
	keys, sorted, top   []K
	index               []uint32
	offsets, topOffsets []int32
}

// check requires the start of each of CUB's segments, and positions there that hold those keys.
func (h *segmentResults[K]) check(k int) error {
	at := 0
	for segment, end := range h.offsets[1:] {
		begin := h.offsets[segment]
		for _, want := range h.sorted[begin:min(int(end), int(begin)+k)] {
			if from := int32(h.index[at]); h.top[at] != want || from < begin || from >= end || h.keys[from] != want {
				return fmt.Errorf("our result differs from CUB's sort, first in segment %d", segment)
			}
			at++
		}
		if int(h.topOffsets[segment+1]) != at {
			return fmt.Errorf("our result of segment %d ends at %d, not at %d", segment, h.topOffsets[segment+1], at)
		}
	}
	return nil
}
