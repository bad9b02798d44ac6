// A join, once searches have found the range of b that matches each row of a. A scan
// counts the pairs. The expansion then follows the merge path of the rows' ends and the
// pairs' numbers, so each block has as much to do however skewed the keys are.
#pragma once
#include "../block/look_back.cuh"
#include "../common/async.cuh"
#include "../common/search.cuh"
#include "../warp/search.cuh"
#include "operands.cuh"

namespace ptxsort::sorted {

struct Join {
  Length rows;
  Integers lower, upper;  // each row's bounds in b
  u64* ends;              // the pairs of the rows up to and including each
  Count count;
  Integers left, right;
  Chain chain;
};

PTXSORT_DEVICE void countPairs(const Join& j) {
  constexpr u32 tile = joinThreads * joinRows;
  ChainedScan<u64>& scan = shared<ChainedScan<u64>>();
  const u64 rows = j.rows.get();
  const u32 tiles = tilesOf(rows, tile), ticket = scan.drawTile(j.chain);
  if (ticket >= tiles) return;

  // A warp's rows are neighbours, and its lanes take them in turn.
  const u64 first = u64(ticket) * tile + warpIndex() * 32 * joinRows + laneIndex();
  u64 ends[joinRows], warpPairs = 0;
  withElement(j.lower.size, [&](auto zero) {
    using Bound = decltype(zero);
    if (const u64 ahead = u64(ticket) * tile + prefetchBytes / 2 / sizeof(Bound); ahead + tile <= rows)
      prefetch(static_cast<Bound*>(j.lower.at) + ahead, tile), prefetch(static_cast<Bound*>(j.upper.at) + ahead, tile);
    unrolled<joinRows>([&](int k) {
      const u64 row = first + 32 * k;
      const Bound lower = row < rows ? static_cast<Bound*>(j.lower.at)[row] : 0, upper = row < rows ? static_cast<Bound*>(j.upper.at)[row] : 0;
      ends[k] = upper - lesser(lower, upper);
    });
  });
  unrolled<joinRows>([&](int k) {
    ends[k] = warpPairs + warpInclusiveSum(ends[k]);
    warpPairs = __shfl_sync(allLanes, ends[k], 31);
  });
  const u64 inEarlierWarps = scan.exclusiveSum(j.chain, laneIndex() == 31 ? warpPairs : 0);
  unrolled<joinRows>([&](int k) {
    if (first + 32 * k < rows) j.ends[first + 32 * k] = scan.before + inEarlierWarps + ends[k];
  });
  if (ticket == tiles - 1 && threadIdx.x == 0) j.count.set(scan.through);
}

struct JoinTile {
  u64 row[2];          // where it begins and ends
  u16 ends[joinTile];  // of the rows that end in it, counted from its first pair
};

PTXSORT_DEVICE void expandPairs(const Join& j) {
  JoinTile& tile = shared<JoinTile>();
  const u64 rows = j.rows.get(), pairs = *j.count.at;
  if (pairs == 0 || pairs > j.count.room) return;
  for (u64 begin = u64(blockIdx.x) * joinTile; begin < rows + pairs; begin += u64(gridDim.x) * joinTile) {
    const u64 end = lesser(begin + joinTile, rows + pairs);
    if (warpIndex() < 2) {
      const u64 rank = warpIndex() == 0 ? begin : end;
      const u64 row = teamPartitionPoint(rows, 5, [&](u64 i) { return i + j.ends[i] < rank; });
      if (laneIndex() == 0) tile.row[warpIndex()] = row;
    }
    __syncthreads();
    const u64 firstRow = tile.row[0], firstPair = begin - firstRow;
    const u32 rowCount = u32(tile.row[1] - firstRow), pairCount = u32(end - begin) - rowCount;
    prefetch(static_cast<const u8*>(j.upper.at) + firstRow * j.upper.size, rowCount * j.upper.size);
#pragma unroll 8
    for (u32 i = threadIdx.x; i < rowCount; i += joinThreads) tile.ends[i] = u16(j.ends[firstRow + i] - firstPair);
    __syncthreads();
#pragma unroll 1
    for (u32 i = threadIdx.x; i < pairCount; i += joinThreads) {
      const u64 pair = firstPair + i, row = firstRow + partitionPoint(0u, rowCount, [&](u32 k) { return tile.ends[k] <= i; });
      j.right.set(pair, j.upper[row] - (j.ends[row] - pair));
      j.left.set(pair, row);
    }
  }
}

}  // namespace ptxsort::sorted
