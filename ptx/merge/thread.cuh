// Merging and sorting by one thread. Whatever less answers, each function ends
// and stays within its bounds.
#pragma once
#include "copy.cuh"

namespace ptxsort::merge {

// mergePath returns how many of the first `rank` items of the stable merge of a
// and b come from a.
template <class Item, class Index, class Less>
PTXSORT_DEVICE Index mergePath(const Item* a, Index aCount, const Item* b, Index bCount, Index rank, Less less) {
  Index lo = rank - lesser(rank, bCount), hi = lesser(rank, aCount);
  while (lo < hi) {
    Index middle = (lo + hi) / 2;
    if (less(b[rank - 1 - middle], a[middle])) hi = middle;
    else lo = middle + 1;
  }
  return lo;
}

// serialMerge fills out from the ranges [a, aEnd) and [b, bEnd) of shared addresses,
// and returns how far it got in the first. To do without branches it compares up to
// vt items past either end, and once both ranges are used up it fills out with those.
template <class Item, int vt, class Less>
PTXSORT_DEVICE u32 serialMerge(Item (&out)[vt], u32 a, u32 aEnd, u32 b, u32 bEnd, Less less) {
  constexpr u32 size = sizeof(Item);
  Item x = *sharedAt<Item>(a), y = *sharedAt<Item>(b);
#pragma unroll
  for (int k = 0; k < vt; k++) {
    bool second = (b < bEnd) & ((a >= aEnd) | less(y, x));
    out[k] = second ? y : x;
    // One load for both sides meets fewer bank conflicts than one for each.
    Item next = sharedAt<Item>(second ? b : a)[1];
    x = second ? x : next;
    y = second ? next : y;
    a = second ? a : a + size;
    b = second ? b + size : b;
  }
  return a;
}

// threadSort sorts the first count items, which stay in registers. It swaps only
// neighbours, which makes it stable. Unless count is 0, it compares all vt.
template <class Item, int vt, class Less>
PTXSORT_DEVICE void threadSort(Item (&items)[vt], u32 count, Less less) {
#pragma unroll 1
  for (u32 round = 0; round < count; round += 2) {
#pragma unroll
    for (u32 parity = 0; parity < 2; parity++) {
#pragma unroll
      for (u32 k = parity; k + 1 < vt; k += 2) {
        Item x = items[k], y = items[k + 1];
        bool swap = (k + 1 < count) & less(y, x);
        items[k] = swap ? y : x;
        items[k + 1] = swap ? x : y;
      }
    }
  }
}

}  // namespace ptxsort::merge
