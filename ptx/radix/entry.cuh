// What a block or a warp sorts in place of each key.
#pragma once
#include "tuning.cuh"

namespace ptxsort::radix {

// A stable Entry also knows where among the block's keys it came from, which
// breaks ties.
template <bool stable>
struct Entry {
  Ordinal ordinal;
  u32 source;

  PTXSORT_DEVICE bool operator<(Entry other) const {
    using Wide = typename Choose<sizeof(Ordinal) == 4, u64, unsigned __int128>::Type;
    if constexpr (stable) return (Wide(ordinal) << 32 | source) < (Wide(other.ordinal) << 32 | other.source);
    else return ordinal < other.ordinal;
  }
};

}  // namespace ptxsort::radix
