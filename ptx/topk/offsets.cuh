// Checking the segments' offsets, and finding those of their results. Each block
// has an equal share of them. A grid has at most nt blocks.
#pragma once
#include "../common/block.cuh"
#include "selection.cuh"

namespace ptxsort::topk {

// badShare stands for the results of a share with a bad offset.
constexpr u64 badShare = ~0ull;

// resultsBefore is the length of the result that ends at an offset, or badShare.
PTXSORT_DEVICE u64 resultsBefore(const Selection& s, u64 i) {
  const u64 begin = s.offsets[i - (i > 0)], end = s.offsets[i];
  return s.offsets.admit(begin, end) ? lesser(s.k, end - begin) : badShare;
}

// sumOverBlock gives each thread the sum up to its own x, and all the total. It
// holds barriers.
PTXSORT_DEVICE u64 sumOverBlock(u64 x, u64& total) {
  auto& scan = shared<BlockScan<u64>>();
  const u64 inclusive = scan.exclusiveSum(x) + x;
  total = warpSum(laneIndex() < nt / 32 ? scan.warpTotal[laneIndex()] : 0);
  __syncthreads();
  return inclusive;
}

PTXSORT_DEVICE Segment ownShare(const Selection& s) {
  const u64 begin = blockIdx.x * s.shareLength;
  return {begin, lesser(s.shareLength, s.offsets.length - begin)};
}

// measureShare ends with a barrier.
PTXSORT_DEVICE void measureShare(const Selection& s) {
  const Segment share = ownShare(s);
  u64 mine = 0, total;
  bool bad = false;
#pragma unroll 1
  for (u64 i = threadIdx.x; i < share.count; i += nt) {
    const u64 results = resultsBefore(s, share.begin + i);
    mine += results, bad |= results == badShare;
  }
  sumOverBlock(mine, total);
  if (__syncthreads_or(bad)) total = badShare;
  if (threadIdx.x == 0) s.shares[blockIdx.x] = total;
  __syncthreads();
}

// placeResults needs the shares measured by a grid like its own, unless that is a
// single block.
PTXSORT_DEVICE void placeResults(const Selection& s) {
  if (gridDim.x == 1) measureShare(s);
  const u64 theirs = threadIdx.x < gridDim.x ? s.shares[threadIdx.x] : 0;
  const bool refused = __syncthreads_or(theirs == badShare);
  if (blockIdx.x == 0 && threadIdx.x == 0) *s.refused = refused;
  if (refused) return;

  const Segment share = ownShare(s);
  u64 start, total;
  sumOverBlock(threadIdx.x < blockIdx.x ? theirs : 0, start);
#pragma unroll 1
  for (u64 done = 0; done < share.count; done += nt, start += total) {
    const u64 i = done + threadIdx.x;
    const u64 end = start + sumOverBlock(i < share.count ? resultsBefore(s, share.begin + i) : 0, total);
    if (i < share.count) s.topOffsets.set(share.begin + i, end);
  }
}

}  // namespace ptxsort::topk
