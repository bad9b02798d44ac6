package cputopk

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ptxsort/ptxsort/internal/call"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
)

// margin is how many standard deviations a threshold errs on the generous side.
// One that still lets too few keys through costs a second read.
var margin = 4.0

// A sifter selects from one stretch of the keys after another, and keeps its
// memory between them.
type sifter[W keybits.Word] struct {
	*call.Args
	keys   []W
	ranker keybits.Ranker[W]
	ties   bool            // NaNs tie with each other, and zeros too
	found  []candidates[W] // by worker; the first also holds the sample, and then all
}

// candidates are the ranks and positions of some of the keys.
type candidates[W keybits.Word] struct {
	ranks     []W
	positions []uint64
}

// reserve drops the candidates, and makes room for n.
func (c *candidates[W]) reserve(n int) {
	c.ranks, c.positions = slices.Grow(c.ranks[:0], n), slices.Grow(c.positions[:0], n)
}

func (c *candidates[W]) sort(ctx context.Context, workers int) error {
	return cpuradix.SortRanks(ctx, c.ranks, c.positions, workers)
}

func newSifter[W keybits.Word](a *call.Args) *sifter[W] {
	return &sifter[W]{Args: a, keys: call.Elements[W](a.Keys.Array), ranker: keybits.NewRanker[W](a.Order), ties: a.Order.Kind.IsFloat()}
}

// add makes a candidate of the key at position.
func (s *sifter[W]) add(c *candidates[W], position int) {
	key := s.keys[position]
	if s.ties {
		key = keybits.Canonical(key, s.Order.Kind)
	}
	c.ranks, c.positions = append(c.ranks, s.ranker.Rank(key)), append(c.positions, uint64(position))
}

// sift writes the first keys of [begin, end) to the result, from place to on. With
// one worker, it allocates only to grow its memory.
func (s *sifter[W]) sift(ctx context.Context, begin, end, to, workers int) error {
	n := end - begin
	k := min(s.K, n)
	if k == 0 {
		return nil
	}
	s.found = slices.Grow(s.found[:0], workers)[:workers]
	all := &s.found[0]

	// There is a sample for every spacing keys, which balances its cost with that of
	// the surplus survivors. The threshold is the sample of that rank.
	spacing := max(int(math.Sqrt(float64(n))/2), k/256, 1)
	expected := float64(k) / float64(spacing)
	rank := int(expected + margin*(math.Sqrt(expected)+1))
	if (rank+1)*spacing > n/2 {
		defer s.Meter.Add(2 * n)
		all.reserve(n)
		for position := begin; position < end; position++ {
			s.add(all, position)
		}
		return s.take(ctx, k, to, workers)
	}

	usual := (rank + 1) * spacing * 5 / 4 // the survivors are seldom more
	all.reserve(usual)
	for len(all.ranks) < k {
		all.reserve(n/spacing + 1)
		for at := begin; at < end; at += spacing {
			s.add(all, at+rand.IntN(min(spacing, end-at)))
		}
		if err := all.sort(ctx, workers); err != nil {
			return err
		}
		s.filter(ctx, begin, end, int(all.positions[rank]), usual)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return s.take(ctx, k, to, workers)
}

// filter leaves in found[0] the keys of [begin, end) that a stable sort puts no
// later than the one at threshold, by rising position, unless ctx is done.
func (s *sifter[W]) filter(ctx context.Context, begin, end, threshold, usual int) {
	if len(s.found) == 1 {
		s.collect(ctx, 0, begin, end, threshold, usual)
		return
	}
	parallel.Ranges(len(s.found), end-begin, func(w, lo, hi int) {
		s.collect(ctx, w, begin+lo, begin+hi, threshold, usual/len(s.found))
	})
	all := &s.found[0]
	for _, more := range s.found[1:] {
		all.ranks, all.positions = append(all.ranks, more.ranks...), append(all.positions, more.positions...)
	}
}

// collect is one worker's part of filter.
func (s *sifter[W]) collect(ctx context.Context, worker, begin, end, threshold, usual int) {
	first, last := s.tiedRanks(s.keys[threshold])
	mine := s.found[worker] // a copy, because neighbours share a cache line
	mine.reserve(usual)
	upTo := func(lo, hi int, limit W) {
		for lo < hi {
			if lo += simd.Find(s.keys[lo:hi], s.ranker, limit); lo < hi {
				s.add(&mine, lo)
				lo++
			}
		}
	}
	for lo := begin; lo < end && ctx.Err() == nil; lo += grain {
		stop := min(lo+grain, end)
		upTo(lo, min(stop, threshold+1), last)
		if first > 0 {
			upTo(max(lo, threshold+1), stop, first-1)
		}
		s.Meter.Add(2 * (stop - lo))
	}
	s.found[worker] = mine
}

// tiedRanks returns the range of the ranks of keys that tie with key. The ranker
// tells the zeros apart, and the NaNs, but keeps each group together.
func (s *sifter[W]) tiedRanks(key W) (first, last W) {
	a, b := key, key
	if kind := s.Order.Kind; kind.IsFloat() {
		sign := W(s.Order.Sign())
		if same := keybits.Canonical(key, kind); same == keybits.Canonical(key^sign, kind) {
			a, b = same, same|sign
		}
	}
	a, b = s.ranker.Rank(a), s.ranker.Rank(b)
	return min(a, b), max(a, b)
}

// take sorts the candidates, and writes the first k to the result, from place to on.
func (s *sifter[W]) take(ctx context.Context, k, to, workers int) error {
	if err := s.found[0].sort(ctx, workers); err != nil {
		return err
	}
	positions := s.found[0].positions[:k]
	if workers = min(workers, parallel.Workers(k, grain)); workers == 1 {
		s.write(positions, to)
	} else {
		parallel.Ranges(workers, k, func(_, lo, hi int) { s.write(positions[lo:hi], to+lo) })
	}
	return nil
}

func (s *sifter[W]) write(positions []uint64, to int) {
	top := call.Elements[W](s.Result.Array)[to:]
	for i, position := range positions {
		top[i] = s.keys[position]
		s.Index.Set(to+i, int(position))
	}
}
