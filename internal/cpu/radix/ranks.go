package cpuradix

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// sorter sorts one array of keys by way of their ranks.
//
// Without a team it allocates nothing, so there its passes go round the closures that a
// team takes.
type sorter[W keybits.Word] struct {
	keys     []W
	order    keybits.Order
	team     *parallel.Team
	meter    *progress.Meter
	segments *segments.Offsets
}

func (s sorter[W]) alone() sorter[W] {
	s.team = nil
	return s
}

// ranker keeps the bits outside the order's range, so that it can be undone.
func (s sorter[W]) ranker() keybits.Ranker[W] {
	return keybits.RankerOf[W](s.order.Kind, s.order.Descending)
}

// floatsTie reports whether NaNs tie with each other, and zeros too.
func (s sorter[W]) floatsTie() bool { return s.order.Kind.IsFloat() && !s.order.ByBits }

// losesBits reports whether some key cannot be recovered from its rank.
func (s sorter[W]) losesBits() bool {
	if !s.floatsTie() {
		return false
	} else if s.team == nil {
		return !allCanonical(s.keys, s.order.Kind)
	}
	var found atomic.Bool
	keys, kind := s.keys, s.order.Kind
	s.team.Ranges(len(s.keys), func(_, lo, hi int) {
		if !allCanonical(keys[lo:hi], kind) {
			found.Store(true)
		}
	})
	return found.Load()
}

func allCanonical[W keybits.Word](keys []W, kind keybits.Kind) bool {
	for at := nextSpecial(keys, 0, kind); at < len(keys); at = nextSpecial(keys, at+1, kind) {
		if keybits.Canonical(keys[at], kind) != keys[at] {
			return false
		}
	}
	return true
}

// nextSpecial returns the first place, from i on, of a NaN or a −0, or else len(keys).
func nextSpecial[W keybits.Word](keys []W, i int, kind keybits.Kind) int {
	return i + simd.FindSpecial(keys[i:], kind)
}

// toRanks writes the ranks of keys to dst, which may be keys.
func (s sorter[W]) toRanks(dst, keys []W, lossy bool) {
	if s.team != nil {
		alone := s.alone()
		s.team.Ranges(len(keys), func(_, lo, hi int) { alone.toRanks(dst[lo:hi], keys[lo:hi], lossy) })
		return
	}
	ranker, kind := s.ranker(), s.order.Kind
	simd.ToRanks(dst, keys, ranker)
	if lossy {
		for at := nextSpecial(keys, 0, kind); at < len(keys); at = nextSpecial(keys, at+1, kind) {
			dst[at] = ranker.Rank(keybits.Canonical(keys[at], kind))
		}
	}
}

// toKeys sets the keys from their ranks, which may be in their place.
func (s sorter[W]) toKeys(ranks []W) {
	if ranker := s.ranker(); s.team == nil {
		simd.ToKeys(s.keys, ranks, ranker)
	} else {
		s.team.Ranges(len(ranks), func(_, lo, hi int) { simd.ToKeys(s.keys[lo:hi], ranks[lo:hi], ranker) })
	}
}

// sortKeys sorts keys that carry nothing, and of which none loses bits.
func (s sorter[W]) sortKeys(ctx context.Context) error {
	n := len(s.keys)
	if !simd.Has[W]() || !s.order.Injective() || s.segments != nil || s.startsSorted() {
		return sortInPlace(ctx, s, make([]struct{}, n))
	}
	sortWords(ctx, s.keys, nil, s.ranker(), s.team, s.meter)
	return ctx.Err()
}

// startsSorted reports whether it is worth a pass to see if all the keys are.
func (s sorter[W]) startsSorted() bool {
	const enough = 8
	ranker, descents := s.ranker(), 0
	for i := 1; i < min(len(s.keys), enough); i++ {
		if ranker.Rank(s.keys[i]) < ranker.Rank(s.keys[i-1]) {
			descents++
		}
	}
	return descents == 0
}

// sortInPlace turns the keys into ranks, sorts those with their payloads, and
// turns them back. It requires that no key loses bits.
func sortInPlace[W keybits.Word, P payload](ctx context.Context, s sorter[W], payloads []P) error {
	if !s.ranker().Identity() {
		s.toRanks(s.keys, s.keys, false)
		defer s.toKeys(s.keys)
	}
	return sortRanks(ctx, s, rows[W, P]{s.keys, payloads})
}

func sortRanks[W keybits.Word, P payload](ctx context.Context, s sorter[W], data rows[W, P]) error {
	if len(data.ranks) <= insertionLimit && s.segments == nil {
		insertionSort(data, s.order.Mask())
		return nil
	}
	ranks, rankScratch := scratch.Get[W](len(s.keys))
	defer rankScratch.Release()
	payloads, payloadScratch := scratch.Get[P](len(s.keys))
	defer payloadScratch.Release()
	all := job[W, P]{home: data, spare: rows[W, P]{ranks, payloads}, mask: s.order.Mask()}
	if s.segments == nil {
		all.sort(ctx, s.team, s.meter)
	} else {
		all.sortSegments(ctx, s.segments, s.team.Size(), s.meter)
	}
	return ctx.Err()
}

// SortRanks sorts ranks stably, and moves the positions with them. With one worker it
// allocates nothing. The only error is the context's.
func SortRanks[W keybits.Word](ctx context.Context, ranks []W, positions []uint64, workers int) error {
	data := rows[W, uint64]{ranks, positions}
	if len(ranks) <= insertionLimit {
		insertionSort(data, math.MaxUint64)
		return nil
	}
	team := parallel.NewTeam(min(workers, workersFor(len(ranks), rowCost)))
	defer team.Close()
	return sortRanks(ctx, sorter[W]{keys: ranks, order: keybits.Of[W](), team: team}, data)
}
