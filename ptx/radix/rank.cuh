// Ranking: giving each item of a tile its place among those of its bin.
// A ranker fills in the rank of each item's slot, and gives each thread the count
// of its own bin.
#pragma once
#include "tile.cuh"

namespace ptxsort::radix {

// Slot keeps an item's bin and rank in one register.
struct Slot {
  static constexpr u32 oneRank = 1 << 16;
  u32 bits;

  PTXSORT_DEVICE u32 bin() const { return bits % oneRank; }

  // A bin is too small to reach the bits that this shift keeps.
  template <u32 size>
  PTXSORT_DEVICE u32 rankTimes() const { return bits / (oneRank / size); }
};
static_assert(maxBins <= Slot::oneRank / sizeof(u64));

constexpr u32 noBin = maxBins;

// ownBin shares out the bins, in order, so that every warp has as few as can be:
// a warp starts its lanes' copies one after another.
PTXSORT_DEVICE u32 ownBin(u32 bins) {
  const u32 perWarp = divideUp<u32>(bins, partitionThreads / 32), bin = warpIndex() * perWarp + laneIndex();
  return laneIndex() < perWarp && bin < bins ? bin : noBin;
}

// AtomicRanker ranks in whatever order the atomics arrive.
struct AtomicRanker {
  u32 nextSlot[maxBins + 1];  // the last is for padding

  // clear prepares for the first tile, given a barrier in between.
  PTXSORT_DEVICE void clear() {
    if (threadIdx.x < maxBins) nextSlot[threadIdx.x] = threadIdx.x;
    if (threadIdx.x == 0) nextSlot[maxBins] = 0;
  }

  // rank holds one barrier, and needs another before its next call.
  template <int vt>
  PTXSORT_DEVICE u32 rank(Slot (&slot)[vt], Tile<vt, 32> tile, u32 own) {
    tile.each([&](int i) { slot[i] = {atomicAdd(&nextSlot[tile.has(i) ? slot[i].bits : maxBins], Slot::oneRank)}; });
    __syncthreads();
    if (own == noBin) return 0;
    const u32 count = nextSlot[own] / Slot::oneRank;
    nextSlot[own] = own;
    return count;
  }
};

// peersOf gives the lanes whose bin equals this lane's.
PTXSORT_DEVICE u32 peersOf(u32 bin) {
  u32 peers = allLanes;
#pragma unroll
  for (u32 bit = 1; bit < maxBins; bit *= 2) peers &= lanesAgreeing(bin, bit);
  return peers;
}

// StableRanker ranks in the order of a warp-striped tile's positions.
struct StableRanker {
  static constexpr int warps = partitionThreads / 32;
  alignas(16) u16 count[warps][maxBins];

  // The storage must be free after rank's first barrier, and is free again after
  // one past its last.
  template <int vt>
  PTXSORT_DEVICE u32 rank(Slot (&slot)[vt], Tile<vt, 32> tile, u32 own, u32 bins) {
    u16* row = count[warpIndex()];
    __syncthreads();
    for (u32 bin = 8 * laneIndex(); bin < bins; bin += 8 * 32) *reinterpret_cast<uint4*>(row + bin) = {};
    tile.each([&](int i) {
      // Padding comes last in the tile, so in the last bin it disturbs no rank.
      const u32 bin = tile.has(i) ? slot[i].bits : bins - 1, peers = peersOf(bin);
      __syncwarp();
      const u32 earlier = row[bin] + __popc(peers & ((1u << laneIndex()) - 1));
      __syncwarp();
      if (peers >> laneIndex() == 1) row[bin] = u16(earlier + 1);  // the bin's last lane
      slot[i] = {opaque(earlier * Slot::oneRank + bin)};
    });
    __syncthreads();

    u32 total = 0;
    if (own != noBin)
      unrolled<warps>([&](int warp) {
        const u32 ofWarp = count[warp][own];
        count[warp][own] = u16(total), total += ofWarp;
      });
    __syncthreads();
    tile.each([&](int i) { slot[i].bits = opaque(slot[i].bits + row[slot[i].bin()] * Slot::oneRank); });
    return own == bins - 1 ? total - (partitionThreads * vt - tile.count) : total;
  }
};

}  // namespace ptxsort::radix
