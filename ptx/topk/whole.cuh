// What follows the filter for a whole input, whose candidates have the GPU to
// themselves.
#pragma once
#include "long.cuh"

namespace ptxsort::topk {

// collect puts the candidates in [lo, hi) into the block's list, and counts them in
// count, and those before them in start. It begins and ends with a barrier.
PTXSORT_DEVICE void collect(List candidates, u32 count, Entry lo, Entry hi) {
  constexpr int atOnce = 8;
  auto& memory = shared<Shared>();
  __syncthreads();
  if (threadIdx.x == 0) memory.count = memory.start = 0;
  __syncthreads();
  u32 before = 0;
#pragma unroll 1
  for (u32 at = threadIdx.x; at < count; at += atOnce * nt) {
    Entry entry[atOnce];
    unrolled<atOnce>([&](int i) { entry[i] = at + i * nt < count ? candidates.get(at + i * nt) : Entry::last(); });
    unrolled<atOnce>([&](int i) {
      if (entry[i] < lo) before++;
      else if (entry[i] < hi) blockList().put(atomicAdd(&memory.count, 1u), entry[i]);
    });
  }
  before = warpSum(before);
  if (laneIndex() == 0) atomicAdd(&memory.start, before);
  __syncthreads();
}

// rankBucket writes those of the candidates in [lo, end) that are among the first k.
// Each finds its place by counting. A bucket too large for the block's list is cut
// at one of its entries. It holds barriers.
PTXSORT_DEVICE void rankBucket(const Selection& s, List candidates, u32 count, Entry lo, Entry end) {
  const auto& memory = shared<Shared>();
  const List list = blockList();
#pragma unroll 1
  for (Entry hi = end; lo < end;) {
    collect(candidates, count, lo, hi);
    if (memory.start >= s.k) return;
    if (memory.count > s.bucketRoom) {
      hi = greater(list.get(0), list.get(1));
      continue;
    }
#pragma unroll 1
    for (u32 i = threadIdx.x; i < memory.count; i += nt) {
      const Entry mine = list.get(i);
      u32 rank = memory.start;
#pragma unroll 4
      for (u32 other = 0, all = memory.count; other < all; other++) rank += list.get(other) < mine;
      if (rank < s.k) s.write(rank, mine.position);
    }
    lo = hi, hi = end;
  }
}

// rankCandidates cuts the candidates into buckets at up to nt of them, and gives
// each bucket a block. Every block reads them all, which is more work than a sort,
// but takes one launch. It holds barriers.
PTXSORT_DEVICE void rankCandidates(const Selection& s, List candidates, u32 count, u32 blocks) {
  const u32 buckets = lesser<u32>(divideUp(count, leastBucket), nt), step = count / buckets;
  auto splitter = [&](u32 i) { return i == 0 ? Entry{0, 0} : i < buckets ? candidates.get(i * step) : Entry::last(); };
#pragma unroll 1
  for (u32 bucket = blockIdx.x; bucket < buckets; bucket += blocks) {
    const Entry lo = splitter(bucket), mine = splitter(threadIdx.x);
    if (bucket > 0 && !(splitter(0) < lo)) continue;  // the first bucket starts there too
    const Entry next = foldLeast(lo < mine ? mine : Entry::last(), 1);
    if (threadIdx.x == 0) blockList().put(0, next);
    __syncthreads();
    rankBucket(s, candidates, count, lo, blockList().get(0));
    __syncthreads();
  }
}

// padCandidates fills the list with entries that go last, because the host plans
// its sort without knowing the tally.
PTXSORT_DEVICE void padCandidates(const Selection& s, List candidates, u32 count, u32 blocks) {
#pragma unroll 1
  for (u32 i = count + blockIdx.x * nt + threadIdx.x; i < candidates.room; i += blocks * nt)
    candidates.put(i, {Entry::last().ordinal, s.count + i});
}

// settleCandidates ranks them, or pads them if a sort follows. It takes any grid.
// If the threshold let too few or too many through, the first block selects again, alone.
PTXSORT_DEVICE void settleCandidates(const Selection& s) {
  const LongSegment all(s, {0, s.count});
  u32 count = *all.tally, blocks = gridDim.x;
  if (!all.holdsFirst(s.k)) {
    if (blockIdx.x > 0) return;
    count = selectInBlock(s.keysOf(all), u32(s.k), all.candidates, blockMarginRatio * s.margin, s.seedFor(nt)), blocks = 1;
  }
  if (s.sorted.at) padCandidates(s, all.candidates, count, blocks);
  else rankCandidates(s, all.candidates, count, blocks);
}

}  // namespace ptxsort::topk
