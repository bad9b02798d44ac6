// The entry points that need no kernel of their own.
#include <cstdio>

#include "types.cuh"

int peer_open(char* description, size_t size) {
  cudaDeviceProp gpu;
  TRY(cudaSetDevice(0));
  TRY(cudaGetDeviceProperties(&gpu, 0));
  snprintf(description, size, "%s, CUB %d.%d.%d", gpu.name, CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
  return cudaSuccess;
}

const char* peer_error(int code) { return cudaGetErrorString(cudaError_t(code)); }

int peer_radix_sort(peer_job* job) {
  return with_number(job->type, [&](auto key) { return radix_sort<decltype(key)>(*job); });
}

int peer_copy(uintptr_t stream, uint64_t dst, uint64_t src, size_t bytes) {
  return cudaMemcpyAsync((void*)dst, (void*)src, bytes, cudaMemcpyDefault, cudaStream_t(stream));
}
