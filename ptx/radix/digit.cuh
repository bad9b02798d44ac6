// A digit cuts a range of ordinals into bins of equal width. Unlike a fixed
// group of bits, it wastes nothing on bits that do not vary, and the number of
// bins need not be a power of two, so buckets can be sized to fill a block.
#pragma once
#include "../common/block.cuh"
#include "tuning.cuh"

namespace ptxsort::radix {

struct Digit {
  static constexpr u32 unitScale = ~0u;

  Range<Ordinal> range;
  u32 shift;  // brings the range's width down to 32 bits
  u32 scale;  // bins per unit of that width, times 2^32; at least the number of bins

  PTXSORT_DEVICE static Digit over(Range<Ordinal> range, u32 bins) {
    u32 shift = 32 - __clz(u32(u64(range.width()) >> 32));
    u32 width = u32(range.width() >> shift);
    if (width < bins) return {range, 0, unitScale};
    // Just under 2^32, so that rounding never pushes range.hi past the last bin.
    constexpr float one = 0x1p32f - 0x1p12f;
    return {range, shift, greater(bins, u32(one * float(bins) / (float(width) + 1)))};
  }

  // The bin of an ordinal inside the range.
  PTXSORT_DEVICE u32 operator()(Ordinal x) const {
    u32 offset = u32(sizeof(Ordinal) == 4 ? x - range.lo : (x - range.lo) >> shift);
    return u32((u64(offset) * scale + (scale - 1)) >> 32);
  }

  // nearest is the bin of any ordinal: those outside the range join its ends.
  PTXSORT_DEVICE u32 nearest(Ordinal x) const { return (*this)(lesser(greater(x, range.lo), range.hi)); }

  // first is the least ordinal of a bin that starts inside the range.
  PTXSORT_DEVICE Ordinal first(u32 bin) const { return range.lo + (Ordinal((u64(bin) << 32) / scale) << shift); }
};

}  // namespace ptxsort::radix
