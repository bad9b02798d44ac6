// What the sorts on double buffers share.
#pragma once
#include <cub/util_type.cuh>

#include "types.cuh"

// Copies the result to the caller's buffer, if it landed in the spare.
template <class T>
cudaError_t bring_home(cub::DoubleBuffer<T>& b, const peer_job& job) {
  if (b.selector == 0) return cudaSuccess;
  return cudaMemcpyAsync(b.Alternate(), b.Current(), job.n * sizeof(T), cudaMemcpyDeviceToDevice, cudaStream_t(job.stream));
}
