package simd

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

// A Span sums up some ranks, so that a sort can skip the bits that tell none apart.
type Span struct {
	Least, Greatest uint64
	varying         uint64 // the bits in which some differ
}

// SpanOf returns the span of some masked ranks, of which there is at least one.
func SpanOf[W keybits.Word](ranks []W, mask uint64) Span {
	k, first := kernelsOf[W](), ranks[0]&W(mask)
	least, greatest, varying := first, first, W(0)
	for n := k.next(len(ranks)); n > 0; n = k.next(len(ranks)) {
		lo, hi, differences := k.span(address(ranks), n, mask)
		least, greatest, varying = min(least, W(lo)), max(greatest, W(hi)), varying|W(differences)|(W(lo)^first)
		ranks = ranks[n:]
	}
	for _, rank := range ranks {
		rank &= W(mask)
		least, greatest, varying = min(least, rank), max(greatest, rank), varying|(rank^first)
	}
	return Span{uint64(least), uint64(greatest), uint64(varying)}
}

// Union returns the span of the ranks of both.
func (s Span) Union(t Span) Span {
	return Span{min(s.Least, t.Least), max(s.Greatest, t.Greatest), s.varying | t.varying | (s.Least ^ t.Least)}
}

// Bits returns the range [lo, hi) outside which every rank-Least is zero. It is
// empty if the ranks are all equal. Measuring from the least rank keeps it
// short for keys on both sides of a power of two, such as small signed ones.
func (s Span) Bits() (lo, hi int) {
	hi = bits.Len64(s.Greatest - s.Least)
	return min(bits.TrailingZeros64(s.varying), hi), hi
}

// ToRanks writes the keys' ranks to dst, which may be keys. The order must cover every bit.
func ToRanks[W keybits.Word](dst, keys []W, r keybits.Ranker[W]) {
	if r.Identity() {
		move(dst, keys)
		return
	}
	k := kernelsOf[W]()
	flip, negative, rotate, _ := r.Masks()
	for n := k.next(len(keys)); n > 0; n = k.next(len(keys)) {
		k.toRanks(address(dst[:n]), address(keys), n, flip, negative, rotate)
		dst, keys = dst[n:], keys[n:]
	}
	dst = dst[:len(keys)]
	for i, key := range keys {
		dst[i] = r.Rank(key)
	}
}

// ToKeys undoes ToRanks.
func ToKeys[W keybits.Word](dst, ranks []W, r keybits.Ranker[W]) {
	if r.Identity() {
		move(dst, ranks)
		return
	}
	k := kernelsOf[W]()
	flip, negative, rotate, _ := r.Masks()
	for n := k.next(len(ranks)); n > 0; n = k.next(len(ranks)) {
		k.toKeys(address(dst[:n]), address(ranks), n, flip, negative, rotate)
		dst, ranks = dst[n:], ranks[n:]
	}
	dst = dst[:len(ranks)]
	for i, rank := range ranks {
		dst[i] = r.Key(rank)
	}
}

// NextDescent returns the first place, from i >= 1 on, where a masked rank is lower
// than the one before it, or else len(ranks).
func NextDescent[W keybits.Word](ranks []W, i int, mask uint64) int {
	k := kernelsOf[W]()
	for n := k.next(len(ranks) - i); n > 0; n = k.next(len(ranks) - i) {
		if at := k.descent(address(ranks[i-1:]), n, mask); at < n {
			return i + at
		}
		i += n
	}
	for ; i < len(ranks); i++ {
		if ranks[i]&W(mask) < ranks[i-1]&W(mask) {
			return i
		}
	}
	return len(ranks)
}

// Find returns the position of the first key whose rank is at most limit, or len(keys).
func Find[W keybits.Word](keys []W, r keybits.Ranker[W], limit W) int {
	if uint64(limit) == math.MaxUint64>>(64-8*unsafe.Sizeof(limit)) {
		return 0
	}
	k, i := kernelsOf[W](), 0
	flip, negative, rotate, mask := r.Masks()
	for n := k.next(len(keys)); n > 0; n = k.next(len(keys) - i) {
		if at := k.find(address(keys[i:]), n, flip, negative, rotate, mask, uint64(limit)+1); at < n {
			return i + at
		}
		i += n
	}
	for j, key := range keys[i:] {
		if r.Rank(key) <= limit {
			return i + j
		}
	}
	return len(keys)
}

// FindSpecial returns the position of the first float that is a NaN or −0, or len(keys).
// Only those tie with floats of other bits.
func FindSpecial[W keybits.Word](keys []W, kind keybits.Kind) int {
	k, i := kernelsOf[W](), 0
	sign, infinity := ^(^W(0) >> 1), keybits.Canonical(^W(0), kind)-1
	for n := k.next(len(keys)); n > 0; n = k.next(len(keys) - i) {
		if at := k.special(address(keys[i:]), n, uint64(infinity)); at < n {
			return i + at
		}
		i += n
	}
	for j, key := range keys[i:] {
		if key == sign || key&^sign > infinity {
			return i + j
		}
	}
	return len(keys)
}

// A Joint says how ranks and their positions share a word, which then sorts as they
// would stably: (rank&Mask - Least) >> Cut << PositionBits | position.
type Joint struct {
	Mask, Least       uint64
	Cut, PositionBits int
}

// Join fills words from ranks, whose positions count from first.
func Join[J uint32 | uint64, W keybits.Word](words []J, ranks []W, j Joint, first int) {
	k := kernelsOf[W]()
	for n := k.next(len(ranks)); n > 0; n = k.next(len(ranks)) {
		join := k.join64
		if unsafe.Sizeof(words[0]) == 4 {
			join = k.join32
		}
		join(address(words[:n]), address(ranks), n, j.Mask, j.Least, uint64(j.Cut), uint64(j.PositionBits), uint64(first))
		words, ranks, first = words[n:], ranks[n:], first+n
	}
	words = words[:len(ranks)]
	for i, rank := range ranks {
		words[i] = J((uint64(rank)&j.Mask-j.Least)>>(j.Cut&63)<<(j.PositionBits&63)) | J(first+i)
	}
}
