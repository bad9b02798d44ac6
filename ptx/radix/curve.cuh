// A curve evens out keys whose density varies smoothly, such as floats, at a third
// of the cost of splitters. It is two splines in a row. The first estimates the keys'
// cumulative distribution, and the second that of the first's results, which gives
// dense ranges finer intervals.
#pragma once
#include "../block/scan.cuh"
#include "tuning.cuh"

namespace ptxsort::radix {

// Spline is a rising map of 32-bit positions, linear within each of its equal intervals.
struct Spline {
  static constexpr u32 intervals = 256;

  u32 knot[intervals];  // high half: the top bits of where an interval starts; low half: by how much they rise

  PTXSORT_DEVICE static u32 intervalOf(u32 position) { return position >> 24; }

  PTXSORT_DEVICE u32 operator()(u32 position) const {
    const u32 k = knot[intervalOf(position)];
    return k + (k & 0xffff) * (position >> 8 & 0xffff);
  }
};

struct Curve {
  Spline first, second;

  // copy is called by the whole block.
  PTXSORT_DEVICE void copy(const Curve& from) {
    if (u32 i = threadIdx.x; i < Spline::intervals) first.knot[i] = from.first.knot[i], second.knot[i] = from.second.knot[i];
  }

  // narrow turns the position that a digit of one bin for each interval gives into a spline's.
  PTXSORT_DEVICE static u32 narrow(u64 position) { return u32(position >> 8); }

  PTXSORT_DEVICE static u32 binAt(u32 position, u32 bins) { return u32(u64(position) * bins >> 32); }

  PTXSORT_DEVICE u32 bin(u64 position, u32 bins) const { return binAt(second(first(narrow(position))), bins); }
};

// CurveFit is the shared memory in which a block fits a curve to a sample.
struct CurveFit {
  Curve curve;
  u32 count[partitionThreads];
  BlockScan<u32> scan;

  // fit reports whether the curve evens the sample out. It holds barriers.
  template <int vt>
  PTXSORT_DEVICE bool fit(const Digit& digit, const Ordinal (&sample)[vt]) {
    constexpr u32 samples = partitionThreads * vt;
    u32 position[vt];
    unrolled<vt>([&](int i) { position[i] = Curve::narrow(digit.position(digit.clamp(sample[i]))); });
#pragma unroll 1
    for (int round = 0; round < 2; round++) {
      Spline& spline = round == 0 ? curve.first : curve.second;
      const u32 mine = tally(position, Spline::intervals), before = scan.exclusiveSum(mine);
      const u32 from = before * 0xffff / samples, to = (before + mine) * 0xffff / samples;
      if (threadIdx.x < Spline::intervals) spline.knot[threadIdx.x] = from << 16 | (to - from);
      __syncthreads();
      unrolled<vt>([&](int i) { position[i] = spline(position[i]); });
    }
    // What no curve can spread, such as a frequent key, leaves bins far below the mean of vt.
    constexpr int sparseBin = vt / 4, tooManySparse = partitionThreads / 32;
    return __syncthreads_count(tally(position, partitionThreads) < sparseBin) < tooManySparse;
  }

  // firstOf is the least ordinal of a bin, or the last of the digit's range if no bin reaches so far.
  PTXSORT_DEVICE Ordinal firstOf(const Digit& digit, u32 bin, u32 bins) const {
    u32 lo = 0, hi = u32(digit.range.width() >> digit.shift);
    auto ordinal = [&](u32 offset) { return digit.range.lo + (Ordinal(offset) << digit.shift); };
    while (lo < hi) {
      const u32 middle = lo + (hi - lo) / 2;
      if (curve.bin(digit.position(ordinal(middle)), bins) < bin) lo = middle + 1;
      else hi = middle;
    }
    return ordinal(lo);
  }

 private:
  // tally gives each thread the number of positions in its bin, of so many equal ones. It holds barriers.
  template <int vt>
  PTXSORT_DEVICE u32 tally(const u32 (&position)[vt], u32 bins) {
    count[threadIdx.x] = 0;
    __syncthreads();
    unrolled<vt>([&](int i) { atomicAdd(&count[Curve::binAt(position[i], bins)], 1u); });
    __syncthreads();
    return count[threadIdx.x];
  }
};

}  // namespace ptxsort::radix
