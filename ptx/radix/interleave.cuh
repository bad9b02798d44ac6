// A small input is cut into runs, which the finish sorts into Spare. Each key
// then finds its place by searching all the runs. That is more work than a
// level, but it takes one launch rather than several.
#pragma once
#include "finish.cuh"

namespace ptxsort::radix {

// A block places one key for each lane, and each of its warps searches a few runs.
constexpr int interleaveKeys = 32;
constexpr int interleaveWarps = maxRuns / runsPerWarp;

struct InterleaveShared {
  u32 before[interleaveWarps][interleaveKeys];
};

// countBefore is how many keys of this warp's runs go before the key at a
// position. Ties go by position, so the key's own run is searched like the
// others. The searches advance together, which overlaps their loads.
PTXSORT_DEVICE u32 countBefore(const Sort& sort, u32 at) {
  const Key* keys = sort.keysAt(Spare);
  const u32 length = runLength(sort), first = warpIndex() * runsPerWarp * length;
  if (first >= sort.count) return 0;
  u32 before[runsPerWarp] = {}, total = 0;
  withOrdinal<Key>(sort.order, [&](auto ordinal) {
    const Ordinal mine = ordinal(keys[at]);
#pragma unroll 1
    for (u32 step = 1u << (31 - __clz(length)); step > 0; step /= 2)
      unrolled<runsPerWarp>([&](int r) {
        const u32 probe = first + r * length + before[r] + step - 1;
        const bool inside = (before[r] + step <= length) & (probe < u32(sort.count));
        const Ordinal theirs = ordinal(keys[inside ? probe : at]);
        if (inside & ((theirs < mine) | ((theirs == mine) & (probe < at)))) before[r] += step;
      });
  });
  unrolled<runsPerWarp>([&](int r) { total += before[r]; });
  return total;
}

PTXSORT_DEVICE void interleaveRuns(const Sort& sort) {
  auto& memory = shared<InterleaveShared>();
  const u32 at = blockIdx.x * interleaveKeys + laneIndex();
  if (at < sort.count) memory.before[warpIndex()][laneIndex()] = countBefore(sort, at);
  __syncthreads();
  if (at >= sort.count || warpIndex() > 0) return;

  u32 to = 0;
  unrolled<interleaveWarps>([&](int warp) { to += memory.before[warp][laneIndex()]; });
  if (sort.keepKeys) sort.keysAt(Output)[to] = sort.keysAt(Spare)[at];
  if (sort.values.size == 0) return;
  withElement(sort.values.size, [&](auto zero) {
    using T = decltype(zero);
    static_cast<T*>(sort.values.at[Output])[to] = static_cast<const T*>(sort.values.at[Spare])[at];
  });
}

}  // namespace ptxsort::radix
