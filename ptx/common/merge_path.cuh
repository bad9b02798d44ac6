// Merge path: a stable merge of two runs, a and b, can be cut at any rank by a binary
// search, after which threads merge their ranges independently. Whatever the order
// answers, each function ends and stays within its bounds.
#pragma once
#include "memory.cuh"

namespace ptxsort {

// mergePath returns how many of the merge's first `rank` items come from a. A Run is a
// pointer, or anything else that can be indexed.
template <class Run, class Index, class Less>
PTXSORT_DEVICE Index mergePath(Run a, Index aCount, Run b, Index bCount, Index rank, Less less) {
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
    Item next = sharedAt<Item>(second ? b : a)[1];  // one load for both sides meets fewer bank conflicts than two
    x = second ? x : next, y = second ? next : y;
    a = second ? a : a + size, b = second ? b + size : b;
  }
  return a;
}

}  // namespace ptxsort
