// Bitonic sorting networks across a block. All nt threads make each call together.
#pragma once
#include "../common/network.cuh"
#include "../warp/scan.cuh"

namespace ptxsort {

// sortAcross sorts the integers in the registers of the first `threads` threads, so that
// they rise with the thread and then the item. Those are a power of two, and whole warps.
// It holds barriers, and exchange is free again on return.
template <class Word, int vt, int nt>
PTXSORT_DEVICE void sortAcross(Word (&items)[vt], u32 threads, Word (&exchange)[vt][nt]) {
  const u32 self = threadIdx.x;
  const bool busy = self < threads;
#pragma unroll 1
  for (u32 group = 1; group <= threads; group *= 2) {
    // Every other group must come out descending, so it sorts its items' complements.
    const Word flip = self & group ? ~Word(0) : 0;
    unrolled<vt>([&](int i) { items[i] ^= flip; });
    auto keep = [&](u32 gap, Word& mine, Word theirs) { mine = (theirs < mine) == !(self & gap) ? theirs : mine; };
    u32 gap = group / 2;
#pragma unroll 1
    for (; gap >= 32; gap /= 2) {
      if (busy) unrolled<vt>([&](int i) { exchange[i][self] = items[i]; });
      __syncthreads();
      if (busy) unrolled<vt>([&](int i) { keep(gap, items[i], exchange[i][self ^ gap]); });
      __syncthreads();
    }
    if (!busy) continue;
#pragma unroll 1
    for (; gap > 0; gap /= 2) unrolled<vt>([&](int i) { keep(gap, items[i], __shfl_xor_sync(allLanes, items[i], gap)); });
    sortNetwork(items);
    unrolled<vt>([&](int i) { items[i] ^= flip; });
  }
}

// sortShared sorts the first count items of a list in shared memory, which has get and
// put. Its comparators all point one way, so it needs no padding, and a short list takes
// few steps. It begins and ends with a barrier.
template <int nt, class List>
PTXSORT_DEVICE void sortShared(List list, u32 count) {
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
        const auto a = list.get(lo), b = list.get(hi);
        if (b < a) list.put(lo, b), list.put(hi, a);
      }
      // Up to a gap of 32, a warp keeps to its own ranges of 64 items.
      if (gap > 32 || (gap == 1 && run >= 32)) __syncthreads();
      else __syncwarp();
    }
  }
  __syncthreads();
}

}  // namespace ptxsort
