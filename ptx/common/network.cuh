// Sorting networks in one thread's registers. They take as long on any input.
#pragma once
#include "base.cuh"

namespace ptxsort {

// comparedBytes is the size of the integer that decides a T's order.
template <class T> constexpr int comparedBytes = sizeof(T);

// orderPair is a network's comparator.
template <class T>
PTXSORT_DEVICE void orderPair(T& lower, T& upper) {
  // Without opaque, this becomes a minimum and a maximum, which at 64 bits compare twice.
  const T a = lower, b = upper;
  const bool swap = comparedBytes<T> == 8 ? opaque(b < a) : b < a;
  lower = swap ? b : a, upper = swap ? a : b;
}

// mergeNetwork merges each pair of neighbouring sorted runs. Their length is a
// power of two, though the last run may fall short.
template <int run, int gap = run, class T, int n>
PTXSORT_DEVICE void mergeNetwork(T (&items)[n]) {
  static_assert((run & (run - 1)) == 0);
#pragma unroll
  for (int i = 0; i + gap < n; i++)
    if (i / gap % 2 == (gap == run ? 0 : 1) && i / (2 * run) == (i + gap) / (2 * run)) orderPair(items[i], items[i + gap]);
  if constexpr (gap > 1) mergeNetwork<run, gap / 2>(items);
}

// sortNetwork is Batcher's odd-even merge sort.
template <int run = 1, class T, int n>
PTXSORT_DEVICE void sortNetwork(T (&items)[n]) {
  mergeNetwork<run>(items);
  if constexpr (2 * run < n) sortNetwork<2 * run>(items);
}

// sortBitonic sorts items that are a rotation of a rising and a falling run.
template <int gap, class T, int vt>
PTXSORT_DEVICE void sortBitonic(T (&items)[vt]) {
  unrolled<vt>([&](int i) {
    if (!(i & gap)) orderPair(items[i], items[i + gap]);
  });
  if constexpr (gap > 1) sortBitonic<gap / 2>(items);
}

// transpositionSort sorts the first count items. It swaps only neighbours, which makes
// it the one stable network here. Unless count is 0, it compares all vt.
template <class Item, int vt, class Less>
PTXSORT_DEVICE void transpositionSort(Item (&items)[vt], u32 count, Less less) {
#pragma unroll 1
  for (u32 round = 0; round < count; round += 2) {
#pragma unroll
    for (u32 parity = 0; parity < 2; parity++) {
#pragma unroll
      for (u32 k = parity; k + 1 < vt; k += 2) {
        Item x = items[k], y = items[k + 1];
        bool swap = (k + 1 < count) & less(y, x);
        items[k] = swap ? y : x, items[k + 1] = swap ? x : y;
      }
    }
  }
}

}  // namespace ptxsort
