// What a block or a warp sorts in place of each key.
#pragma once
#include "../common/network.cuh"

namespace ptxsort {

template <class Ordinal, bool stable>
struct Entry {
  Ordinal ordinal;
  u32 source;  // if stable, its position in the tile before the sort, which breaks ties

  PTXSORT_DEVICE bool operator<(Entry other) const {
    using Wide = typename Choose<sizeof(Ordinal) == 4, u64, unsigned __int128>::Type;
    if constexpr (stable) return (Wide(ordinal) << 32 | source) < (Wide(other.ordinal) << 32 | other.source);
    else return ordinal < other.ordinal;
  }
};

template <class Ordinal, bool stable> constexpr int comparedBytes<Entry<Ordinal, stable>> = sizeof(Ordinal);

}  // namespace ptxsort
