// Batcher's sorting networks: odd-even ones in a thread's registers, and a bitonic
// one across threads. They are not stable, and take as long on any input.
#pragma once
#include "../common/warp.cuh"
#include "tuning.cuh"

namespace ptxsort::radix {

// orderPair is a network's comparator.
template <class T>
PTXSORT_DEVICE void orderPair(T& lower, T& upper) {
  // A minimum and a maximum of 64 bits would each make a comparison of their own.
  const T a = lower, b = upper;
  const bool swap = sizeof(Ordinal) == 8 ? opaque(b < a) : b < a;
  lower = swap ? b : a;
  upper = swap ? a : b;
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

template <int run = 1, class T, int n>
PTXSORT_DEVICE void sortNetwork(T (&items)[n]) {
  mergeNetwork<run>(items);
  if constexpr (2 * run < n) sortNetwork<2 * run>(items);
}

// sortAcross sorts the items of a block's first threads, so that each has vt
// neighbours in the order. Those threads are a power of two, and whole warps. All
// nt call it: it holds barriers, and exchange is free again on return.
template <class Word, int vt, int nt>
PTXSORT_DEVICE void sortAcross(Word (&items)[vt], u32 threads, Word (&exchange)[vt][nt]) {
  const u32 self = threadIdx.x;
  const bool busy = self < threads;
#pragma unroll 1
  for (u32 group = 1; group <= threads; group *= 2) {
    // Every other group is to descend, and so sorts its items' complements.
    const Word flip = self & group ? ~Word(0) : 0;
    unrolled<vt>([&](int i) { items[i] ^= flip; });
    auto keep = [&](u32 gap, Word& mine, Word theirs) { mine = (theirs < mine) == !(self & gap) ? theirs : mine; };
    u32 gap = group / 2;
#pragma unroll 1
    for (; gap >= 32; gap /= 2) {
      if (busy) unrolled<vt>([&](int i) { exchange[i][self] = items[i]; });
      __syncthreads();
      if (busy) unrolled<vt>([&](int i) { keep(gap, items[i], exchange[i][self ^ gap]); });
      __syncthreads();
    }
    if (!busy) continue;
#pragma unroll 1
    for (; gap > 0; gap /= 2) unrolled<vt>([&](int i) { keep(gap, items[i], __shfl_xor_sync(allLanes, items[i], gap)); });
    sortNetwork(items);
    unrolled<vt>([&](int i) { items[i] ^= flip; });
  }
}

}  // namespace ptxsort::radix
