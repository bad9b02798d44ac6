// Searches by one thread. Whatever the predicate answers, each ends within its bounds.
#pragma once
#include "base.cuh"

namespace ptxsort {

// partitionPoint returns the first index of [lo, hi) for which holds is false, or hi.
template <class Index, class Holds>
PTXSORT_DEVICE Index partitionPoint(Index lo, Index hi, Holds holds) {
#pragma unroll 1
  while (lo < hi) {
    const Index middle = (lo + hi) / 2;
    if (holds(middle)) lo = middle + 1;
    else hi = middle;
  }
  return lo;
}

// gallop is partitionPoint on [0, count), in a time that grows with the result alone.
template <class Index, class Holds>
PTXSORT_DEVICE Index gallop(Index count, Holds holds) {
  Index lo = 0, step = 1;
#pragma unroll 1
  for (; step <= count - lo && holds(lo + step - 1); step *= 2) lo += step;
  return partitionPoint(lo, lesser(lo + step - 1, count), holds);
}

}  // namespace ptxsort
