// Writing the results of segments: by a block that selects and sorts each, or from
// what the radix sort has put in order.
#pragma once
#include "../block/network.cuh"
#include "long.cuh"

namespace ptxsort::topk {

// finishSegments takes any grid. k is at most half a block's room.
PTXSORT_DEVICE void finishSegments(const Selection& s) {
  if (s.halted()) return;
#pragma unroll 1
  for (u64 i = blockIdx.x; i < s.segments; i += gridDim.x) {
    const Segment segment = s.segment(i);
    const u32 k = u32(lesser(s.k, segment.count));
    if (k == 0) continue;
    const u64 to = s.topOffsets[i];
    Input input = s.keysOf(segment);
    if (segment.count >= s.longFrom)
      if (const LongSegment filtered(s, segment); filtered.holdsFirst(k)) input = filtered.candidates.first(*filtered.tally);

    sortShared<nt>(blockList(), selectInBlock(input, k, blockList(), blockMarginRatio * s.margin, s.seedFor(nt)));
#pragma unroll 1
    for (u32 j = threadIdx.x; j < k; j += nt) s.write(to + j, blockList().positions[j]);
    __syncthreads();
  }
}

// takeSorted has a thread for each result, and takes any grid.
PTXSORT_DEVICE void takeSorted(const Selection& s) {
  if (s.halted()) return;
  const u64 total = s.resultOffset(s.segments);
#pragma unroll 1
  for (u64 at = u64(blockIdx.x) * nt + threadIdx.x; at < total; at += u64(gridDim.x) * nt) {
    // No segment has more than k results, which leaves nothing to search if all have.
    u64 lo = at / s.k, hi = s.segments - 1 - (total - 1 - at) / s.k;
    while (lo < hi) {
      const u64 middle = (lo + hi + 1) / 2;
      if (s.resultOffset(middle) <= at) lo = middle;
      else hi = middle - 1;
    }
    const u64 from = s.segment(lo).begin + at - s.resultOffset(lo);
    s.write(at, s.sorted.at ? s.sorted[from] : from);
  }
}

}  // namespace ptxsort::topk
