package columns

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// pack fills the keys above their rows with the leading parts. It returns the
// parts by which rows with equal keys may still differ.
//
// A part that does not fit whole gives its leading bits. Nothing records how
// many: among rows that tie, those bits no longer vary, and are skipped.
func (t *table) pack(ctx context.Context, g group, parts []Part) ([]Part, error) {
	var last *field // the ranks hold it, and the keys do not yet
	for free := 64 - t.rowBits; len(parts) > 0 && free > 0; parts = parts[1:] {
		c := parts[0]
		s := t.read(ctx, g, c, last)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		hi := bits.Len64(s.greatest - s.least)
		if hi == 0 {
			last = nil
			continue
		}
		lo := bits.TrailingZeros64(s.varying)
		cut := max(lo, hi-free)
		free -= hi - cut
		last = &field{s.least, cut, t.rowBits + free}
		if cut > lo || c.Strings != nil {
			break
		}
	}
	if last != nil {
		parallel.Ranges(g.workers(), len(g.keys), func(_, lo, hi int) { last.put(g.keys[lo:hi], g.ranks[lo:hi]) })
	}
	return parts, nil
}

// read sets the group's ranks to those of c, unless ctx is done on return. On the
// way it puts those they replace into the keys, since memory bounds these passes.
func (t *table) read(ctx context.Context, g group, c Part, replaced *field) span {
	var pivot string
	if c.Strings != nil {
		b := newBatch()
		b.rows[0] = int(g.keys[rand.IntN(len(g.keys))] & t.rowMask())
		pivot = b.readStrings(c, 1)[0]
		b.release()
	}
	all := struct {
		sync.Mutex
		span
	}{span: emptySpan}
	parallel.Ranges(g.workers(), len(g.keys), func(_, lo, hi int) {
		b, s, rowMask := newBatch(), emptySpan, t.rowMask()
		defer b.release()
		for ; lo < hi && ctx.Err() == nil; lo += batchRows {
			n := min(batchRows, hi-lo)
			rows, keys, ranks := b.rows[:n], g.keys[lo:lo+n], g.ranks[lo:lo+n]
			if replaced != nil {
				replaced.put(keys, ranks)
			}
			for i, key := range keys {
				rows[i] = int(key & rowMask)
			}
			if c.Strings != nil {
				rankStrings(ranks, b.readStrings(c, n), pivot)
			} else {
				c.Ranks(ranks, rows)
			}
			s = s.union(orient(ranks, c.flip()))
		}
		all.Lock()
		defer all.Unlock()
		all.span = all.union(s)
	})
	return all.span
}

// A field is a part's share of a key: the bits of rank-least from cut up,
// placed at shift.
type field struct {
	least      uint64
	cut, shift int
}

//go:noinline
func (f field) put(keys, ranks []uint64) {
	keys = keys[:len(ranks)]
	for i, rank := range ranks {
		keys[i] |= (rank - f.least) >> (f.cut & 63) << (f.shift & 63)
	}
}

// A span sums up some ranks.
type span struct {
	least, greatest uint64
	varying         uint64 // the bits in which any two differ
}

var emptySpan = span{least: math.MaxUint64}

func (s span) union(t span) span {
	switch {
	case s == emptySpan:
		return t
	case t == emptySpan:
		return s
	}
	return span{min(s.least, t.least), max(s.greatest, t.greatest), s.varying | t.varying | (s.least ^ t.least)}
}

// orient XORs the ranks with flip, and returns their span.
//
//go:noinline
func orient(ranks []uint64, flip uint64) span {
	first, s := ranks[0]^flip, emptySpan
	for i, rank := range ranks {
		rank ^= flip
		ranks[i] = rank
		s = span{min(s.least, rank), max(s.greatest, rank), s.varying | (rank ^ first)}
	}
	return s
}
