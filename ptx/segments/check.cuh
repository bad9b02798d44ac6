// The first kernel of a segmented sort. It reads only the offsets.
#pragma once
#include "../radix/tile.cuh"
#include "batch.cuh"

namespace ptxsort::segments {

// firstSegmentOf searches for where a tile starts. Invalid offsets give nonsense,
// but are read within bounds.
PTXSORT_DEVICE u64 firstSegmentOf(const Batch& batch, u64 tile) {
  u64 lo = 0, hi = batch.segments();
  while (lo < hi) {
    const u64 middle = (lo + hi) / 2;
    if (batch.offsets[middle] + middle < tile * tileSteps) lo = middle + 1;
    else hi = middle;
  }
  return lo;
}

// checkBatch takes any grid. Its first threads search, while the others read on.
PTXSORT_DEVICE void checkBatch(const Batch& batch) {
  const Offsets& offsets = batch.offsets;
  const u64 thread = u64(blockIdx.x) * checkThreads + threadIdx.x, threads = u64(gridDim.x) * checkThreads;
  for (u64 tile = thread; batch.tiles > 0 && tile <= batch.tiles; tile += threads) batch.firstSegment[tile] = firstSegmentOf(batch, tile);

  constexpr int vt = 4;
  const u64 last = batch.segments();
  for (u64 first = thread; first < offsets.length; first += vt * threads) {
    u64 begin[vt], end[vt];
    withElement(offsets.size, [&](auto zero) {
      const auto* at = static_cast<const decltype(zero)*>(offsets.at);
      unrolled<vt>([&](int i) { begin[i] = at[lesser(first + i * threads, last)], end[i] = at[lesser(first + i * threads + 1, last)]; });
    });
    unrolled<vt>([&](int i) {
      if (!offsets.admit(begin[i], end[i]) && batch.refused) *batch.refused = 1;
    });
  }
}

}  // namespace ptxsort::segments
