// Reductions and scans across a warp. All 32 lanes make each call together.
#pragma once
#include "../common/base.cuh"

namespace ptxsort {

constexpr u32 allLanes = ~0u;

PTXSORT_DEVICE u32 laneIndex() { return threadIdx.x % 32; }
PTXSORT_DEVICE u32 warpIndex() { return threadIdx.x / 32; }

// eachLaneWhere calls visit with the index of each lane that says yes, in all lanes.
template <class Visit>
PTXSORT_DEVICE void eachLaneWhere(bool yes, Visit visit) {
  for (u32 lanes = __ballot_sync(allLanes, yes); lanes != 0; lanes &= lanes - 1) visit(__ffs(lanes) - 1);
}

// warpSum, warpMin and warpMax give their result to every lane.
template <class T>
PTXSORT_DEVICE T warpSum(T x) {
  for (int d = 16; d > 0; d /= 2) x += __shfl_xor_sync(allLanes, x, d);
  return x;
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
PTXSORT_DEVICE u32 warpMax(u32 x) {
  for (int d = 16; d > 0; d /= 2) x = greater(x, __shfl_xor_sync(allLanes, x, d));
  return x;
}
#else
PTXSORT_DEVICE u32 warpSum(u32 x) { return __reduce_add_sync(allLanes, x); }
PTXSORT_DEVICE u32 warpMax(u32 x) { return __reduce_max_sync(allLanes, x); }
#endif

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
