package cpuradix

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/internal/cpu/scratch"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/internal/parallel"
	"github.com/ptxsort/ptxsort/internal/progress"
)

// sorter sorts one array of keys by way of their ranks.
type sorter[W keybits.Word] struct {
	keys     []W
	order    keybits.Order
	workers  int
	meter    *progress.Meter
	segments *segments.Offsets
}

// ranker keeps the bits outside the order's range, so that it can be undone.
func (s sorter[W]) ranker() keybits.Ranker[W] {
	o := s.order
	o.Lo, o.Hi = 0, 8*o.Bytes
	return keybits.NewRanker[W](o)
}

// floatsTie reports whether NaNs tie with each other, and zeros too.
func (s sorter[W]) floatsTie() bool { return s.order.Kind == keybits.Float && !s.order.ByBits }

// losesBits reports whether some key cannot be recovered from its rank.
func (s sorter[W]) losesBits() bool {
	if !s.floatsTie() {
		return false
	}
	var found atomic.Bool
	parallel.Ranges(s.workers, len(s.keys), func(_, lo, hi int) {
		for _, key := range s.keys[lo:hi] {
			if keybits.Canonical(key) != key {
				found.Store(true)
				return
			}
		}
	})
	return found.Load()
}

// sortInPlace turns the keys into ranks, sorts those with their payloads, and
// turns them back. It requires that no key loses bits.
func sortInPlace[W keybits.Word, P payload](ctx context.Context, s sorter[W], payloads []P) error {
	keys, ranker := s.keys, s.ranker()
	if s.order.Kind != keybits.Unsigned || s.order.Descending {
		parallel.Ranges(s.workers, len(keys), func(_, lo, hi int) { toRanks(keys[lo:hi], ranker) })
		defer parallel.Ranges(s.workers, len(keys), func(_, lo, hi int) { toKeys(keys[lo:hi], ranker) })
	}
	return sortRanks(ctx, s, rows[W, P]{keys, payloads})
}

// sortCopy sorts the payloads as if beside the keys, which it only reads.
func sortCopy[W keybits.Word, P payload](ctx context.Context, s sorter[W], payloads []P) error {
	ranks, memory := scratch.Get[W](len(s.keys))
	defer memory.Release()
	parallel.Ranges(s.workers, len(ranks), func(_, lo, hi int) {
		part := ranks[lo:hi]
		copy(part, s.keys[lo:hi])
		if s.floatsTie() {
			for i, key := range part {
				part[i] = keybits.Canonical(key)
			}
		}
		toRanks(part, s.ranker())
	})
	return sortRanks(ctx, s, rows[W, P]{ranks, payloads})
}

func sortRanks[W keybits.Word, P payload](ctx context.Context, s sorter[W], data rows[W, P]) error {
	ranks, rankScratch := scratch.Get[W](len(s.keys))
	defer rankScratch.Release()
	payloads, payloadScratch := scratch.Get[P](len(s.keys))
	defer payloadScratch.Release()
	all := job[W, P]{home: data, spare: rows[W, P]{ranks, payloads}, mask: s.order.Mask()}
	if s.segments == nil {
		all.sort(ctx, s.workers, s.meter)
	} else {
		all.sortSegments(ctx, s.segments, s.workers, s.meter)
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
	return sortRanks(ctx, sorter[W]{keys: ranks, order: keybits.Of[W](), workers: min(workers, parallel.Workers(len(ranks), grain))}, data)
}

func toRanks[W keybits.Word](keys []W, r keybits.Ranker[W]) {
	for i, key := range keys {
		keys[i] = r.Rank(key)
	}
}

func toKeys[W keybits.Word](ranks []W, r keybits.Ranker[W]) {
	for i, rank := range ranks {
		ranks[i] = r.Key(rank)
	}
}
