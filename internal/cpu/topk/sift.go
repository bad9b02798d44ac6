package cputopk

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/call"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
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
	found  []candidates[W] // by worker; the first also holds the sample, and then all
	sorted []int
}

// candidates are some of the keys, by rising position.
type candidates[W keybits.Word] struct {
	keys      []W
	positions []int
}

// reserve drops the candidates, and makes room for n.
func (c *candidates[W]) reserve(n int) {
	c.keys, c.positions = slices.Grow(c.keys[:0], n), slices.Grow(c.positions[:0], n)
}

func (c *candidates[W]) add(key W, position int) {
	c.keys, c.positions = append(c.keys, key), append(c.positions, position)
}

func newSifter[W keybits.Word](a *call.Args) *sifter[W] {
	return &sifter[W]{Args: a, keys: call.Elements[W](a.Keys.Array), ranker: keybits.NewRanker[W](a.Order)}
}

// sift writes the first keys of [begin, end) to the result, from place to on.
func (s *sifter[W]) sift(ctx context.Context, begin, end, to, workers int) error {
	n := end - begin
	k := min(s.K, n)
	if k == 0 {
		return nil
	}

	// There is a sample for every spacing keys, which balances its cost with that of
	// the surplus survivors. The threshold is the sample of that rank.
	spacing := max(int(math.Sqrt(float64(n))/2), k/256, 1)
	expected := float64(k) / float64(spacing)
	rank := int(expected + margin*(math.Sqrt(expected)+1))
	if (rank+1)*spacing > n/2 {
		defer s.Meter.Add(2 * n)
		return s.take(ctx, s.keys[begin:end], k, to, func(i int) int { return begin + i })
	}

	s.found = slices.Grow(s.found[:0], workers)[:workers]
	all := &s.found[0]
	usual := (rank + 1) * spacing * 5 / 4 // the survivors are seldom more
	all.reserve(usual)
	for len(all.keys) < k {
		all.reserve(n/spacing + 1)
		for at := begin; at < end; at += spacing {
			position := at + rand.IntN(min(spacing, end-at))
			all.add(s.keys[position], position)
		}
		if err := s.argsort(ctx, all.keys); err != nil {
			return err
		}
		s.filter(ctx, begin, end, all.positions[s.sorted[rank]], usual)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return s.take(ctx, all.keys, k, to, func(i int) int { return all.positions[i] })
}

// filter leaves in found[0] the keys of [begin, end) that a stable sort puts no
// later than the one at threshold, unless ctx is done.
func (s *sifter[W]) filter(ctx context.Context, begin, end, threshold, usual int) {
	first, last := s.tiedRanks(s.keys[threshold])
	parallel.Ranges(len(s.found), end-begin, func(w, lo, hi int) {
		mine := s.found[w] // a copy, because neighbours share a cache line
		mine.reserve(usual / len(s.found))
		collect := func(lo, hi int, limit W) {
			for lo < hi {
				if lo += find(s.keys[lo:hi], s.ranker, limit); lo < hi {
					mine.add(s.keys[lo], lo)
					lo++
				}
			}
		}
		for lo, hi = begin+lo, begin+hi; lo < hi && ctx.Err() == nil; lo += grain {
			stop := min(lo+grain, hi)
			collect(lo, min(stop, threshold+1), last)
			if first > 0 {
				collect(max(lo, threshold+1), stop, first-1)
			}
			s.Meter.Add(2 * (stop - lo))
		}
		s.found[w] = mine
	})
	all := &s.found[0]
	for _, more := range s.found[1:] {
		all.keys, all.positions = append(all.keys, more.keys...), append(all.positions, more.positions...)
	}
}

// tiedRanks returns the range of the ranks of keys that tie with key. The ranker
// tells the zeros apart, and the NaNs, but keeps each group together.
func (s *sifter[W]) tiedRanks(key W) (first, last W) {
	a, b := key, key
	if s.Order.Kind == keybits.Float {
		sign := W(s.Order.Sign())
		if same := keybits.Canonical(key); same == keybits.Canonical(key^sign) {
			a, b = same, same|sign
		}
	}
	a, b = s.ranker.Rank(a), s.ranker.Rank(b)
	return min(a, b), max(a, b)
}

// find returns the position of the first key whose rank is at most limit, or
// len(keys). Inlined, it would compete with its caller for registers.
//
//go:noinline
func find[W keybits.Word](keys []W, ranker keybits.Ranker[W], limit W) int {
	for i, key := range keys {
		if ranker.Rank(key) <= limit {
			return i
		}
	}
	return len(keys)
}

// argsort sets sorted to the stable order of keys.
func (s *sifter[W]) argsort(ctx context.Context, keys []W) error {
	s.sorted = slices.Grow(s.sorted[:0], len(keys))[:len(keys)]
	return cpuradix.Argsort(ctx, unsafe.Pointer(&s.sorted[0]), int(unsafe.Sizeof(0)),
		cpuradix.Keys{Data: unsafe.Pointer(&keys[0]), N: len(keys), Order: s.Order})
}

// take sorts keys, and writes the first k to the result, from place to on.
func (s *sifter[W]) take(ctx context.Context, keys []W, k, to int, position func(i int) int) error {
	if err := s.argsort(ctx, keys); err != nil {
		return err
	}
	top := call.Elements[W](s.Result.Array)[to:]
	parallel.Ranges(parallel.Workers(k, grain), k, func(_, lo, hi int) {
		for i, from := range s.sorted[lo:hi] {
			top[lo+i] = keys[from]
			s.Index.Set(to+lo+i, position(from))
		}
	})
	return nil
}
