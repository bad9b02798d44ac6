// Merge path in global memory, where a search costs a trip to memory for each step.
#pragma once
#include "scan.cuh"

namespace ptxsort {

PTXSORT_DEVICE u32 bitLength(u64 x) { return 64 - __clzll(x); }

// teamMergePath is mergePath by teams of 1 << bits neighbouring lanes, each with a search
// of its own. All 32 lanes call it. With a probe for each lane, a step gains that many bits.
// Probes lie at multiples of a power of two, so searches share many through the cache.
// precedes(j, i) says whether b[j] goes strictly before a[i].
template <class Precedes>
PTXSORT_DEVICE u64 teamMergePath(u64 aCount, u64 bCount, u64 rank, u32 bits, Precedes precedes) {
  u32 lanes = 1u << bits, member = laneIndex() & (lanes - 1), team = allLanes >> (32 - lanes) << (laneIndex() - member);
  u64 lo = rank - lesser(rank, bCount), hi = lesser(rank, aCount), taken = 0;
  for (u32 shift = divideUp(warpMax(bitLength(hi)), bits) * bits; shift > 0;) {
    shift -= bits;
    u64 i = taken + (u64(member + 1) << shift) - 1;
    bool take = member + 1 < lanes && i < hi;
    if (take && i >= lo) take = !precedes(rank - 1 - i, i);
    taken += u64(__popc(__ballot_sync(allLanes, take) & team)) << shift;
  }
  return taken;
}

}  // namespace ptxsort
