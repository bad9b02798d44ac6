// Access to shared and global memory, where plain C++ cannot say it.
#pragma once
#include "base.cuh"

#ifdef __CUDACC__
extern __shared__ __align__(16) unsigned char ptxsort_dynamic_shared[];
#else
void* ptxsort_host_shared();
#endif

namespace ptxsort {

// shared is the block's dynamic shared memory, seen as a T.
template <class T>
PTXSORT_DEVICE T& shared() {
#ifdef __CUDACC__
  return *reinterpret_cast<T*>(ptxsort_dynamic_shared);
#else
  return *static_cast<T*>(ptxsort_host_shared());
#endif
}

// prefetch asks for [from, from+bytes) to be brought into the L2 cache. It is
// only a hint. All nt threads of the block call it, with the same arguments.
template <int nt>
PTXSORT_DEVICE void prefetch([[maybe_unused]] const void* from, [[maybe_unused]] u32 bytes) {
#if __CUDA_ARCH__ >= 900
  u64 begin = (u64(from) + 15) & ~15ull, end = (u64(from) + bytes) & ~15ull;
  if (threadIdx.x == 0 && begin < end)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(begin), "r"(u32(end - begin)));
#elif defined(__CUDA_ARCH__)
  for (u32 at = threadIdx.x * 128; at < bytes; at += nt * 128)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(u64(from) + at));
#endif
}

}  // namespace ptxsort
