// Testing keys against a threshold, in half the instructions that their ordinals take.
#pragma once
#include "entry.cuh"

namespace ptxsort::topk {

// A Sieve moves the bits that count to the top of a word, and inverts a negative float's
// magnitude. The keys that pass then lie in one interval, which may wrap around.
struct Sieve {
  static constexpr int wordBits = KEY_BITS;
  static constexpr Ordinal top = Ordinal(1) << (wordBits - 1);

  Ordinal scale;      // moves the lowest key of a word
  Ordinal magnitude;  // the bits to invert
  Ordinal first, width;

  // This one passes the keys whose ordinals are at most limit, and at most one NaN besides.
  PTXSORT_DEVICE Sieve(const Order& order, Ordinal limit) {
    const Ordinal mask = Ordinal(order.mask), flip = Ordinal(order.flip >> order.shift) & mask, reverse = flip & 1 ? mask : 0;
    Ordinal bias = flip ^ reverse;  // adding it gives a key's place in the ascending order without ties
    Ordinal lo = 0, hi = mask;      // the places that pass
    (reverse ? lo : hi) = lesser(limit, mask) ^ reverse;
    if (order.floating) {
      const auto layout = FloatLayout<Ordinal>::of(order, order.halfMantissa != 0);
      const Ordinal zero = bias = layout.sign() + layout.mantissa, lastNaN = 2 * layout.mantissa;
      // This undoes what FloatOrdinal does for ties.
      if (order.ties) lo = lo <= lastNaN ? 0 : lo - (lo <= zero), hi = hi < lastNaN ? 0 : hi - (hi < zero);
    }
    const int spare = lesser(__clzll(mask) - (64 - wordBits), wordBits - 1);  // the bits below those that count
    scale = mask == 0 ? 0 : Ordinal(1) << (spare - order.shift);
    magnitude = order.floating ? ~top : 0;
    first = (lo - bias) << spare, width = ((hi - lo + 1) << spare) - 1;
  }

  // passes tests the key that starts so many bits into a word.
  PTXSORT_DEVICE bool passes(Ordinal word, u32 skip) const {
    word *= scale >> skip;
    return (word ^ (-(word >> (wordBits - 1)) & magnitude)) - first <= width;
  }
};

}  // namespace ptxsort::topk
