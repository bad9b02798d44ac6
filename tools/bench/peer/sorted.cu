// CUB where it has the operation, and otherwise Thrust, which waits only where it must and
// allocates nothing.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/set_operations.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include "each.cuh"
#include "sorted.h"

namespace {

// Arena hands out a job's temporary storage, from its start.
struct Arena {
  using value_type = char;
  char *next, *end;

  char* allocate(std::ptrdiff_t bytes) {
    if (bytes > end - next) throw std::bad_alloc();
    return std::exchange(next, next + (bytes + 255) / 256 * 256);
  }
  void deallocate(char*, size_t) {}
};

struct Matches {
  const u32 *lower, *upper;
  __device__ u32 operator()(u32 row) const { return upper[row] - lower[row]; }
};

struct Column {
  const u32 *lower, *starts;
  __device__ u32 operator()(u32 pair, u32 row) const { return lower[row] + pair - starts[row]; }
};

// join finds both bounds, scans their differences, and expands the rows as Thrust's
// example does: each marks its first pair, and a running maximum fills in the rest.
template <class Policy>
cudaError_t join(Policy policy, Arena& arena, peer_sorted_job& job) {
  const u32 *a = (u32*)job.a, *b = (u32*)job.b;
  const int rows = job.a_count;
  auto array = [&] { return (u32*)arena.allocate((rows + 1) * sizeof(u32)); };
  u32 *lower = array(), *upper = array(), *starts = array(), *left = (u32*)job.first;
  const thrust::counting_iterator<u32> numbers(0);
  const auto matches = thrust::make_transform_iterator(numbers, Matches{lower, upper});
  thrust::lower_bound(policy, b, b + job.b_count, a, a + rows, lower);
  thrust::upper_bound(policy, b, b + job.b_count, a, a + rows, upper);
  thrust::exclusive_scan(policy, matches, matches + rows + 1, starts);
  TRY(cudaMemcpyAsync(&job.thrust_count, starts + rows, sizeof(int), cudaMemcpyDeviceToHost, cudaStream_t(job.stream)));
  TRY(cudaStreamSynchronize(cudaStream_t(job.stream)));
  const int pairs = job.thrust_count;
  if (pairs < 0 || pairs > job.room) return cudaErrorMemoryAllocation;
  thrust::fill(policy, left, left + pairs, 0);
  thrust::scatter_if(policy, numbers, numbers + rows, starts, matches, left);
  thrust::inclusive_scan(policy, left, left + pairs, left, cuda::maximum<>());
  thrust::transform(policy, numbers, numbers + pairs, left, (u32*)job.second, Column{lower, starts});
  return cudaSuccess;
}

cudaError_t sorted(peer_call call, peer_sorted_job& job) {
  u32 *a = (u32*)job.a, *b = (u32*)job.b, *aEnd = a + job.a_count, *bEnd = b + job.b_count, *first = (u32*)job.first;
  void* temp = (void*)job.temp;
  int* count = (int*)job.count;
  const cudaStream_t stream = cudaStream_t(job.stream);
  Arena arena{(char*)temp, (char*)temp + job.temp_bytes};
  const auto policy = thrust::cuda::par_nosync(arena).on(stream);
  switch (call) {
    case PEER_UNIQUE: return cub::DeviceSelect::Unique(temp, job.temp_bytes, a, first, count, job.a_count, stream);
    case PEER_RUN_LENGTHS: return cub::DeviceRunLengthEncode::Encode(temp, job.temp_bytes, a, first, (u32*)job.second, count, job.a_count, stream);
    case PEER_SUM_BY_KEY:
      return cub::DeviceReduce::ReduceByKey(temp, job.temp_bytes, a, first, (f32*)b, (f32*)job.second, count, cuda::std::plus<>(), job.a_count, stream);
    case PEER_JOIN: return join(policy, arena, job);
    case PEER_RUN_OFFSETS: thrust::exclusive_scan(policy, a, aEnd + 1, a); break;
    case PEER_LOWER_BOUND: job.thrust_count = thrust::lower_bound(policy, a, aEnd, b, bEnd, first) - first; break;
    case PEER_INTERSECTION: job.thrust_count = thrust::set_intersection(policy, a, aEnd, b, bEnd, first) - first; break;
    case PEER_UNION: job.thrust_count = thrust::set_union(policy, a, aEnd, b, bEnd, first) - first; break;
    case PEER_DIFFERENCE: job.thrust_count = thrust::set_difference(policy, a, aEnd, b, bEnd, first) - first; break;
  }
  return cudaSuccess;
}

__global__ void scale(u32* keys, u64 n, u32 bound, bool as_floats) {
  if (u64 i = thread_index(); i < n) {
    const u32 key = __umulhi(keys[i], bound);
    keys[i] = as_floats ? __float_as_uint(float(key)) : key;
  }
}

}  // namespace

int peer_sorted(peer_call call, peer_sorted_job* job) {
  try {
    return sorted(call, *job);
  } catch (const thrust::system_error& error) {
    return error.code().value();
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  }
}

int peer_scale(uintptr_t stream, uint64_t keys, int n, uint32_t bound, int as_floats) {
  return launch(scale, stream, n, (u32*)keys, u64(n), bound, as_floats != 0);
}
