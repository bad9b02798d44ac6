// CUB's radix sort for the one key type KEY, in its fastest form: on double buffers.
#include <cub/device/device_radix_sort.cuh>
#include <type_traits>

#include "home.cuh"

namespace {

// Calls the CUB function for the job's direction. Descending order doubles the kernels, so only
// three key types get it.
template <class K, class Ascending, class Descending, class... Arrays>
cudaError_t directed(peer_job& job, Ascending ascending, Descending descending, Arrays&&... arrays) {
  auto call = [&](auto f) { return f((void*)job.temp, job.temp_bytes, arrays..., job.n, job.lo_bit, job.hi_bit, cudaStream_t(job.stream)); };
  if (!job.descending) return call(ascending);
  if constexpr (std::is_same_v<K, u32> || std::is_same_v<K, u64> || std::is_same_v<K, f32>) return call(descending);
  return cudaErrorNotSupported;
}

#define OVERLOADS(name) [](auto&&... args) { return cub::DeviceRadixSort::name(args...); }
#define SORT(name, ...) directed<K>(job, OVERLOADS(name), OVERLOADS(name##Descending), __VA_ARGS__)

template <class V, class K>
cudaError_t sort_pairs(cub::DoubleBuffer<K>& keys, peer_job& job) {
  if (job.argsort) {
    if (job.temp) TRY(cudaError_t(peer_iota(job.stream, job.spare_values, sizeof(V) == 4 ? PEER_U32 : PEER_U64, job.n)));
    return SORT(SortPairs, (const K*)job.keys, (K*)job.spare_keys, (const V*)job.spare_values, (V*)job.values);
  }
  cub::DoubleBuffer<V> values((V*)job.values, (V*)job.spare_values);
  TRY(SORT(SortPairs, keys, values));
  return job.temp ? bring_home(values, job) : cudaSuccess;
}

}  // namespace

template <class K>
cudaError_t radix_sort(peer_job& job) {
  cub::DoubleBuffer<K> keys((K*)job.keys, (K*)job.spare_keys);
  switch (job.value_bytes) {
    case 0: TRY(SORT(SortKeys, keys)); break;
    case 4: TRY(sort_pairs<u32>(keys, job)); break;
    case 8: TRY(sort_pairs<u64>(keys, job)); break;
    default: return cudaErrorInvalidValue;
  }
  return job.temp ? bring_home(keys, job) : cudaSuccess;
}

template cudaError_t radix_sort<KEY>(peer_job&);
