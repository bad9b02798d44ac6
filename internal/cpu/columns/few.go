package columns

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/ptxsort/ptxsort/internal/call"
	cpumerge "github.com/ptxsort/ptxsort/internal/cpu/merge"
	cpuradix "github.com/ptxsort/ptxsort/internal/cpu/radix"
)

const (
	// MaxFew is the most rows that a Few takes.
	MaxFew = 4096

	// maxCompared is the most strings for which comparisons are quickest, in any order.
	maxCompared = 256

	// maxInserted is the most rows for which insertion is.
	maxInserted = 16
)

// A Few orders some rows, one column after another. It has nothing to set up, and takes
// one comparison a row for those that are in order already.
//
// For each column, the caller reads Bits or Strings for the Rows in the range that is
// [Few.Open], and calls ByBits or ByStrings.
type Few struct {
	Rows    []int // in their order so far
	Bits    []uint64
	Strings []string
	Moved   bool
	GaveUp  bool // on rows that it may not move, or that a sort by packed keys takes sooner

	mayMove      bool
	groups, next []interval // of rows that tie in every column so far
	places       []uint64   // where each of a group's rows was, while it is sorted
	usedStrings  int
}

var fews = sync.Pool{New: func() any { return new(Few) }}

// NewFew returns a Few for up to n rows, which must be released.
func NewFew(n int) *Few {
	f := fews.Get().(*Few)
	if n > len(f.Bits) {
		n = min(max(n, 2*len(f.Bits)), MaxFew)
		*f = Few{Rows: make([]int, n), Bits: make([]uint64, n), Strings: make([]string, n), places: make([]uint64, n)}
	}
	return f
}

// Release gives back the memory.
func (f *Few) Release() {
	if f.usedStrings > 0 {
		clear(f.Strings[:f.usedStrings])
		f.usedStrings = 0
	}
	fews.Put(f)
}

// Start begins on the rows [0, n). Unless it may move them, it only sees if they are in order.
func (f *Few) Start(n int, mayMove bool) {
	f.Rows, f.groups, f.next = f.Rows[:n], append(f.groups[:0], interval{0, n}), f.next[:0]
	f.Moved, f.GaveUp, f.mayMove = false, false, mayMove
	for i := range f.Rows {
		f.Rows[i] = i
	}
}

// Open returns the range outside which no rows tie. It is empty if there is no more to do.
func (f *Few) Open() (lo, hi int) {
	if len(f.groups) == 0 || f.GaveUp {
		return 0, 0
	}
	return f.groups[0].lo, f.groups[len(f.groups)-1].hi
}

// ByBits orders the rows that tie by a field's bits. After the last column, ties do not matter.
func (f *Few) ByBits(field *call.Field, descending, last bool) {
	lo, hi := f.Open()
	ranks, sign, flip := f.Bits[lo:hi], field.Sign(), Part{Descending: descending}.flip()
	switch field.Encoding {
	case call.Float:
		infinity, nan := field.Infinity(), field.Beyond(2, false)
		for i, bits := range ranks {
			if bits&^sign > infinity {
				bits = nan
			}
			ranks[i] = floatRank(bits, sign) ^ flip
		}
	case call.Signed:
		orient(ranks, flip^sign)
	default:
		orient(ranks, flip)
	}
	for _, g := range f.groups {
		ranks := f.Bits[g.lo:g.hi]
		if !f.mayMove {
			if f.GaveUp = !slices.IsSorted(ranks); f.GaveUp {
				return
			}
		} else if moves, done := insert(ranks, f.Rows[g.lo:g.hi]); done {
			f.Moved = f.Moved || moves > 0
		} else {
			sortRanks(ranks, f.unmoved(g))
			f.move(g)
		}
		f.keepTies(g, last)
	}
	f.groups, f.next = f.next, f.groups[:0]
}

// insert sorts by insertion, unless many rows turn out to move far.
func insert[P int | uint64](ranks []uint64, places []P) (moves int, done bool) {
	places = places[:len(ranks)]
	for i := 1; i < len(ranks); i++ {
		rank, place, at := ranks[i], places[i], i
		if rank >= ranks[i-1] {
			continue
		} else if len(ranks) > maxInserted && moves > 2*(i+maxInserted) {
			return moves, false
		}
		for ; at > 0 && rank < ranks[at-1]; at-- {
			ranks[at], places[at] = ranks[at-1], places[at-1]
		}
		ranks[at], places[at], moves = rank, place, moves+i-at
	}
	return moves, true
}

func sortRanks(ranks, places []uint64) {
	_ = cpuradix.SortRanks(context.Background(), ranks, places, 1) // whose only error is the context's
}

// ByStrings is ByBits for text.
func (f *Few) ByStrings(descending, last bool) {
	_, hi := f.Open()
	f.usedStrings = max(f.usedStrings, hi)
	for _, g := range f.groups {
		keys, ranks := f.Strings[g.lo:g.hi], f.Bits[g.lo:g.hi]
		if descents := rankInOrder(ranks, keys, descending); descents > 0 {
			scrambled := descents > len(keys)/nearlySorted
			if f.GaveUp = !f.mayMove || scrambled && len(keys) > maxCompared; f.GaveUp {
				return
			}
			places := f.unmoved(g)
			sortStrings(places, ranks, keys, descending, scrambled)
			for i := 1; i < len(keys) && !last; i++ {
				if ranks[i] = ranks[i-1]; keys[places[i]] != keys[places[i-1]] {
					ranks[i]++
				}
			}
			f.move(g)
		}
		f.keepTies(g, last)
	}
	f.groups, f.next = f.next, f.groups[:0]
}

// nearlySorted is the fewest strings for each descent, among those that are.
const nearlySorted = 16

// rankInOrder gives equal neighbours equal ranks, and counts those that are out of order.
// It stops once they are too many for strings that are nearly sorted.
func rankInOrder(ranks []uint64, keys []string, descending bool) (descents int) {
	ranks = ranks[:len(keys)]
	for i := 1; i < len(keys) && descents <= len(keys)/nearlySorted; i++ {
		c := strings.Compare(keys[i], keys[i-1])
		ranks[i] = ranks[i-1] + uint64(c&1)
		if c < 0 && !descending || c > 0 && descending {
			descents++
		}
	}
	return descents
}

// sortStrings puts places in the order of their keys. It overwrites ranks.
func sortStrings(places, ranks []uint64, keys []string, descending, scrambled bool) {
	compare := func(a, b uint64) int { return strings.Compare(keys[a], keys[b]) }
	if !scrambled || len(keys) <= maxInserted/2 {
		cpumerge.SortFew(places, compare, descending)
		return
	}
	rankStrings(ranks, keys, keys[len(keys)/2])
	orient(ranks, Part{Descending: descending}.flip())
	if _, done := insert(ranks, places); !done {
		sortRanks(ranks, places)
	}
	for lo, hi := 0, 1; lo < len(ranks); lo, hi = hi, hi+1 {
		for hi < len(ranks) && ranks[hi] == ranks[lo] {
			hi++
		}
		if hi-lo > 1 {
			cpumerge.SortFew(places[lo:hi], compare, descending)
		}
	}
}

// unmoved returns the places of a group that is about to be sorted.
func (f *Few) unmoved(g interval) []uint64 {
	places := f.places[:g.hi-g.lo]
	for i := range places {
		places[i] = uint64(i)
	}
	return places
}

// move has a group's rows follow their places.
func (f *Few) move(g interval) {
	rows := f.Rows[g.lo:g.hi]
	places := f.places[:len(rows)]
	for i, place := range places {
		places[i] = uint64(rows[place])
	}
	for i, row := range places {
		rows[i] = int(row)
	}
	f.Moved = true
}

func (f *Few) keepTies(g interval, last bool) {
	if !last {
		f.next = appendTies(f.next, f.Bits[g.lo:g.hi], g.lo)
	}
}
