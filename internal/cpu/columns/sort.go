package columns

import (
	"context"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/ptxsort/ptxsort/internal/parallel"
)

// These suit the 16 cores of an H100's host. They are variables so that tests can
// reach every path with few rows.
var (
	// grain is the fewest rows that repay waking another core.
	grain = 1 << 14

	// engineRows is the fewest tied rows that go back to the engine. Fewer are
	// sorted where they are, in the cache of the core that found them.
	engineRows = 1 << 18
)

// A table is what all the rounds of one sort share.
type table struct {
	rows     int
	rowBits  int // the low bits of a key, which hold its row
	onEngine Sorter
	heads    []uint32 // may be empty
}

// markHead notes that the row at a position differs from the one before it.
func (t *table) markHead(position int) { atomic.OrUint32(&t.heads[position/32], 1<<(position%32)) }

func (t *table) rowMask() uint64 { return 1<<t.rowBits - 1 }

// A group is some rows that tie in all that has been looked at so far.
type group struct {
	keys   []uint64 // before and after a sort, the bare rows; before, they rise
	ranks  []uint64 // as much room for one part
	start  int      // the position of the first
	wanted int      // only so many leading rows need to come out right
}

func (g group) slice(lo, hi int) group {
	return group{g.keys[lo:hi], g.ranks[lo:hi], g.start + lo, g.wanted - lo}
}

func (g group) workers() int { return parallel.Workers(len(g.keys), grain) }

// sort orders the group by the parts.
func (t *table) sort(ctx context.Context, g group, parts []Part) error {
	parts, err := t.pack(ctx, g, parts)
	if err != nil {
		return err
	}
	whole := len(g.keys) == t.rows
	var open uint64 // the bits of a key that later parts may overrule, or that heads ignore
	if len(parts) > 0 || len(t.heads) > 0 {
		open = t.rowMask()
	}
	g = g.shortlist(open)
	if whole || len(g.keys) >= engineRows {
		err = t.onEngine(ctx, g.keys)
	} else {
		err = sortOnCPU(ctx, g.keys)
	}
	if err != nil {
		return err
	}
	if g.workers() == 1 {
		return t.breakTies(ctx, g, parts)
	}

	ctx, fail := context.WithCancel(ctx)
	defer fail()
	var first error
	var once sync.Once
	cuts := g.cuts(open)
	parallel.Tasks(g.workers(), len(cuts)-1, func(_, i int) {
		if err := t.breakTies(ctx, g.slice(cuts[i], cuts[i+1]), parts); err != nil {
			once.Do(func() { first = err })
			fail()
		}
	})
	return first
}

// cuts divides the sorted keys that are wanted into tasks, without parting two
// that differ only in the open bits. It returns their starts, and then their end.
func (g group) cuts(open uint64) []int {
	cuts := []int{0}
	for at, end := 0, min(g.wanted, len(g.keys)); at < end; cuts = append(cuts, at) {
		at = min(at+grain, end)
		if last, rest := g.keys[at-1]|open, g.keys[at:]; len(rest) > 0 && rest[0] <= last {
			at += sort.Search(len(rest), func(i int) bool { return rest[i] > last })
		}
	}
	return cuts
}

// breakTies strips sorted keys down to their rows, and orders those that tied
// by the parts.
func (t *table) breakTies(ctx context.Context, g group, parts []Part) error {
	keys, rowMask := g.keys, t.rowMask()
	if len(parts) == 0 && len(t.heads) == 0 {
		for i := range keys {
			keys[i] &= rowMask
		}
		return nil
	}
	b := newBatch()
	defer b.release()
	short, shortTotal := b.groups[0][:0], 0
	for lo, hi := 0, 0; lo < min(g.wanted, len(keys)); lo = hi {
		for last := keys[lo] | rowMask; hi < len(keys) && keys[hi] <= last; hi++ {
			keys[hi] &= rowMask
		}
		if len(t.heads) > 0 {
			t.markHead(g.start + lo)
		}
		switch n := hi - lo; {
		case len(parts) == 0:
		case n > shortRows:
			if err := t.sort(ctx, g.slice(lo, hi), parts); err != nil {
				return err
			}
		case n > 1:
			if shortTotal+n > batchRows {
				if err := ctx.Err(); err != nil {
					return err
				}
				t.sortShort(b, g, short, parts)
				short, shortTotal = short[:0], 0
			}
			short, shortTotal = append(short, interval{lo, hi}), shortTotal+n
		}
	}
	t.sortShort(b, g, short, parts)
	return nil
}
