// Kernels, right and wrong, by which the stand-in is tested.
#include <ptxsort/kernel.cuh>

using ptxsort::u32;
using ptxsort::u64;

#define KERNEL(name) extern "C" __global__ void name(u32* data)

constexpr u32 all = ~0u;

KERNEL(collectives) {
  u32 lane = threadIdx.x, x = 100 + lane, half = lane < 16 ? 0xFFFF : 0xFFFF0000;
  auto give = [&](u32 result) { data[lane] = result, data += 32; };
  give(__shfl_sync(all, x, 5));
  give(__shfl_sync(all, x, 9, 8));
  give(__shfl_up_sync(all, x, 3));
  give(__shfl_down_sync(all, x, 2, 16));
  give(__shfl_xor_sync(all, u64(lane) << 32, 5) >> 32);
  give(__ballot_sync(all, lane % 2));
  u32 votes = __any_sync(all, lane == 7);
  votes |= __any_sync(all, false) << 1;
  votes |= __all_sync(all, lane != 7) << 2;
  give(votes | __all_sync(all, true) << 3);
  give(__match_any_sync(all, lane / 4));
  give(__reduce_add_sync(all, x));
  give(__reduce_min_sync(all, int(lane) - 3));
  give(__reduce_max_sync(all, lane - 3));
  give(__reduce_add_sync(half, lane));
  give(__shfl_sync(half, x, 31));
  if (lane < 4) give(__ballot_sync(all, true));
}

KERNEL(votes) {
  data[0] = __syncthreads_count(threadIdx.x % 3 == 0);
  data[1] = __syncthreads_or(threadIdx.x == 2);
  data[2] = __syncthreads_or(false);
  data[3] = __syncthreads_and(true);
  data[4] = __syncthreads_and(threadIdx.x != 2);
}

KERNEL(count) {
  u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  data[((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x]++;
}

KERNEL(arrive) { data[1 + atomicAdd(data, 1)] = blockIdx.x * blockDim.x + threadIdx.x; }

template <class Sync>
__device__ void swap(u32* data, Sync sync) {
  auto& slots = ptxsort::shared<u32[64]>();
  slots[threadIdx.x] = threadIdx.x;
  sync();
  data[threadIdx.x] = slots[blockDim.x - 1 - threadIdx.x];
}
KERNEL(swap_with_barrier) { swap(data, [] { __syncthreads(); }); }
KERNEL(swap_with_warp_sync) { swap(data, [] { __syncwarp(); }); }
KERNEL(swap_without_sync) { swap(data, [] {}); }

KERNEL(fresh_shared) {
  __shared__ u32 word;
  data[2 * blockIdx.x] = atomicExch(&word, 0);
  data[2 * blockIdx.x + 1] = atomicExch(&ptxsort::shared<u32>(), 0);
}

KERNEL(relay) {
  while (atomicCAS(data, threadIdx.x, threadIdx.x + 1) != threadIdx.x) __nanosleep(20);
}

extern "C" __global__ void __launch_bounds__(2 * 32, 4) bounded(u32*) {}
extern "C" __global__ void padded(char, u64, short) {}

KERNEL(write_1) { data[1] = 1; }
KERNEL(write_64) { data[64] = 1; }
KERNEL(read_64) { data[0] = data[64]; }
KERNEL(write_before) { data[-1] = 1; }
KERNEL(overrun_dynamic_shared) { ptxsort::shared<u32[2]>()[1] = 1; }
KERNEL(misalign) { *reinterpret_cast<uint4*>(data + 1) = {}; }
KERNEL(wrong_mask) { __syncwarp(1); }
KERNEL(trap) { __trap(); }

KERNEL(overrun_static_shared) {
  __shared__ u32 slots[63];
  slots[threadIdx.x] = 1;
}

KERNEL(diverge) {
  if (threadIdx.x < 32) __syncthreads();
  else __syncthreads();
}

KERNEL(deadlock) {
  if (threadIdx.x == 3) __syncwarp();
  __syncthreads();
}

KERNEL(wait_for_ever) {
  while (!atomicOr(data, 0)) __nanosleep(20);
}
