package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
)

// A selection is what a case of radix.Select adds to a sort. The zero one adds nothing.
type selection struct {
	parts int // the ranks cut the keys into so many equal parts
	setUp func(*rig, benchCase) (race, error)
}

var (
	selectionParts = map[string]int{"select": 2, "quartiles": 4, "percentiles": 100}
	selectionTypes = map[string]func(*rig, benchCase) (race, error){"u32": setUpSelect[uint32], "u64": setUpSelect[uint64], "f32": setUpSelect[float32]}
)

func (c *benchCase) setSelection(op, typ string) (err error) {
	c.key, c.selection.parts = numbers[typ], selectionParts[op]
	c.selection.setUp, err = lookUp(op+" type", selectionTypes, typ)
	return err
}

// setUpSelect keeps our results in the room for values, and holds them to CUB's sort.
func setUpSelect[K radix.Key](r *rig, c benchCase) (race, error) {
	ranks := make([]int, c.selection.parts-1)
	for i := range ranks {
		ranks[i] = c.n * (i + 1) / c.selection.parts
	}
	keys, errKeys := module.Borrow[K](r.engine, r.ours.keys.addr, c.n)
	picked, errPicked := module.Borrow[K](r.engine, r.ours.values.addr, len(ranks))
	run := func() error {
		return radix.SelectBuffer(context.Background(), picked, keys, ranks, radix.Async(r.stream))
	}
	return r.race(c, run, func() error {
		at := func(array region, i int) driver.DevicePtr { return array.addr + driver.DevicePtr(i*c.key.size) }
		for i, rank := range ranks {
			if err := r.same(c.key.array(at(r.ours.values, i), 1), at(r.peer.keys, rank)); err != nil {
				return fmt.Errorf("rank %d: %w", rank, err)
			}
		}
		return nil
	}), errors.Join(errKeys, errPicked)
}
