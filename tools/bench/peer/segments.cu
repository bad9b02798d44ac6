// CUB's segmented sorts, in their fastest form: on double buffers.
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "home.cuh"
#include "segments.h"

namespace {

template <class K>
cudaError_t segmented_sort(peer_job& job, const int* offsets, int segments, bool radix) {
  using Radix = cub::DeviceSegmentedRadixSort;
  using Classes = cub::DeviceSegmentedSort;
  cub::DoubleBuffer<K> keys((K*)job.keys, (K*)job.spare_keys);
  cub::DoubleBuffer<u32> values((u32*)job.values, (u32*)job.spare_values);
  void* temp = (void*)job.temp;
  const auto stream = cudaStream_t(job.stream);
  if (job.value_bytes == 0) {
    TRY(radix ? Radix::SortKeys(temp, job.temp_bytes, keys, job.n, segments, offsets, offsets + 1, job.lo_bit, job.hi_bit, stream)
              : Classes::SortKeys(temp, job.temp_bytes, keys, job.n, segments, offsets, offsets + 1, stream));
  } else if constexpr (std::is_integral_v<K>) {
    TRY(radix ? Radix::SortPairs(temp, job.temp_bytes, keys, values, job.n, segments, offsets, offsets + 1, job.lo_bit, job.hi_bit, stream)
              : Classes::StableSortPairs(temp, job.temp_bytes, keys, values, job.n, segments, offsets, offsets + 1, stream));
  } else {
    return cudaErrorNotSupported;
  }
  if (!temp) return cudaSuccess;
  TRY(bring_home(keys, job));
  return bring_home(values, job);
}

}  // namespace

int peer_segmented_sort(peer_job* job, uint64_t offsets, int segments, int radix) {
  switch (job->type) {
    case PEER_U32: return segmented_sort<u32>(*job, (const int*)offsets, segments, radix);
    case PEER_U64: return segmented_sort<u64>(*job, (const int*)offsets, segments, radix);
    case PEER_F32: return segmented_sort<f32>(*job, (const int*)offsets, segments, radix);
    case PEER_BF16: return segmented_sort<bf16>(*job, (const int*)offsets, segments, radix);
    default: return cudaErrorNotSupported;
  }
}
