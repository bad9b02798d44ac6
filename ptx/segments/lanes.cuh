// A bitonic sort across the registers of neighbouring lanes. Its time does not
// depend on the keys.
#pragma once
#include "../common/warp.cuh"
#include "../radix/network.cuh"
#include "tuning.cuh"

namespace ptxsort::segments {

// Item is what gets sorted for a key. A stable one also knows its position in the
// tile, which breaks ties.
template <bool stable>
struct Item {
  Ordinal ordinal;
  u32 source;

  PTXSORT_DEVICE bool operator<(Item other) const {
    using Wide = typename Choose<sizeof(Ordinal) == 4, u64, unsigned __int128>::Type;
    if constexpr (stable) return (Wide(ordinal) << 32 | source) < (Wide(other.ordinal) << 32 | other.source);
    else return ordinal < other.ordinal;
  }

  // across is this item of the lane whose index differs by an exclusive or.
  PTXSORT_DEVICE Item across(u32 bits) const {
    return {__shfl_xor_sync(allLanes, ordinal, bits), stable ? __shfl_xor_sync(allLanes, source, bits) : 0u};
  }

  // keep becomes the greater of the two items if it is the upper one, or else the lesser.
  PTXSORT_DEVICE void keep(Item other, bool upper) {
    if ((other < *this) != upper) *this = other;
  }
};

// sortBitonic sorts items that are a rotation of a rising and a falling run.
template <int gap, class T, int vt>
PTXSORT_DEVICE void sortBitonic(T (&items)[vt]) {
  unrolled<vt>([&](int i) {
    if (i & gap) return;
    const T a = items[i], b = items[i + gap];
    items[i] = b < a ? b : a;
    items[i + gap] = b < a ? a : b;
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
      const T mirrored = items[vt - 1 - i].across(width - 1), straight = items[i].across(width - 1);
      if (merges) items[i].keep(mirrored, upper), items[vt - 1 - i].keep(straight, upper);
    });
    // The rest changes nothing in a group that is sorted already.
#pragma unroll 1
    for (u32 gap = width / 4; gap > 0; gap /= 2)
      unrolled<vt>([&](int i) { items[i].keep(items[i].across(merges ? gap : 0), laneIndex() & gap); });
    sortBitonic<vt / 2>(items);
  }
}

}  // namespace ptxsort::segments
