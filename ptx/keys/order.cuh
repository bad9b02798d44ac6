// Keys stay in memory as the caller wrote them. Each pass maps them on the fly
// to ordinals: unsigned integers that compare as the keys should. A Key is the
// unsigned integer that holds a key's bits.
#pragma once
#include "../common/base.cuh"

namespace ptxsort {

template <class Key>
using OrdinalOf = Unsigned<sizeof(Key) <= 4 ? 4 : 8>;

struct Order {
  u64 flip;          // bits to invert: the sign of a signed integer, and all of them when descending
  u64 mask;          // the greatest ordinal
  u32 shift;         // integers, and floats of 16 bits: the lowest bit that counts
  bool floating;     // whether keys are floats
  bool ties;         // floats: whether NaNs tie with each other, and so do the two zeros
  u16 halfMantissa;  // floats of 16 bits: the mask of the mantissa; 0 for other keys

  // injective is for an order in which keys tie only if their bits are equal. It is the
  // same order, with the fields that follow from that as constants for the compiler.
  template <class Key>
  PTXSORT_DEVICE Order injective() const { return {flip, Key(~0ull), 0, floating, false, halfMantissa}; }
};

template <class Key, class Ordinal = OrdinalOf<Key>>
struct IntegerOrdinal {
  Ordinal flip, mask;
  u32 shift;

  PTXSORT_DEVICE Ordinal operator()(Key key) const { return ((key >> shift) ^ flip) & mask; }

  // key is the inverse, in an injective order.
  PTXSORT_DEVICE Key key(Ordinal x) const { return Key(x ^ flip); }
};

// FloatLayout says where the fields of a float lie. For wide floats, those are constants.
template <class Ordinal>
struct FloatLayout {
  u32 signBit;
  Ordinal mantissa;

  PTXSORT_DEVICE static FloatLayout of(const Order& order, bool half) {
    if (half) return {15, order.halfMantissa};
    return {8 * sizeof(Ordinal) - 1, (Ordinal(1) << (sizeof(Ordinal) == 4 ? 23 : 52)) - 1};
  }

  PTXSORT_DEVICE Ordinal sign() const { return Ordinal(1) << signBit; }
  PTXSORT_DEVICE Ordinal wrap(Ordinal x) const { return x & (2 * sign() - 1); }
};

// Inverting a negative float, and only the sign of a positive one, gives the
// order -NaN, -Inf ... -0, +0 ... +Inf, +NaN. Adding the mantissa mask then
// wraps the positive NaNs round to the front. For ties, negative floats move up
// by one, which puts -0 on +0, and the NaNs are clamped to one value.
template <class Key, class Ordinal = OrdinalOf<Key>>
struct FloatOrdinal {
  FloatLayout<Ordinal> layout;
  Ordinal flip, lastNaN;
  u32 ties;

  PTXSORT_DEVICE Ordinal operator()(Key key) const {
    Ordinal negative = -(Ordinal(key) >> layout.signBit & 1);
    return greater(layout.wrap((key ^ (negative | layout.sign())) + layout.mantissa + (negative & ties)), lastNaN) ^ flip;
  }

  // key is the inverse, in an injective order.
  PTXSORT_DEVICE Key key(Ordinal x) const {
    x = (x ^ flip) - layout.mantissa;
    return Key(x ^ (((x >> layout.signBit & 1) - 1) | layout.sign()));
  }
};

// HalfOrdinal is a range of the bits of a FloatOrdinal, since short keys may be sorted digit by digit.
struct HalfOrdinal : FloatOrdinal<u16> {
  u32 mask, shift;

  PTXSORT_DEVICE u32 operator()(u16 key) const { return FloatOrdinal::operator()(key) >> shift & mask; }
};

// withOrdinal calls body with the order's map from keys to ordinals. Wrapping a
// loop in it keeps the choice between integers and floats out of the loop. With
// orNarrower, a Key of 32 bits may hold a narrower key, and any bits above that.
template <class Key, bool orNarrower = false, class Body, class Ordinal = OrdinalOf<Key>>
PTXSORT_DEVICE void withOrdinal(const Order& order, Body body) {
  if (sizeof(Key) >= 2 && order.floating) {
    const auto layout = FloatLayout<Ordinal>::of(order, sizeof(Key) == 2 || (orNarrower && sizeof(Key) == 4 && order.halfMantissa));
    const FloatOrdinal<Key> whole{layout, Ordinal(order.flip), order.ties * 2 * layout.mantissa, order.ties};
    if constexpr (sizeof(Key) == 2) body(HalfOrdinal{whole, u32(order.mask), order.shift});
    else body(whole);
  } else {
    body(IntegerOrdinal<Key>{Ordinal(order.flip >> order.shift), Ordinal(order.mask), order.shift});
  }
}

}  // namespace ptxsort
