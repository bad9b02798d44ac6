// Reductions and scans across a warp. All 32 lanes make each call together.
#pragma once
#include "base.cuh"

namespace ptxsort {

constexpr u32 allLanes = ~0u;

PTXSORT_DEVICE u32 laneIndex() { return threadIdx.x % 32; }
PTXSORT_DEVICE u32 warpIndex() { return threadIdx.x / 32; }

// lanesAgreeing gives the lanes whose x has the same given bit as this lane's.
PTXSORT_DEVICE u32 lanesAgreeing(u32 x, u32 bit) {
#ifdef __CUDA_ARCH__
  // From C++, nvcc makes a select and a shift of the predicated inversion.
  u32 lanes;
  asm volatile(
      "{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
      "  vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
      : "=&r"(lanes)
      : "r"(x), "r"(bit));
  return lanes;
#else
  return __ballot_sync(allLanes, x & bit) ^ (x & bit ? 0 : allLanes);
#endif
}

// warpSum, warpMin and warpMax give their result to every lane.
PTXSORT_DEVICE u32 warpSum(u32 x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  for (int d = 16; d > 0; d /= 2) x += __shfl_xor_sync(allLanes, x, d);
  return x;
#else
  return __reduce_add_sync(allLanes, x);
#endif
}

PTXSORT_DEVICE u64 warpSum(u64 x) {
  for (int d = 16; d > 0; d /= 2) x += __shfl_xor_sync(allLanes, x, d);
  return x;
}

PTXSORT_DEVICE u32 warpMax(u32 x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  for (int d = 16; d > 0; d /= 2) x = greater(x, __shfl_xor_sync(allLanes, x, d));
  return x;
#else
  return __reduce_max_sync(allLanes, x);
#endif
}

PTXSORT_DEVICE u64 warpMax(u64 x) {
  u32 high = warpMax(u32(x >> 32));
  return u64(high) << 32 | warpMax(u32(x >> 32) == high ? u32(x) : 0u);
}

template <class T>
PTXSORT_DEVICE T warpMin(T x) { return ~warpMax(~x); }

// warpInclusiveSum gives each lane the sum over itself and the lanes below it.
template <class T>
PTXSORT_DEVICE T warpInclusiveSum(T x) {
#pragma unroll
  for (u32 d = 1; d < 32; d *= 2) {
    T below = __shfl_up_sync(allLanes, x, d);
    if (laneIndex() >= d) x += below;
  }
  return x;
}

}  // namespace ptxsort
