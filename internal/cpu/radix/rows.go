package cpuradix

import (
	"math"
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

// payload is what moves beside a key: nothing, a value's bits, or an index.
type payload interface{ struct{} | uint32 | uint64 }

// rows are ranks and their payloads, in two slices of one length.
type rows[W keybits.Word, P payload] struct {
	ranks    []W
	payloads []P
}

func (r rows[W, P]) slice(lo, hi int) rows[W, P] {
	return rows[W, P]{r.ranks[lo:hi], r.payloads[lo:hi]}
}

func (r rows[W, P]) copyTo(dst rows[W, P]) {
	copy(dst.ranks, r.ranks)
	copy(dst.payloads, r.payloads)
}

// span sums up some ranks, so that passes skip the bits that tell none apart.
type span struct {
	least, greatest uint64
	and, or         uint64
}

var emptySpan = span{least: math.MaxUint64, and: math.MaxUint64}

//go:noinline
func spanOf[W keybits.Word](ranks []W, mask uint64) span {
	s := emptySpan
	for _, rank := range ranks {
		r := uint64(rank) & mask
		s = s.union(span{r, r, r, r})
	}
	return s
}

func (s span) union(t span) span {
	return span{min(s.least, t.least), max(s.greatest, t.greatest), s.and & t.and, s.or | t.or}
}

// bits returns the range [lo, hi) outside which every rank-least is zero. It is
// empty if the ranks are all equal. Measuring from the least rank keeps it
// short for keys on both sides of a power of two, such as small signed ones.
func (s span) bits() (lo, hi int) {
	hi = bits.Len64(s.greatest - s.least)
	return min(bits.TrailingZeros64(s.and^s.or), hi), hi
}

// digit returns bits [lo, hi) of rank-least, at most maxDigitBits of them.
func (s span) digit(lo, hi int) digit {
	return digit{base: s.least, shift: uint(lo), mask: 1<<(hi-lo) - 1}
}

// maxDigitBits keeps a pass's counters within the L1 cache.
const maxDigitBits = 11

// digit is the part of a rank by which one pass orders.
type digit struct {
	base  uint64
	shift uint
	mask  uint64
}

func (d digit) values() int { return int(d.mask) + 1 }

// of has two redundant masks, which spare a shift check and a bounds check.
func (d digit) of(rank uint64) uint64 {
	return (rank - d.base) >> (d.shift & 63) & d.mask & (1<<maxDigitBits - 1)
}
