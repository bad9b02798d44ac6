// Kernels that sort from the inside.
#include <ptxsort/kernel.cuh>
#include <ptxsort/sort.cuh>

constexpr unsigned sharedItems = 4096;

// Bytes ascend, which is the default. Words get a comparator, and descend.
struct Greater {
  PTXSORT_DEVICE bool operator()(int a, int b) const { return a > b; }
};

// sortWithBlock works in shared memory if the items fit, and else where they are.
template <class T, class Less>
PTXSORT_DEVICE void sortWithBlock(T* items, T* spare, unsigned n, Less less) {
  if (n > sharedItems) return ptxsort::blockSort(items, spare, n, less);
  __shared__ T near[2][sharedItems];
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) near[0][i] = items[i];
  ptxsort::blockSort(near[0], near[1], n, less);
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) items[i] = near[0][i];
}

extern "C" __global__ void __launch_bounds__(1) thread_int8(signed char* items, signed char* spare, unsigned n) {
  ptxsort::threadSort(items, spare, n);
}

extern "C" __global__ void __launch_bounds__(1) thread_int32(int* items, int* spare, unsigned n) {
  ptxsort::threadSort(items, spare, n, Greater{});
}

extern "C" __global__ void __launch_bounds__(256) block_int8(signed char* items, signed char* spare, unsigned n) {
  sortWithBlock(items, spare, n, ptxsort::Ascending{});
}

extern "C" __global__ void __launch_bounds__(256) block_int32(int* items, int* spare, unsigned n) {
  sortWithBlock(items, spare, n, Greater{});
}
