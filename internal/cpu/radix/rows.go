package cpuradix

import (
	"github.com/ptxsort/ptxsort/internal/cpu/simd"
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

func (r rows[W, P]) bytes() int { return bytesOf(r.ranks) + bytesOf(r.payloads) }

// digitOf returns bits [lo, hi) of rank-s.Least, at most maxDigitBits of them.
func digitOf(s simd.Span, lo, hi int) digit {
	return digit{base: s.Least, shift: uint(lo), mask: 1<<(hi-lo) - 1}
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
