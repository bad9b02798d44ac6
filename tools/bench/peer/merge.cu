// CUB's merge. It takes two runs, so more are merged in rounds, pair by pair.
#include <cub/device/device_merge.cuh>

#include "types.cuh"

namespace {

template <class K>
cudaError_t merge_in_rounds(peer_job& job) {
  auto merge = [&](K* dst, K* src, int lo, int mid, int hi) {
    return cub::DeviceMerge::MergeKeys((void*)job.temp, job.temp_bytes, src + lo, mid - lo, src + mid, hi - mid, dst + lo, Less{}, cudaStream_t(job.stream));
  };
  auto start = [&](int run) { return int(i64(job.n) * run / job.runs); };
  K* src = (K*)job.keys;
  if (!job.temp) return merge((K*)job.out, src, 0, job.n / 2, job.n);  // the last round needs the most

  for (int width = 1, left = __builtin_ctz(job.runs); left > 0; width *= 2, left--) {
    K* dst = (K*)(left % 2 ? job.out : job.spare_keys);  // so that the last round writes out
    for (int run = 0; run < job.runs; run += 2 * width) TRY(merge(dst, src, start(run), start(run + width), start(run + 2 * width)));
    src = dst;
  }
  return cudaSuccess;
}

}  // namespace

int peer_merge(peer_job* job) {
  return with_number(job->type, [&](auto key) { return merge_in_rounds<decltype(key)>(*job); });
}
