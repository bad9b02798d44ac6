// The sorts of <ptxsort/sort.cuh>, in the default order. A block of one thread
// makes the sequential one.
#include <ptxsort/sort.cuh>

#include "rows.cuh"

template <class T>
PTXSORT_DEVICE void sortInside(T* items, T* spare, unsigned n) {
  if (blockDim.x == 1) ptxsort::threadSort(items, spare, n);
  else ptxsort::blockSort(items, spare, n);
}

extern "C" __global__ void sort_rows(void* items, void* spare, unsigned n) {
  sortInside(static_cast<Row<16>*>(items), static_cast<Row<16>*>(spare), n);
}

extern "C" __global__ void sort_floats(void* items, void* spare, unsigned n) {
  sortInside(static_cast<float*>(items), static_cast<float*>(spare), n);
}
