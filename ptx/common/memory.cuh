// Dynamic shared memory, on the device and on the host.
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

}  // namespace ptxsort
