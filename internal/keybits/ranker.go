package keybits

import "unsafe"

// Ranker maps keys of one [Order] to ranks: a key goes before another exactly
// when its rank is lower. Sign, float and direction are masks rather than
// branches, so that one loop serves every key type of a width.
type Ranker[W Word] struct {
	flip     W // inverted in every key
	negative W // also inverted in keys whose highest bit is set
	rotate   W // added, to carry the NaNs from one end to the other
	mask     W
}

// NewRanker returns the ranker of o, whose width must be W's.
//
// It tells all floats apart, as if o.ByBits were set: [Canonical] makes ties.
func NewRanker[W Word](o Order) Ranker[W] {
	r := RankerOf[W](o.Kind, o.Descending)
	r.mask = W(o.Mask())
	return r
}

// RankerOf is [NewRanker] for an order that covers every bit.
func RankerOf[W Word](kind Kind, descending bool) Ranker[W] {
	r := Unchanged[W]()
	if kind != Unsigned {
		r.flip = ^(^W(0) >> 1)
	}
	if kind.IsFloat() {
		r.negative, r.rotate = ^r.flip, W(mantissaOf(kind, int(unsafe.Sizeof(r.flip))))
	}
	if descending { // ^(x + m) == ^x - m
		r.flip, r.rotate = ^r.flip, -r.rotate
	}
	return r
}

// Rank returns the rank of key.
func (r Ranker[W]) Rank(key W) W {
	return ((key ^ r.flip ^ -(key>>(8*unsafe.Sizeof(key)-1))&r.negative) + r.rotate) & r.mask
}

// Unchanged returns the ranker under which each key is its own rank.
func Unchanged[W Word]() Ranker[W] { return Ranker[W]{mask: ^W(0)} }

// Identity reports whether r is [Unchanged].
func (r Ranker[W]) Identity() bool { return r == Unchanged[W]() }

// Masks returns the operands of Rank, for vector code.
func (r Ranker[W]) Masks() (flip, negative, rotate, mask uint64) {
	return uint64(r.flip), uint64(r.negative), uint64(r.rotate), uint64(r.mask)
}

// Key undoes Rank. The order must cover every bit.
func (r Ranker[W]) Key(rank W) W {
	key := (rank - r.rotate) ^ r.flip
	return key ^ -(key>>(8*unsafe.Sizeof(key)-1))&r.negative
}

// Canonical returns the one float that stands for all that tie with key: +0
// for both zeros, one NaN for every NaN, and otherwise key itself.
func Canonical[W Word](key W, kind Kind) W {
	mantissa := mantissaOf(kind, int(unsafe.Sizeof(key))) // no Order, which would not fold to a constant
	magnitude := key << 1 >> 1
	infinity := ^W(0)>>1 - W(mantissa)
	if magnitude > infinity {
		key = infinity + 1
	}
	if magnitude == 0 {
		key = 0
	}
	return key
}

// RankAt returns the function from the address of a key to its rank, ties included.
func (o Order) RankAt() func(key unsafe.Pointer) uint64 {
	switch o.Bytes {
	case 1:
		return rankAt[uint8](o)
	case 2:
		return rankAt[uint16](o)
	case 4:
		return rankAt[uint32](o)
	default:
		return rankAt[uint64](o)
	}
}

func rankAt[W Word](o Order) func(unsafe.Pointer) uint64 {
	r := NewRanker[W](o)
	if o.Kind.IsFloat() && !o.ByBits {
		return func(key unsafe.Pointer) uint64 { return uint64(r.Rank(Canonical(*(*W)(key), o.Kind))) }
	}
	return func(key unsafe.Pointer) uint64 { return uint64(r.Rank(*(*W)(key))) }
}
