// Kernels with one thread for each word of an array.
#pragma once
#include "types.cuh"

constexpr int block = 256;

__device__ inline u64 thread_index() { return blockIdx.x * u64(block) + threadIdx.x; }

// Calls f with a zero of the array's word type and the number of words in an element.
template <class F>
cudaError_t with_words(peer_type type, F f) {
  if (type == PEER_ROW16) return f(u64{}, 2);
  return with_number(type, [&](auto word) { return f(word, 1); });
}

// Launches one thread for each of n items.
template <class... Params, class... Args>
cudaError_t launch(void (*kernel)(Params...), uintptr_t stream, u64 n, Args... args) {
  kernel<<<(n + block - 1) / block, block, 0, cudaStream_t(stream)>>>(args...);
  return cudaGetLastError();
}
