// Write combining: how the scatter gets a tile's runs out to memory.
//
// A write that covers part of a 32-byte sector costs the L2 cache several times
// a whole one, and a run of 30 keys has one at each end. So a block takes its
// chunk tile by tile, writes whole sectors only, and carries what is left of each
// run over to the next tile. Only the two ends of a chunk's run are partial.
#pragma once
#include "../common/bulk.cuh"
#include "rank.cuh"

namespace ptxsort::radix {

struct Sector {
  uint4 half[2];
};

constexpr u32 sectorBytes = sizeof(Sector);

// Run is what a thread knows of its bin, while a chunk is scattered.
struct Run {
  u32 bin;      // or noBin
  u64 begin;    // where in the array the chunk's keys of this bin go
  u32 earlier;  // how many the earlier tiles had
  u32 count;    // how many this tile has
};

struct Combiner {
  // Each run is staged at the offset within a sector that it has in memory.
  Sector stage[stageBytes / sectorBytes];
  u32 first[maxBins];  // the offset in the stage of each run's first element
  BlockScan<u32> scan;

  // room is how many elements of a size always fit the stage.
  PTXSORT_DEVICE static u32 room(u32 size, u32 bins) { return (stageBytes - 2 * (sectorBytes - size) * bins) / size; }

  // move writes a tile of one column to out. carry holds each bin's sector for
  // this column. It holds barriers, and writes to the stage after the first; the
  // stage is read until awaitCopySources returns. Once element is free, it calls
  // loadNext, whose loads then overlap the writes.
  template <class T, int vt, class LoadNext>
  PTXSORT_DEVICE void move(const T (&element)[vt], const Slot (&slot)[vt], Tile<vt, 32> tile, T* out, Run run, bool lastTile,
                           Sector* carry, LoadNext loadNext) {
    const u32 bin = run.bin;
    u8* to = reinterpret_cast<u8*>(out + run.begin + run.earlier);
    const u32 lead = bin != noBin ? u64(to) % sectorBytes : 0, bytes = lead + run.count * sizeof(T);
    awaitCopySources();
    Sector* mine = stage + scan.exclusiveSum(divideUp(bytes, sectorBytes));
    const u32 at = u32(mine - stage) * sectorBytes;
    if (lead > 0) *mine = carry[bin];
    if (bin != noBin) first[bin] = at + lead;
    __syncthreads();

    u8* staged = reinterpret_cast<u8*>(stage);
    inGroups<vt>([&](int g) {
      u32 offset[itemGroup];
      unrolled<itemGroup>([&](int i) { offset[i] = first[slot[g + i].bin()] + slot[g + i].template rankTimes<sizeof(T)>(); });
      unrolled<itemGroup>([&](int i) {
        if (tile.has(g + i)) *reinterpret_cast<T*>(staged + offset[i]) = element[g + i];
      });
    });
    offerToCopies();
    __syncthreads();

    loadNext();
    const u32 carried = u32(lesser<u64>(lead, u64(run.earlier) * sizeof(T)));  // the rest of the lead is another chunk's
    copyRun<T>(to - lead - at, staged, at + lead - carried, at + (lastTile ? bytes : bytes - bytes % sectorBytes));
    if (bytes % sectorBytes != 0) carry[bin] = mine[bytes / sectorBytes];
  }
};

}  // namespace ptxsort::radix
