// Batcher's odd-even networks, on an array in one thread's registers. They are
// not stable.
#pragma once
#include "../common/base.cuh"

namespace ptxsort::radix {

// mergeNetwork merges each pair of neighbouring sorted runs. Their length is a
// power of two, though the last run may fall short.
template <int run, int gap = run, class T, int n>
PTXSORT_DEVICE void mergeNetwork(T (&items)[n]) {
  static_assert((run & (run - 1)) == 0);
#pragma unroll
  for (int i = 0; i + gap < n; i++)
    if (i / gap % 2 == (gap == run ? 0 : 1) && i / (2 * run) == (i + gap) / (2 * run)) {
      const T a = items[i], b = items[i + gap];
      items[i] = b < a ? b : a;
      items[i + gap] = b < a ? a : b;
    }
  if constexpr (gap > 1) mergeNetwork<run, gap / 2>(items);
}

template <int run = 1, class T, int n>
PTXSORT_DEVICE void sortNetwork(T (&items)[n]) {
  mergeNetwork<run>(items);
  if constexpr (2 * run < n) sortNetwork<2 * run>(items);
}

}  // namespace ptxsort::radix
