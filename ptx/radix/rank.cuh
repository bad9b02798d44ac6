// Ranking: giving each item of a tile its place among those of its bin.
// A ranker takes slots that hold only a bin, fills in their ranks, and gives each
// thread the count of its own bin.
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
  template <int vt, u32 stride>
  PTXSORT_DEVICE u32 rank(Slot (&slot)[vt], Tile<vt, stride> tile, u32 own) {
    tile.each([&](int i) { slot[i] = {atomicAdd(&nextSlot[tile.has(i) ? slot[i].bits : maxBins], Slot::oneRank)}; });
    __syncthreads();
    if (own == noBin) return 0;
    const u32 count = nextSlot[own] / Slot::oneRank;
    nextSlot[own] = own;
    return count;
  }
};

// StableRanker ranks in the order of the tile's positions. Each half of a warp
// ranks its own stretch, item by item, in a row of cells of its own.
struct StableRanker {
  static constexpr u32 lanes = 16, rows = partitionThreads / lanes;

  // A cell's low half counts the row's keys of a bin. To its high half each adds
  // the bit of its lane, so what one step adds shows which lanes share the bin.
  alignas(16) u32 cell[rows][maxBins + 16];  // the two rows of a warp start in different banks
  u32 ofBin[maxBins];

  // The storage must be free after rank's first barrier, and is free again after
  // one past its last.
  template <int vt>
  PTXSORT_DEVICE u32 rank(Slot (&slot)[vt], Tile<vt, lanes> tile, u32 own, u32 bins) {
    u32* row = cell[threadIdx.x / lanes];
    const u32 lane = threadIdx.x % lanes, laneBit = 0x10000 << lane;
    __syncthreads();
    for (u32 bin = 4 * lane; bin < bins; bin += 4 * lanes) *reinterpret_cast<uint4*>(row + bin) = {};
    __syncwarp();
    tile.each([&](int i) {
      // Padding comes last in the tile, so in the last bin it disturbs no rank.
      const u32 bin = tile.has(i) ? slot[i].bits : bins - 1, before = row[bin];
      __syncwarp();
      atomicAdd(&row[bin], laneBit + 1);
      __syncwarp();
      const u32 lowerPeers = (row[bin] - before) & (laneBit - 0x10000);
      slot[i] = {opaque((before + __popc(lowerPeers)) * Slot::oneRank + bin)};
    });
    __syncthreads();

    // Each cell becomes the rank of its row's first key, as a slot holds it.
    if (u32 bin = threadIdx.x, total = 0; bin < bins) {
      unrolled<rows>([&](int r) {
        const u32 ofRow = cell[r][bin];
        cell[r][bin] = total, total += ofRow * Slot::oneRank;
      });
      ofBin[bin] = total / Slot::oneRank;
    }
    __syncthreads();
    tile.each([&](int i) { slot[i].bits = opaque(slot[i].bits + row[slot[i].bin()]); });
    return own == noBin ? 0 : ofBin[own] - (own == bins - 1 ? partitionThreads * vt - tile.count : 0);
  }
};

}  // namespace ptxsort::radix
