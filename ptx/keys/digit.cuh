// A digit cuts a range of ordinals into bins of equal width. Unlike a fixed
// group of bits, it wastes nothing on bits that do not vary, and the number of
// bins need not be a power of two, so buckets can be sized to fill a block.
#pragma once
#include "../common/base.cuh"

namespace ptxsort {

// Range is the closed interval [lo, hi]. The default one is empty.
template <class T>
struct Range {
  T lo = ~T(0), hi = 0;

  PTXSORT_DEVICE void include(T x) { lo = lesser(lo, x), hi = greater(hi, x); }
  PTXSORT_DEVICE T width() const { return hi - lo; }
};

template <class Ordinal>
struct Digit {
  static constexpr u32 unitScale = ~0u;  // gives each ordinal a bin of its own

  Range<Ordinal> range;
  u32 shift;  // brings the range's width down to 32 bits
  u32 scale;  // bins per unit of that width, times 2^32; at least the number of bins
  u32 bias;   // how far into its bin range.lo lies, times 2^32

  PTXSORT_DEVICE static Digit over(Range<Ordinal> range, u32 bins) {
    u32 shift = 32 - __clz(u32(u64(range.width()) >> 32));
    u32 width = u32(range.width() >> shift);
    if (width < bins) return {range, 0, unitScale, unitScale};
    // Just under 2^32, so that rounding never pushes range.hi past the last bin.
    constexpr float one = 0x1p32f - 0x1p12f;
    return {range, shift, greater(bins, u32(one * float(bins) / (float(width) + 1))), 0};
  }

  // position is the bin of an ordinal inside the range, with 32 bits of fraction.
  PTXSORT_DEVICE u64 position(Ordinal x) const {
    return u64(u32(sizeof(Ordinal) == 4 ? x - range.lo : (x - range.lo) >> shift)) * scale + bias;
  }

  PTXSORT_DEVICE u32 operator()(Ordinal x) const { return u32(position(x) >> 32); }

  // clamp moves an ordinal outside the range to its nearer end.
  PTXSORT_DEVICE Ordinal clamp(Ordinal x) const { return lesser(greater(x, range.lo), range.hi); }

  // first is the least ordinal of a bin. The bin must start inside the range, and not be bin 0.
  PTXSORT_DEVICE Ordinal first(u32 bin) const { return range.lo + (Ordinal(divideUp<u64>((u64(bin) << 32) - bias, scale)) << shift); }
};

}  // namespace ptxsort
