// CUB's top-k, in its fastest form: keys only, unsorted, and with any of the keys that tie.
#include <cub/device/device_topk.cuh>

#include "topk.h"
#include "types.cuh"

namespace {

template <class K>
cudaError_t top_k(peer_job& job, int k) {
  namespace ex = cuda::execution;
  const auto env = cuda::std::execution::env{cuda::stream_ref{cudaStream_t(job.stream)},
                                             ex::require(ex::determinism::not_guaranteed, ex::output_ordering::unsorted)};
  return cub::DeviceTopK::MaxKeys((void*)job.temp, job.temp_bytes, (const K*)job.keys, (K*)job.out, job.n, k, env);
}

}  // namespace

int peer_top_k(peer_job* job, int k) {
  switch (job->type) {
    case PEER_U32: return top_k<u32>(*job, k);
    case PEER_U64: return top_k<u64>(*job, k);
    case PEER_F32: return top_k<f32>(*job, k);
    default: return cudaErrorNotSupported;
  }
}
