// Write combining: how the scatter writes bursts, which are one tile's elements of one bin.
//
// A write that covers part of a 32-byte sector costs the L2 cache several times
// a whole one, and a burst of 30 keys has one at each end. So a block writes whole
// sectors only, and carries what is left of each burst over to the bin's next.
// Only a bin's first and last sectors in a chunk are partial.
#pragma once
#include "../warp/copy.cuh"

namespace ptxsort::radix {

// A stage is the shared memory that holds one column of a tile, burst after burst.
// Each takes whole vectors, and begins with the bytes carried over to it.
constexpr u32 sectorBytes = 2 * vectorBytes;

// stageSlack is the most bytes that a burst takes beyond those of its elements.
PTXSORT_DEVICE u32 stageSlack(u32 size) { return size == 0 ? 0 : (sectorBytes - size) + (vectorBytes - size); }

enum Side { Keys, Values };

// Cursor is what a block keeps for a bin, from tile to tile.
struct Cursor {
  uint4 carry[2][2];  // by Side
  u64 next;           // where in the array this tile's burst goes
  u16 count;          // its length
  u16 earlier;        // the length of all earlier bursts, counted only up to sectorBytes
  u16 vector[2];      // where it starts in each stage

  PTXSORT_DEVICE void open(u64 first) { next = first, count = earlier = 0; }
  PTXSORT_DEVICE void advance(u32 nextCount) { next += count, earlier = u16(lesser<u32>(earlier + count, sectorBytes)), count = u16(nextCount); }
};

// Burst describes one column of a burst. A thread that owns no bin has the default, empty one.
struct Burst {
  u8* target = nullptr;  // where its first element goes
  uint4* carry = nullptr;
  u32 bytes = 0;
  u32 vector = 0;   // where it starts in the stage
  u32 carried = 0;  // bytes of the lead that this block must write; the others are another chunk's

  Burst() = default;
  PTXSORT_DEVICE Burst(Cursor& cursor, Side side, u8* column, u32 size)
      : target(column + cursor.next * size), carry(cursor.carry[side]), bytes(cursor.count * size), vector(cursor.vector[side]),
        carried(lesser(lead(), cursor.earlier * size)) {}

  // lead is how many bytes of its first sector come before it.
  PTXSORT_DEVICE u32 lead() const { return u64(target) % sectorBytes; }
  PTXSORT_DEVICE u32 vectors() const { return divideUp(lead() + bytes, vectorBytes); }
  // offset is that of its first element in the stage.
  PTXSORT_DEVICE u32 offset() const { return vector * vectorBytes + lead(); }

  // carryIn stages the lead. It touches none of the burst's elements.
  PTXSORT_DEVICE void carryIn(u8* stage) const {
    if (carried == 0) return;
    u8* staged = stage + vector * vectorBytes;
    const uint4 a = carry[0], b = carry[1];
    const u32 word[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z};
    unrolled<7>([&](u32 i) {
      if (4 * i + 4 <= lead()) reinterpret_cast<u32*>(staged)[i] = word[i];
    });
#pragma unroll 1
    for (u32 at = lead() - lead() % 4; at < lead(); at++) staged[at] = reinterpret_cast<const u8*>(carry)[at];
  }

  // write writes the staged burst's whole sectors and carries the rest, unless the
  // tile is the last. All lanes call it. The stage is read until awaitBulkReads.
  PTXSORT_DEVICE void write(const u8* stage, bool lastTile) const {
    const u32 begin = offset(), end = begin + bytes, rest = (lead() + bytes) % sectorBytes;
    const uint4* tail = reinterpret_cast<const uint4*>(stage + end - rest);
    if (rest > 0) carry[0] = tail[0];
    if (rest > vectorBytes) carry[1] = tail[1];
    storeBytes(target - begin, stage, begin - carried, lastTile ? end : end - rest);
  }
};

}  // namespace ptxsort::radix
