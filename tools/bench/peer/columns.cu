#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/sequence.h>

#include "columns.h"
#include "types.cuh"

namespace {

auto on(const peer_job& job) { return thrust::cuda::par_nosync.on(cudaStream_t(job.stream)); }

struct ByBytes {
  const u8* bytes;
  const u32* offsets;

  __device__ bool operator()(u32 a, u32 b) const {
    u32 i = offsets[a], j = offsets[b];
    const u32 a_end = offsets[a + 1], b_end = offsets[b + 1];
    for (; i < a_end && j < b_end; i++, j++) {
      if (bytes[i] != bytes[j]) return bytes[i] < bytes[j];
    }
    return i == a_end && j < b_end;
  }
};

}  // namespace

// A stable sort by the second column, a gather of the first, and a stable sort by that.
int peer_order_columns(peer_job* job) {
  const int n = job->n;
  u64 *x = (u64*)job->spare_keys, *y = x + n;
  u32 *order = (u32*)job->out, *by_minor = (u32*)job->spare_values;
  const auto sort = [&](const u64* keys, u64* sorted, const u32* from, u32* to) {
    return cub::DeviceRadixSort::SortPairs((void*)job->temp, job->temp_bytes, keys, sorted, from, to, n, 0, 64, cudaStream_t(job->stream));
  };
  if (job->temp) {
    thrust::sequence(on(*job), order, order + n);
    TRY(sort((const u64*)job->values, x, order, by_minor));
    thrust::gather(on(*job), by_minor, by_minor + n, (const u64*)job->keys, x);
  }
  return sort(x, y, by_minor, order);
}

int peer_order_text(peer_job* job) {
  u32* order = (u32*)job->out;
  if (job->temp) thrust::sequence(on(*job), order, order + job->n);
  const ByBytes less{(const u8*)job->keys, (const u32*)job->values};
  return cub::DeviceMergeSort::StableSortKeys((void*)job->temp, job->temp_bytes, order, job->n, less, cudaStream_t(job->stream));
}

int peer_gather(peer_job* job) {
  const u32* index = (const u32*)job->values;
  if (job->temp) thrust::gather(on(*job), index, index + job->n, (const u32*)job->keys, (u32*)job->out);
  return cudaGetLastError();
}
