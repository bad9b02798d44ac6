package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ptxsort/ptxsort/merge"
	"github.com/ptxsort/ptxsort/module"
	"github.com/ptxsort/ptxsort/radix"
	"github.com/ptxsort/ptxsort/sorted"
)

var (
	ctx    = context.Background()
	engine *module.Engine
)

type number interface {
	uint32 | uint64 | int64 | float32 | float64
}

// A hit is what a search engine's shard returns.
type hit struct {
	score float32
	id    uint64
}

func byScore(a, b hit) int { return cmp.Compare(a.score, b.score) }

func (c benchCase) setUp() (contest, error) {
	byOurs, byMerge := []radix.Option{radix.On(engine)}, []merge.Option{merge.On(engine)}
	newHit := func(bits uint64, x float64) hit { return hit{float32(x), bits} }
	stably := each(c.n, func(s []hit) error { slices.SortStableFunc(s, byScore); return nil })
	switch c.operation + "/" + c.kind {
	case "vq,argsort/u32+u32":
		return argsorts(c)
	case "sortfunc/hit":
		return sorts(c, newHit, each(c.n, func(s []hit) error { return merge.SortFunc(ctx, s, byScore, byMerge...) }), stably), nil
	case "sortby/hit":
		order := radix.Asc(func(h hit) float32 { return h.score })
		return sorts(c, newHit, each(c.n, func(s []hit) error { return radix.SortBy(ctx, s, order, byOurs...) }), stably), nil
	case "strings/string":
		return sorts(c, func(bits uint64, _ float64) string { return fmt.Sprintf("%020d", bits) },
			each(c.n, func(s []string) error { return radix.SortStrings(ctx, s, byOurs...) }),
			each(c.n, func(s []string) error { slices.SortStableFunc(s, strings.Compare); return nil })), nil
	case "best/hit", "best/f32+u64":
		return bestHits(c), nil
	}
	setUp := map[string]func(benchCase) (contest, error){
		"u32": numbers[uint32], "u64": numbers[uint64], "i64": numbers[int64], "f32": numbers[float32], "f64": numbers[float64],
	}[c.kind]
	if setUp == nil {
		return contest{}, fmt.Errorf("operation %q has no type %q", c.operation, c.kind)
	}
	return setUp(c)
}

func toNumber[K number](bits uint64, x float64) K {
	if K(1)/2 > 0 {
		return K(x)
	}
	return K(bits)
}

func numbers[K number](c benchCase) (contest, error) {
	options, bySorted := []radix.Option{radix.On(engine)}, []sorted.Option{sorted.On(engine)}
	ours := each(c.n, func(s []K) error { return radix.Sort(ctx, s, options...) })
	switch c.operation {
	case "vq", "vq,avx2", "vq,all":
		return sorts(c, toNumber[K], ours, func(all []K) error { return vqsort(all, c.n) }), nil
	case "unique":
		return sorts(c, toNumber[K], each(c.n, func(s []K) error {
			distinct, err := sorted.Unique(ctx, s, bySorted...)
			copy(s, distinct)
			return err
		}), each(c.n, func(s []K) error { copy(s, slices.Compact(slices.Clone(s))); return nil })), nil
	case "cpu":
		contest := sorts(c, toNumber[K], ours, each(c.n, func(s []K) error { slices.Sort(s); return nil }))
		contest.slowPeer = c.n >= 1<<22
		return contest, nil
	}
	return contest{}, fmt.Errorf("operation %q has no type %q", c.operation, c.kind)
}

// each returns the function that makes a call for each n elements.
func each[E any](n int, call func([]E) error) func([]E) error {
	return func(all []E) error {
		for ; len(all) > 0; all = all[n:] {
			if err := call(all[:n]); err != nil {
				return err
			}
		}
		return nil
	}
}

// batch is the fewest elements of a trial: too many for a branch predictor to learn.
const batch = 1 << 16

// sorts races two functions that sort each c.n elements in place.
func sorts[E comparable](c benchCase, element func(uint64, float64) E, ours, peer func([]E) error) contest {
	calls := max(batch/c.n, 1)
	input := make([]E, calls*c.n)
	outputs := [2][]E{make([]E, len(input)), make([]E, len(input))}
	race := contest{
		calls: calls,
		fill: func(seed uint64) {
			random, key := rand.New(rand.NewPCG(seed, 1)), inputs[c.input]
			for i := range input {
				input[i] = element(key(random, i%c.n, c.n))
			}
		},
		same: func() bool { return slices.Equal(outputs[0], outputs[1]) },
	}
	for i, sort := range []func([]E) error{ours, peer} {
		race.sides[i] = side{func() { copy(outputs[i], input) }, func() error { return sort(outputs[i]) }}
	}
	return race
}

func argsorts(c benchCase) (contest, error) {
	if c.n < batch {
		return contest{}, fmt.Errorf("an argsort needs %d keys or more", batch)
	}
	ours, peer, joined := make([]uint32, c.n), make([]uint32, c.n), make([]uint64, c.n)
	race := sorts(c, toNumber[uint32],
		func(keys []uint32) error { return radix.Argsort(ctx, ours, keys, radix.On(engine)) },
		func(keys []uint32) error { return vqargsort(peer, keys, joined) })
	race.same = func() bool { return slices.Equal(ours, peer) }
	return race, nil
}
