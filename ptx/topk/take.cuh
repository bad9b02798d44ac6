// Taking the first k of what the radix sort has put in order.
#pragma once
#include "selection.cuh"

namespace ptxsort::topk {

// takeSorted has a thread for each result. It takes any grid.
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
