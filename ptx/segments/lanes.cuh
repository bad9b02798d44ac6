// A bitonic sort across the registers of neighbouring lanes. Unlike sortAcross, it
// sorts many groups of different sizes at once, with no barrier. Its time does not
// depend on the keys.
#pragma once
#include "../common/warp.cuh"
#include "../radix/entry.cuh"
#include "../radix/network.cuh"
#include "tuning.cuh"

namespace ptxsort::segments {

// across is the entry of the lane whose index differs by an exclusive or.
template <bool stable>
PTXSORT_DEVICE Entry<stable> across(Entry<stable> mine, u32 bits) {
  return {__shfl_xor_sync(allLanes, mine.ordinal, bits), stable ? __shfl_xor_sync(allLanes, mine.source, bits) : 0u};
}

// keep is one lane's half of a comparator: the upper lane keeps the greater entry.
template <class T>
PTXSORT_DEVICE void keep(T& mine, T theirs, bool upper) {
  if ((theirs < mine) != upper) mine = theirs;
}

// sortBitonic sorts items that are a rotation of a rising and a falling run.
template <int gap, class T, int vt>
PTXSORT_DEVICE void sortBitonic(T (&items)[vt]) {
  unrolled<vt>([&](int i) {
    if (!(i & gap)) orderPair(items[i], items[i + gap]);
  });
  if constexpr (gap > 1) sortBitonic<gap / 2>(items);
}

// mergeLanes merges the sorted items of each group of lanes, so that they rise with
// the lane and then the item. A group's size is a power of two that divides its
// first lane. The whole warp calls it, and its groups may differ in size.
template <class T, int vt>
PTXSORT_DEVICE void mergeLanes(T (&items)[vt], u32 groupSize) {
#pragma unroll 1
  for (u32 width = 2; __any_sync(allLanes, width <= groupSize); width *= 2) {
    // Each item meets its mirror image in the other run, which leaves two bitonic halves.
    const bool merges = width <= groupSize, upper = laneIndex() & width / 2;
    unrolled<vt / 2>([&](int i) {
      const T mirrored = across(items[vt - 1 - i], width - 1), straight = across(items[i], width - 1);
      if (merges) keep(items[i], mirrored, upper), keep(items[vt - 1 - i], straight, upper);
    });
    // The rest changes nothing in a group that is sorted already.
#pragma unroll 1
    for (u32 gap = width / 4; gap > 0; gap /= 2)
      unrolled<vt>([&](int i) { keep(items[i], across(items[i], merges ? gap : 0), laneIndex() & gap); });
    sortBitonic<vt / 2>(items);
  }
}

}  // namespace ptxsort::segments
