// Checking the segments' offsets, and finding those of their results. Each block
// takes an equal range of them. A grid has at most nt blocks.
#pragma once
#include "../block/scan.cuh"
#include "selection.cuh"

namespace ptxsort::topk {

// badOffset stands in for a number of results, where an offset is invalid.
constexpr u64 badOffset = ~0ull;

// resultsBefore is the length of the result that ends at an offset, or badOffset.
PTXSORT_DEVICE u64 resultsBefore(const Selection& s, u64 i) {
  const u64 begin = s.offsets[i - (i > 0)], end = s.offsets[i];
  return s.offsets.check(begin, end) ? lesser(s.k, end - begin) : badOffset;
}

// sumOverBlock gives each thread the sum up to its own x, and all the total. It
// holds barriers.
PTXSORT_DEVICE u64 sumOverBlock(u64 x, u64& total) {
  auto& scan = shared<BlockScan<u64>>();
  const u64 inclusive = scan.exclusiveSum(x) + x;
  total = scan.sumOfWarps(nt / 32);
  __syncthreads();
  return inclusive;
}

// OwnOffsets is the range of offsets that this block takes.
struct OwnOffsets {
  u64 begin, count;

  PTXSORT_DEVICE OwnOffsets(const Selection& s) : begin(blockIdx.x * s.blockOffsets), count(lesser(s.blockOffsets, s.offsets.length - begin)) {}
};

// measureResults counts the results of the block's offsets. It ends with a barrier.
PTXSORT_DEVICE void measureResults(const Selection& s) {
  const OwnOffsets own(s);
  u64 mine = 0, total;
  bool bad = false;
#pragma unroll 1
  for (u64 i = threadIdx.x; i < own.count; i += nt) {
    const u64 results = resultsBefore(s, own.begin + i);
    mine += results, bad |= results == badOffset;
  }
  sumOverBlock(mine, total);
  if (__syncthreads_or(bad)) total = badOffset;
  if (threadIdx.x == 0) s.blockResults[blockIdx.x] = total;
  __syncthreads();
}

// placeResults follows measureResults in a grid of the same size, unless that is a
// single block.
PTXSORT_DEVICE void placeResults(const Selection& s) {
  if (gridDim.x == 1) measureResults(s);
  const u64 theirs = threadIdx.x < gridDim.x ? s.blockResults[threadIdx.x] : 0;
  const bool refused = __syncthreads_or(theirs == badOffset);
  if (blockIdx.x == 0 && threadIdx.x == 0) *s.refused = refused;
  if (refused) return;

  const OwnOffsets own(s);
  u64 start, total;
  sumOverBlock(threadIdx.x < blockIdx.x ? theirs : 0, start);
#pragma unroll 1
  for (u64 done = 0; done < own.count; done += nt, start += total) {
    const u64 i = done + threadIdx.x;
    const u64 end = start + sumOverBlock(i < own.count ? resultsBefore(s, own.begin + i) : 0, total);
    if (i < own.count) s.topOffsets.set(own.begin + i, end);
  }
}

}  // namespace ptxsort::topk
