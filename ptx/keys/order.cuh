// Keys stay in memory as the caller wrote them. Each pass maps them on the fly
// to ordinals: unsigned integers that compare as the keys should. A Key is the
// unsigned integer that holds a key's bits.
#pragma once
#include "../common/base.cuh"

namespace ptxsort {

template <class Key>
using OrdinalOf = Unsigned<sizeof(Key) <= 4 ? 4 : 8>;

struct Order {
  u64 flip;      // bits to invert: the sign of a signed integer, and all of them when descending
  u64 mask;      // the greatest ordinal
  u32 shift;     // integers: the lowest bit that counts
  bool floating; // whether keys are floats
  bool ties;     // floats: whether NaNs tie with each other, and so do the two zeros

  // injective is for an order in which keys tie only if their bits are equal. It is the
  // same order, with the fields that follow from that as constants for the compiler.
  template <class Key>
  PTXSORT_DEVICE Order injective() const { return {flip, Key(~0ull), 0, floating, false}; }
};

template <class Key, class Ordinal = OrdinalOf<Key>>
struct IntegerOrdinal {
  Ordinal flip, mask;
  u32 shift;

  PTXSORT_DEVICE Ordinal operator()(Key key) const { return ((key >> shift) ^ flip) & mask; }

  // key is the inverse, in an injective order.
  PTXSORT_DEVICE Key key(Ordinal x) const { return Key(x ^ flip); }
};

// Inverting a negative float, and only the sign of a positive one, gives the
// order -NaN, -Inf ... -0, +0 ... +Inf, +NaN. Adding the mantissa mask then
// wraps the positive NaNs round to the front. For ties, negative floats move up
// by one, which puts -0 on +0, and the NaNs are clamped to one value.
template <class Key, class Ordinal = OrdinalOf<Key>>
struct FloatOrdinal {
  static constexpr int width = 8 * sizeof(Ordinal);
  static constexpr Ordinal sign = Ordinal(1) << (width - 1);
  static constexpr Ordinal mantissa = (Ordinal(1) << (width == 32 ? 23 : 52)) - 1;

  Ordinal flip, lastNaN;
  u32 ties;

  PTXSORT_DEVICE Ordinal operator()(Key key) const {
    Ordinal negative = -(Ordinal(key) >> (width - 1));
    return greater<Ordinal>((key ^ (negative | sign)) + mantissa + (negative & ties), lastNaN) ^ flip;
  }

  // key is the inverse, in an injective order.
  PTXSORT_DEVICE Key key(Ordinal x) const {
    x = (x ^ flip) - mantissa;
    return Key(x ^ (((x >> (width - 1)) - 1) | sign));
  }
};

// withOrdinal calls body with the order's map from keys to ordinals. Wrapping a
// loop in it keeps the choice between integers and floats out of the loop.
template <class Key, class Body, class Ordinal = OrdinalOf<Key>>
PTXSORT_DEVICE void withOrdinal(const Order& order, Body body) {
  using Float = FloatOrdinal<Key>;
  if (sizeof(Key) >= 4 && order.floating) body(Float{Ordinal(order.flip), order.ties * 2 * Float::mantissa, order.ties});
  else body(IntegerOrdinal<Key>{Ordinal(order.flip >> order.shift), Ordinal(order.mask), order.shift});
}

}  // namespace ptxsort
