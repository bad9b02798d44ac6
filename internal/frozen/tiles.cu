// Kernels whose launchers use all that generated code asks of the library.
#include <ptxsort/kernel.cuh>
#include <ptxsort/sort.cuh>

// More than the 48 KiB that need no opting in.
constexpr unsigned tile = PTXSORT_LARGE_SHARED ? 8000 : 7000;
struct Storage { int items[tile], spare[tile]; };

// sort_tiles sorts each block's tile of the n items.
extern "C" __global__ void __launch_bounds__(128) sort_tiles(int* items, unsigned n) {
  Storage& near = ptxsort::shared<Storage>();
  const unsigned first = blockIdx.x * tile, count = ptxsort::lesser(tile, n - first);
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) near.items[i] = items[first + i];
  ptxsort::blockSort(near.items, near.spare, count);
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) items[first + i] = near.items[i];
}

struct Line { signed char slope; int offset; };

// map leaves its block size to the caller.
extern "C" __global__ void map(int* items, Line line, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) items[i] = items[i] * line.slope + line.offset;
}

PTXSORT_CONSTANT(sort_tiles_shared, sizeof(Storage));
PTXSORT_CONSTANT(tile, tile);
