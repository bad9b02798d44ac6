// CUB's stable sort by a comparator.
#include <cub/device/device_merge_sort.cuh>

#include "types.cuh"

int peer_merge_sort(peer_job* job) {
  auto sort = [&](auto* keys) {
    return cub::DeviceMergeSort::StableSortKeys((void*)job->temp, job->temp_bytes, keys, job->n, Less{}, cudaStream_t(job->stream));
  };
  switch (job->type) {
    case PEER_U32: return sort((u32*)job->keys);
    case PEER_ROW16: return sort((Row16*)job->keys);
    default: return cudaErrorInvalidValue;
  }
}
