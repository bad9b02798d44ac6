// Ranking: finding where each item of a tile goes, once it is grouped by bin.
//
// A ranker lies in shared memory, of which it takes bytes(bins). After clear,
// each thread calls rank for its batches of items in turn, and keeps the tags that it gets.
// After a barrier, the owner of each bin reads its count, and says where it starts.
// After another, position turns a tag into that start plus the item's rank. Padding
// goes in an extra bin after the last, and its positions are meaningless.
//
// A tag is a bin and a rank. A start or a position is one for the key and one for the value.
#pragma once
#include "../common/halves.cuh"
#include "sort.cuh"

namespace ptxsort::radix {

constexpr u32 noBin = maxBins;

// ownBin is the bin that this thread owns, or noBin. Bins are spread evenly over the
// warps, in order, because a warp starts its lanes' bulk stores one after another.
PTXSORT_DEVICE u32 ownBin(u32 bins) {
  const u32 perWarp = divideUp<u32>(bins, partitionThreads / 32), bin = warpIndex() * perWarp + laneIndex();
  return laneIndex() < perWarp && bin < bins ? bin : noBin;
}

// AtomicRanker ranks in whatever order the atomics arrive. It is for keys alone.
class AtomicRanker {
 public:
  static constexpr u32 lanes = 32;  // that share a range of the tile

  PTXSORT_DEVICE static u32 bytes(u32 bins) { return 2 * (bins + 1) * sizeof(u32); }
  PTXSORT_DEVICE AtomicRanker(u8* memory, u32 bins) : nextTag(reinterpret_cast<u32*>(memory)), first(nextTag + bins + 1) {}

  // clear is needed only for a chunk's first tile, and a barrier after it.
  PTXSORT_DEVICE void clear(u32 bins) const {
    if (threadIdx.x < bins) nextTag[threadIdx.x] = threadIdx.x;
    if (threadIdx.x == 0) nextTag[bins] = 0;
  }

  // Lanes that share a bin would queue up for its counter. So if many have that of the warp's
  // first item, as with a frequent key or ordered input, its items count themselves by votes.
  template <int n>
  PTXSORT_DEVICE void rank(const u32 (&bin)[n], Halves (&tag)[n]) const {
    constexpr int manyAlike = 12;  // lanes
    const u32 common = __shfl_sync(allLanes, bin[0], 0);
    if (__popc(__ballot_sync(allLanes, bin[0] == common)) < manyAlike) return unrolled<n>([&](int i) { tag[i] = take(bin[i], 1); });

    const u32 lane = opaque(threadIdx.x) % 32, lower = (1u << lane) - 1;
    u32 taken = 0;
    unrolled<n>([&](int i) {
      const u32 alike = __ballot_sync(allLanes, bin[i] == common);
      tag[i] = bin[i] == common ? Halves::of(0, taken + __popc(alike & lower)) : take(bin[i], 1);
      taken += __popc(alike);
    });
    const u32 firstTag = __shfl_sync(allLanes, lane == 0 ? take(common, taken).bits : 0, 0);
    unrolled<n>([&](int i) { tag[i].bits += bin[i] == common ? firstTag : 0; });
  }

  PTXSORT_DEVICE u32 count(u32 bin) const { return Halves{nextTag[bin]}.high(); }
  PTXSORT_DEVICE void start(u32 bin, Halves at) const { first[bin] = at.low(), nextTag[bin] = bin; }
  PTXSORT_DEVICE Halves position(Halves tag) const { return {first[tag.low()] + tag.high()}; }

 private:
  // take returns the first of so many consecutive tags.
  PTXSORT_DEVICE Halves take(u32 bin, u32 items) const { return {atomicAdd(&nextTag[bin], Halves::of(0, items).bits)}; }

  u32 *nextTag, *first;
};

// StableRanker ranks in the order of the tile's positions. Each half of a warp
// ranks its own range, item by item, in a row of cells of its own.
class StableRanker {
 public:
  static constexpr u32 lanes = 16;

  __host__ PTXSORT_DEVICE static constexpr u32 bytes(u32 bins) { return (bins + 1) * binBytes; }
  PTXSORT_DEVICE StableRanker(u8* memory, u32)
      : cells(memory), ownRow(opaque(offsetOf(opaque(threadIdx.x) / lanes))), laneBit(0x10000 << opaque(threadIdx.x) % lanes) {}

  PTXSORT_DEVICE void clear(u32 bins) const {
    __syncwarp();
    for (u32 bin = threadIdx.x % lanes; bin < bins; bin += lanes) cell(bin, ownRow) = 0;
    __syncwarp();
  }

  // A cell's low half counts the row's keys of a bin. To its high half each adds
  // the bit of its lane, so what one step adds shows which lanes share the bin.
  template <int n>
  PTXSORT_DEVICE void rank(const u32 (&bin)[n], Halves (&tag)[n]) const {
    unrolled<n>([&](int i) {
      const u32 before = cell(bin[i], ownRow);
      __syncwarp();
      atomicAdd(&cell(bin[i], ownRow), laneBit + 1);
      __syncwarp();
      const u32 lowerPeers = (cell(bin[i], ownRow) - before) & (laneBit - 0x10000);
      tag[i] = Halves::of(bin[i], before + __popc(lowerPeers));
    });
  }

  PTXSORT_DEVICE u32 count(u32 bin) const {
    Halves total{};
    unrolled<rows>([&](int row) { total.bits += cellsOf(bin)[offsetOf(row) / 4]; });
    return total.low();
  }

  // Each cell becomes the position of its row's first item.
  PTXSORT_DEVICE void start(u32 bin, Halves at) const {
    unrolled<rows>([&](int row) {
      u32& ofRow = cellsOf(bin)[offsetOf(row) / 4];
      const u32 count = Halves{ofRow}.low();
      ofRow = at.bits, at.bits += count * inBoth;
    });
  }

  PTXSORT_DEVICE Halves position(Halves tag) const { return {cell(tag.low(), ownRow) + tag.high() * inBoth}; }

 private:
  static constexpr u32 rows = partitionThreads / lanes, inBoth = 0x10001;

  // A bin's cells lie together. Neighbouring bins start a bank apart, and the two
  // rows of a warp 16 banks.
  static constexpr u32 binBytes = (rows + 1) * 4;
  PTXSORT_DEVICE static constexpr u32 offsetOf(u32 row) { return (row / 2 + row % 2 * (rows / 2)) * 4; }

  PTXSORT_DEVICE u32* cellsOf(u32 bin) const { return &cell(bin, 0); }
  PTXSORT_DEVICE u32& cell(u32 bin, u32 rowOffset) const { return *reinterpret_cast<u32*>(cells + (bin * binBytes + rowOffset)); }

  u8* cells;
  u32 ownRow, laneBit;
};

}  // namespace ptxsort::radix
