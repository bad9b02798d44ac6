// Copying runs of elements from shared to global memory. Hopper's copy engine
// does it in the background; elsewhere the warp does it at once.
#pragma once
#include "warp.cuh"

namespace ptxsort {

// offerToCopies lets later copies see this thread's writes to shared memory,
// given a barrier in between.
PTXSORT_DEVICE void offerToCopies() {
#if __CUDA_ARCH__ >= 900
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

// copyPieces copies whole, aligned pieces of 16 bytes. All lanes call it, each
// with a run of its own, from an offset into the same shared array.
PTXSORT_DEVICE void copyPieces(u8* to, const u8* array, u32 from, u32 bytes) {
#if __CUDA_ARCH__ >= 900
  if (bytes > 0)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                 :: "l"(to), "r"(u32(__cvta_generic_to_shared(array + from))), "r"(bytes) : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
#else
  for (u32 lanes = __ballot_sync(allLanes, bytes > 0); lanes != 0; lanes &= lanes - 1) {
    const int lane = __ffs(lanes) - 1;
    uint4* target = reinterpret_cast<uint4*>(__shfl_sync(allLanes, u64(to), lane));
    const uint4* source = reinterpret_cast<const uint4*>(array + __shfl_sync(allLanes, from, lane));
    for (u32 piece = laneIndex(), pieces = __shfl_sync(allLanes, bytes, lane) / 16; piece < pieces; piece += 32)
      target[piece] = source[piece];
  }
#endif
}

// awaitCopySources returns once this thread's copies have read shared memory.
PTXSORT_DEVICE void awaitCopySources() {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
}

// awaitCopies returns once they count as ordinary writes of this thread.
PTXSORT_DEVICE void awaitCopies() {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.wait_group 0; fence.proxy.async.global;" ::: "memory");
#endif
}

}  // namespace ptxsort
