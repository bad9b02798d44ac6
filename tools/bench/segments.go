package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/tools/bench/peer"
)

// A segmenting is how a case cuts its keys. The zero one leaves them whole.
type segmenting struct {
	on     bool
	length func(*rand.Rand) int // draws a segment's
	faster bool                 // the peer is the faster of CUB's two sorts

	// Each side's view of the offsets, once they are on the device.
	ours radix.Option
	cub  peer.Segments
}

// setSegmented takes the types of a segmented sort, as in u32 or u64+u32.
func (c *benchCase) setSegmented(types string) error {
	c.segments.on = true
	switch types {
	case "u32", "u64", "f32":
		return c.setAlgorithm("sort", types)
	case "u32+u32", "u64+u32":
		return c.setAlgorithm("pairs", types)
	}
	return fmt.Errorf("CUB's segmented sorts are built for u32, u64, f32, u32+u32 and u64+u32, not %q", types)
}

// setLengths takes the lengths and then any keys, as in len32 or powerlaw+zipf.
func (c *benchCase) setLengths(field string) (err error) {
	lengths, keys, ok := strings.Cut(field, "+")
	if !ok {
		keys = "uniform"
	}
	kind := strings.TrimRight(lengths, "0123456789")
	switch n, _ := strconv.Atoi(lengths[len(kind):]); {
	case lengths == "powerlaw":
		c.segments.length = powerLaw
	case kind == "len" && n > 0 && n <= 1<<maxLog2:
		c.segments.length = func(*rand.Rand) int { return n }
	case kind == "upto" && n > 0 && n <= 1<<maxLog2:
		c.segments.length = func(r *rand.Rand) int { return r.IntN(n + 1) }
	default:
		return fmt.Errorf("lengths %q: want lenN, uptoN or powerlaw", lengths)
	}
	c.input, err = lookUp("input", peer.Inputs, keys)
	return err
}

// powerLaw draws from 1 to 2^20, with probability falling as 1/length². The floor of 1/u falls as
// 1/(length·(length+1)), and rejection makes up the difference.
func powerLaw(r *rand.Rand) int {
	for {
		length := int(1 / (1 - r.Float64()))
		if length <= 1<<20 && r.IntN(2*length) <= length {
			return length
		}
	}
}

// offsets cuts n keys, the same way in every run. The last segment takes what is left.
func (s segmenting) offsets(n int) []int32 {
	random, offsets := rand.New(rand.NewPCG(1, 2)), []int32{0}
	for at := 0; at < n; {
		at = min(at+s.length(random), n)
		offsets = append(offsets, int32(at))
	}
	return offsets
}

// measureSegments puts a case's offsets on the device, where both sides read them, and races.
func (r *rig) measureSegments(c benchCase, trials int) (best result, err error) {
	offsets := c.segments.offsets(c.n)
	buffer, err := module.Alloc[int32](context.Background(), r.engine, len(offsets))
	if err != nil {
		return best, err
	}
	defer func() { err = errors.Join(err, buffer.Close()) }()
	if err := buffer.Upload(context.Background(), offsets); err != nil {
		return best, err
	}
	c.segments.ours = radix.Segments(buffer)
	c.segments.cub = peer.Segments{Offsets: buffer.DevicePtr(), Count: len(offsets) - 1}
	if best, err = r.measureOnDevice(c, trials); err != nil || !c.segments.faster {
		return best, err
	}
	c.segments.cub.Radix = true
	other, err := r.measureOnDevice(c, 1+trials/4) // it takes seconds for short segments
	best.peer = min(best.peer, other.peer)
	return best, err
}
