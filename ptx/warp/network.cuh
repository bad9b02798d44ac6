// A bitonic sort across the registers of neighbouring lanes. It sorts for many teams
// of different sizes at once, with no barrier, and takes as long on any keys.
#pragma once
#include "../keys/entry.cuh"
#include "scan.cuh"

namespace ptxsort {

// shuffleXor gives the entry of the lane whose index is this one's with bits flipped.
template <class Ordinal, bool stable>
PTXSORT_DEVICE Entry<Ordinal, stable> shuffleXor(Entry<Ordinal, stable> mine, u32 bits) {
  return {__shfl_xor_sync(allLanes, mine.ordinal, bits), stable ? __shfl_xor_sync(allLanes, mine.source, bits) : 0u};
}

// keepOne is one lane's half of a comparator: the upper lane keeps the greater entry.
template <class T>
PTXSORT_DEVICE void keepOne(T& mine, T theirs, bool upper) {
  if ((theirs < mine) != upper) mine = theirs;
}

// mergeLanes merges the sorted items of each team of lanes, so that they rise with
// the lane and then the item. A team's size is a power of two that divides its
// first lane. The whole warp calls it, and its teams may differ in size.
template <class T, int vt>
PTXSORT_DEVICE void mergeLanes(T (&items)[vt], u32 teamSize) {
#pragma unroll 1
  for (u32 width = 2; __any_sync(allLanes, width <= teamSize); width *= 2) {
    // Each item meets its mirror image in the other run, which leaves two bitonic halves.
    const bool merges = width <= teamSize, upper = laneIndex() & width / 2;
    unrolled<vt / 2>([&](int i) {
      const T mirrored = shuffleXor(items[vt - 1 - i], width - 1), straight = shuffleXor(items[i], width - 1);
      if (merges) keepOne(items[i], mirrored, upper), keepOne(items[vt - 1 - i], straight, upper);
    });
    // The rest changes nothing in a team that is sorted already.
#pragma unroll 1
    for (u32 gap = width / 4; gap > 0; gap /= 2)
      unrolled<vt>([&](int i) { keepOne(items[i], shuffleXor(items[i], merges ? gap : 0), laneIndex() & gap); });
    sortBitonic<vt / 2>(items);
  }
}

}  // namespace ptxsort
