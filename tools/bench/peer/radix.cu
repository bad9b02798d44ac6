// CUB's radix sort for the one key type KEY, in its fastest form: on double buffers.
#include <cub/device/device_radix_sort.cuh>

#include "types.cuh"

namespace {

// Copies the result to the caller's buffer, if it landed in the spare.
template <class T>
cudaError_t bring_home(cub::DoubleBuffer<T>& b, const peer_job& job) {
  if (b.selector == 0) return cudaSuccess;
  return cudaMemcpyAsync(b.Alternate(), b.Current(), job.n * sizeof(T), cudaMemcpyDeviceToDevice, cudaStream_t(job.stream));
}

template <class V, class K>
cudaError_t sort_pairs(cub::DoubleBuffer<K>& keys, peer_job& job) {
  cub::DoubleBuffer<V> values((V*)job.values, (V*)job.spare_values);
  TRY(cub::DeviceRadixSort::SortPairs((void*)job.temp, job.temp_bytes, keys, values, job.n, 0, 8 * sizeof(K), cudaStream_t(job.stream)));
  return job.temp ? bring_home(values, job) : cudaSuccess;
}

}  // namespace

template <class K>
cudaError_t radix_sort(peer_job& job) {
  cub::DoubleBuffer<K> keys((K*)job.keys, (K*)job.spare_keys);
  switch (job.value_bytes) {
    case 0: TRY(cub::DeviceRadixSort::SortKeys((void*)job.temp, job.temp_bytes, keys, job.n, 0, 8 * sizeof(K), cudaStream_t(job.stream))); break;
    case 4: TRY(sort_pairs<u32>(keys, job)); break;
    case 8: TRY(sort_pairs<u64>(keys, job)); break;
    default: return cudaErrorInvalidValue;
  }
  return job.temp ? bring_home(keys, job) : cudaSuccess;
}

template cudaError_t radix_sort<KEY>(peer_job&);
