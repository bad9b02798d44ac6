// Reductions and scans across a block of whole warps. All threads make each
// call together. Each call holds one barrier, and its storage may be used again
// only after another.
#pragma once
#include "warp.cuh"

namespace ptxsort {

template <class T>
struct BlockScan {
  T warpTotal[32];

  // exclusiveSum gives each thread the sum over the threads below it.
  PTXSORT_DEVICE T exclusiveSum(T x) {
    T inclusive = warpInclusiveSum(x);
    return inclusive - x + sumOfEarlierWarps(inclusive);
  }

  // sumOfEarlierWarps takes each warp's total from its last lane, and gives each
  // thread the sum over the warps below its own.
  PTXSORT_DEVICE T sumOfEarlierWarps(T total) {
    if (laneIndex() == 31) warpTotal[warpIndex()] = total;
    __syncthreads();
    return warpSum(laneIndex() < warpIndex() ? warpTotal[laneIndex()] : T(0));
  }
};

// Range is the closed interval [lo, hi]. The default one is empty.
template <class T>
struct Range {
  T lo = ~T(0), hi = 0;

  PTXSORT_DEVICE void include(T x) { lo = lesser(lo, x), hi = greater(hi, x); }
  PTXSORT_DEVICE T width() const { return hi - lo; }
};

template <class T, int nt>
struct BlockRange {
  T lo[nt / 32], hi[nt / 32];

  // unite gives every thread the smallest range that covers all of theirs.
  PTXSORT_DEVICE Range<T> unite(Range<T> mine) {
    mine = {warpMin(mine.lo), warpMax(mine.hi)};
    if (laneIndex() == 0) lo[warpIndex()] = mine.lo, hi[warpIndex()] = mine.hi;
    __syncthreads();
    u32 warp = laneIndex() % (nt / 32);
    return {warpMin(lo[warp]), warpMax(hi[warp])};
  }
};

}  // namespace ptxsort
