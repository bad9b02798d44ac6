// Finishing segments, a block for each.
#pragma once
#include "long.cuh"

namespace ptxsort::topk {

// sortBlockList sorts the block's first count entries. It is a bitonic network
// whose comparators all point one way, so that it needs no padding, and it works in
// shared memory, so that a short list takes few steps. It begins and ends with a barrier.
PTXSORT_DEVICE void sortBlockList(u32 count) {
  const List list = blockList();
  __syncthreads();
#pragma unroll 1
  for (u32 run = 1; run < count; run *= 2) {
#pragma unroll 1
    for (u32 gap = run; gap > 0; gap /= 2) {
#pragma unroll 1
      for (u32 lo = 2 * threadIdx.x - (threadIdx.x & (gap - 1)), pair = threadIdx.x; lo < count;
           pair += nt, lo = 2 * pair - (pair & (gap - 1))) {
        const u32 hi = lo ^ (gap == run ? 2 * gap - 1 : gap);
        if (hi >= count) continue;
        const Entry a = list.get(lo), b = list.get(hi);
        if (b < a) list.put(lo, b), list.put(hi, a);
      }
      // Up to a gap of 32, a warp keeps to its own stretches of 64 entries.
      if (gap > 32 || (gap == 1 && run >= 32)) __syncthreads();
      else __syncwarp();
    }
  }
  __syncthreads();
}

// finishSegments takes any grid. k is at most half a block's room.
PTXSORT_DEVICE void finishSegments(const Selection& s) {
  if (s.halted()) return;
#pragma unroll 1
  for (u64 i = blockIdx.x; i < s.segments; i += gridDim.x) {
    const Segment segment = s.segment(i);
    const u32 k = u32(lesser(s.k, segment.count));
    if (k == 0) continue;
    const u64 to = s.topOffsets[i];
    Stretch stretch = s.keysOf(segment);
    if (segment.count >= s.longFrom)
      if (const LongSegment sifted(s, segment); sifted.lucky(k)) stretch = sifted.candidates.first(*sifted.tally);

    sortBlockList(gather(stretch, k, blockList(), s.blockMargin(), s.seedFor(nt)));
#pragma unroll 1
    for (u32 j = threadIdx.x; j < k; j += nt) s.write(to + j, blockList().positions[j]);
    __syncthreads();
  }
}

}  // namespace ptxsort::topk
