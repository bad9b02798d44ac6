// Searches in global memory, by teams of 1 << bits neighbouring lanes.
#pragma once
#include "merge_path.cuh"

namespace ptxsort {

// teamPartitionPoint returns the first index below count for which holds is false, or
// count. All 32 lanes call it.
template <class Holds>
PTXSORT_DEVICE u64 teamPartitionPoint(u64 count, u32 bits, Holds holds) {
  return teamMergePath(count, count, count, bits, [&](u64, u64 i) { return !holds(i); });
}

// Team is the caller's place in a launch that gives each of its searches a team.
struct Team {
  u64 search;
  bool leads;

  PTXSORT_DEVICE static Team of(u32 bits) {
    const u64 thread = u64(blockIdx.x) * blockDim.x + threadIdx.x;
    return {thread >> bits, thread % (1u << bits) == 0};
  }
};

}  // namespace ptxsort
