// Asynchronous copies between global and shared memory, as one thread starts and
// awaits them. On a GPU that has none, the fences and waits do nothing.
#pragma once
#include "memory.cuh"

namespace ptxsort {

// startLoad copies a word from global to shared memory. Having the L2 cache fetch
// whole lines makes a large merge 1% faster on an H100.
template <class Word>
PTXSORT_DEVICE void startLoad(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(Word) == 16)
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(sharedAddress(to)), "l"(from) : "memory");
  else if constexpr (sizeof(Word) >= 4)
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(sharedAddress(to)), "l"(from), "n"(sizeof(Word)) : "memory");
  else
#endif
    *static_cast<Word*>(to) = *static_cast<const Word*>(from);
}

// awaitLoads waits for all that the block has started to load. It is a barrier.
PTXSORT_DEVICE void awaitLoads() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

#if __CUDA_ARCH__ >= 900
#define PTXSORT_HOPPER_ASM(...) asm volatile(__VA_ARGS__)
#else
#define PTXSORT_HOPPER_ASM(...) (void)0
#endif

// startBulkStore has Hopper's copy engine move whole, aligned vectors of 16 bytes
// from shared to global memory. On other GPUs the caller must copy them itself.
PTXSORT_DEVICE void startBulkStore([[maybe_unused]] void* to, [[maybe_unused]] const void* from, u32 bytes) {
  if (bytes > 0)
    PTXSORT_HOPPER_ASM("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "r"(sharedAddress(from)), "r"(bytes) : "memory");
  PTXSORT_HOPPER_ASM("cp.async.bulk.commit_group;" ::: "memory");
}

// fenceForBulkStores, and a barrier after it, let bulk stores see this thread's
// writes to shared memory. awaitBulkReads returns once its bulk stores have read their
// sources, and awaitBulkStores once they count as ordinary writes of this thread.
PTXSORT_DEVICE void fenceForBulkStores() { PTXSORT_HOPPER_ASM("fence.proxy.async.shared::cta;" ::: "memory"); }
PTXSORT_DEVICE void awaitBulkReads() { PTXSORT_HOPPER_ASM("cp.async.bulk.wait_group.read 0;" ::: "memory"); }
PTXSORT_DEVICE void awaitBulkStores() { PTXSORT_HOPPER_ASM("cp.async.bulk.wait_group 0; fence.proxy.async.global;" ::: "memory"); }

// awaitValue has the warp wait here for the load that gave x, by an instruction that changes nothing.
template <class T>
PTXSORT_DEVICE void awaitValue(T& x) {
  u32 low = u32(x);
  PTXSORT_HOPPER_ASM("prmt.b32 %0, %0, 0, 0x3210;" : "+r"(low));
  x = T(u64(x) >> 32 << 32 | low);
}

// prefetch has the block's first thread start to bring elements into the L2 cache.
template <class T>
PTXSORT_DEVICE void prefetch(const T* from, u32 count) {
  const u64 lo = divideUp<u64>(u64(from), 16) * 16, hi = u64(from + count) / 16 * 16;
  if (threadIdx.x == 0 && lo < hi) PTXSORT_HOPPER_ASM("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(lo), "r"(u32(hi - lo)));
}

}  // namespace ptxsort
