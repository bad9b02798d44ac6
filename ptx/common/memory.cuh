// Dynamic shared memory, on the device and on the host.
//
// shared<T>() is the block's, seen as a T. sharedAddress and sharedAt convert between
// pointers into it and its 32-bit addresses, on which a loop needs fewer instructions.
#pragma once
#include "base.cuh"

#ifdef __CUDACC__
extern __shared__ __align__(16) unsigned char ptxsort_dynamic_shared[];

namespace ptxsort {
template <class T> PTXSORT_DEVICE T& shared() { return *reinterpret_cast<T*>(ptxsort_dynamic_shared); }
template <class T> PTXSORT_DEVICE T* sharedAt(u32 address) { return static_cast<T*>(__cvta_shared_to_generic(address)); }
PTXSORT_DEVICE u32 sharedAddress(const void* pointer) { return u32(__cvta_generic_to_shared(pointer)); }
}  // namespace ptxsort
#else
void* ptxsort_host_shared();

namespace ptxsort {
template <class T> PTXSORT_DEVICE T& shared() { return *static_cast<T*>(ptxsort_host_shared()); }
template <class T> PTXSORT_DEVICE T* sharedAt(u32 address) { return reinterpret_cast<T*>(&shared<u8>() + address); }
PTXSORT_DEVICE u32 sharedAddress(const void* pointer) { return u32(static_cast<const u8*>(pointer) - &shared<u8>()); }
}  // namespace ptxsort
#endif
