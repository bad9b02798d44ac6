// Stable ranking of a tile by digit, within one block.
#pragma once
#include "tile.cuh"

namespace ptxsort::radix {

// Pair16 keeps two small numbers in one register.
struct Pair16 {
  u32 bits;

  PTXSORT_DEVICE static Pair16 of(u32 high, u32 low) { return {high << 16 | low}; }
  PTXSORT_DEVICE u32 high() const { return bits >> 16; }
  PTXSORT_DEVICE u32 low() const { return bits & 0xffff; }
};

struct BinExtent {
  u32 start, count;
};

template <int nt>
struct Ranker {
  static_assert(maxBins <= nt);
  static constexpr int warps = nt / 32;

  // Each warp has a row of cells, one for each bin.
  struct alignas(8) Cell {
    u32 lanes;  // those whose current item is in this bin
    u32 count;  // the warp's earlier items in this bin
  };
  Cell cell[warps * maxBins];
  BlockScan<u32> scan;

  // rank takes each item's bin in the high half of its slot, with a low half of
  // 0, and sets the low half to the item's position after a stable sort by bin.
  // Items are warp-striped. Thread t gets the extent of bin t. The storage must
  // be free on entry, and is free again after a further barrier.
  template <int vt>
  PTXSORT_DEVICE BinExtent rank(Pair16 (&slot)[vt], u32 bins) {
    Cell* row = cell + warpIndex() * bins;
    for (u32 bin = laneIndex(); bin < bins; bin += 32) row[bin] = {};
    const u32 lane = 1u << laneIndex();
#pragma unroll
    for (int i = 0; i < vt; i++) {
      Cell& mine = row[slot[i].high()];
      __syncwarp();
      atomicOr(&mine.lanes, lane);
      __syncwarp();
      Cell seen = mine;
      __syncwarp();
      u32 earlier = seen.count + __popc(seen.lanes & (lane - 1));
      if (seen.lanes >> laneIndex() == 1) mine = {0, earlier + 1};  // the bin's last lane
      slot[i].bits = opaque(slot[i].bits + earlier);
    }
    __syncthreads();

    u32 count = 0;
    if (threadIdx.x < bins)
      for (int warp = 0; warp < warps; warp++) count += cell[warp * bins + threadIdx.x].count;
    u32 start = scan.exclusiveSum(count);
    if (threadIdx.x < bins)
      for (u32 warp = 0, at = start; warp < warps; warp++) {
        Cell& c = cell[warp * bins + threadIdx.x];
        u32 ofWarp = c.count;
        c.count = at, at += ofWarp;
      }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < vt; i++) slot[i].bits = opaque(slot[i].bits + row[slot[i].high()].count);
    return {start, count};
  }
};

}  // namespace ptxsort::radix
