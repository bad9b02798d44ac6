// Reductions and scans across a block of whole warps. All threads make each
// call together. Each call holds one barrier, and its storage may be used again
// only after another.
#pragma once
#include "../keys/digit.cuh"
#include "../warp/scan.cuh"

namespace ptxsort {

template <class T>
struct BlockScan {
  T warpTotal[32];

  // exclusiveSum gives each thread the sum over the threads below it.
  PTXSORT_DEVICE T exclusiveSum(T x) {
    T inclusive = warpInclusiveSum(x);
    if (laneIndex() == 31) warpTotal[warpIndex()] = inclusive;
    __syncthreads();
    return inclusive - x + sumOfWarps(warpIndex());
  }

  // sumOfWarps is the sum over the first n warps, in the last exclusiveSum. It holds no barrier.
  PTXSORT_DEVICE T sumOfWarps(u32 n) const { return warpSum(laneIndex() < n ? warpTotal[laneIndex()] : T(0)); }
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
