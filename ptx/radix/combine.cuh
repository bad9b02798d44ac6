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
  u32 earlier;  // how many of its keys the earlier tiles had
  u32 count;    // how many this tile has
};

struct Combiner {
  // Each run is staged at the offset within a sector that it has in memory.
  Sector stage[stageBytes / sectorBytes];
  u32 first[maxBins];  // the offset in the stage of each run's first element
  BlockScan<u32> scan;

  // room is how many elements of a size always fit the stage.
  PTXSORT_DEVICE static u32 room(u32 size, u32 bins) { return (stageBytes - 2 * (sectorBytes - size) * bins) / size; }

  // stageTile groups a tile of one column by bin. target is where the chunk's run
  // of this thread's bin begins, and carry holds each bin's sector for the column.
  // It writes to the stage only after its first barrier, and ends with another.
  template <class T, int vt, u32 stride>
  PTXSORT_DEVICE void stageTile(const T (&element)[vt], const Slot (&slot)[vt], Tile<vt, stride> tile, const T* target, Run run,
                                const Sector* carry) {
    const u32 lead = run.bin == noBin ? 0 : u64(target + run.earlier) % sectorBytes;
    awaitCopySources();
    const u32 sector = scan.exclusiveSum(divideUp<u32>(lead + run.count * sizeof(T), sectorBytes));
    if (lead > 0) stage[sector] = carry[run.bin];
    if (run.bin != noBin) first[run.bin] = sector * sectorBytes + lead;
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
  }

  // writeRuns writes the staged runs' whole sectors, and keeps the rest in carry,
  // unless the tile is the last. The stage is read until awaitCopySources returns.
  template <class T>
  PTXSORT_DEVICE void writeRuns(T* target, Run run, bool lastTile, Sector* carry) const {
    const u32 begin = run.bin == noBin ? 0 : first[run.bin], end = begin + run.count * sizeof(T);
    // Of the first sector, what was not carried over is another chunk's.
    const u32 carried = u32(lesser<u64>(begin % sectorBytes, u64(run.earlier) * sizeof(T)));
    copyRun<T>(reinterpret_cast<u8*>(target + run.earlier) - begin, reinterpret_cast<const u8*>(stage), begin - carried,
               lastTile ? end : end - end % sectorBytes);
    if (end % sectorBytes != 0) carry[run.bin] = stage[end / sectorBytes];
  }
};

}  // namespace ptxsort::radix
