// Write combining: how the scatter gets a tile's runs out to memory.
//
// A write that covers part of a 32-byte sector costs the L2 cache several times
// a whole one, and a run of 30 keys has one at each end. So a block takes its
// chunk tile by tile, writes whole sectors only, and carries what is left of each
// run over to the next tile. Only the two ends of a chunk's run are partial.
#pragma once
#include "../common/bulk.cuh"

namespace ptxsort::radix {

// A stage is a stretch of shared memory that holds one column of a tile, run after
// run. Each run takes whole pieces, and begins with the bytes carried over to it.
using Piece = uint4;
constexpr u32 pieceBytes = sizeof(Piece), sectorBytes = 2 * pieceBytes;

// stageSlack is the most bytes that a run takes beyond those of its elements.
PTXSORT_DEVICE u32 stageSlack(u32 size) { return size == 0 ? 0 : (sectorBytes - size) + (pieceBytes - size); }

// copyBytes copies bytes [lo, hi) of a stage to the same offsets from to, which is
// aligned like it, in as few writes as can be. All lanes call it, each with its own.
PTXSORT_DEVICE void copyBytes(u8* to, const u8* stage, u32 lo, u32 hi) {
  if ((lo | hi) % pieceBytes != 0) {
    auto eachWord = [](auto visit) { visit(u8()), visit(u16()), visit(u32()), visit(u64()); };
    auto copy = [&](auto word, u32 at) { *reinterpret_cast<decltype(word)*>(to + at) = *reinterpret_cast<const decltype(word)*>(stage + at); };
    eachWord([&](auto word) {
      if (lo & sizeof word && lo + u32(sizeof word) <= hi) copy(word, lo), lo += sizeof word;
    });
    eachWord([&](auto word) {
      if (hi & sizeof word && lo + u32(sizeof word) <= hi) copy(word, hi -= sizeof word);
    });
  }
  copyPieces(to + lo, stage, lo, lo < hi ? hi - lo : 0);
}

enum Side { Keys, Values };

// Outlet is what a block keeps for a bin, from tile to tile.
struct Outlet {
  Piece carry[2][2];  // by Side
  u64 next;           // where in the array this tile's run goes
  u16 count;          // its length
  u16 earlier;        // that of the earlier tiles' together, up to a sector's worth
  u16 piece[2];       // its first in each stage

  PTXSORT_DEVICE void open(u64 first) { next = first, count = earlier = 0; }
  PTXSORT_DEVICE void advance(u32 nextCount) { next += count, earlier = u16(lesser<u32>(earlier + count, sectorBytes)), count = u16(nextCount); }
};

// Run is what a tile has of one bin, in one column. A thread without a bin has
// the default one.
struct Run {
  u8* target = nullptr;  // where its first element goes
  Piece* carry = nullptr;
  u32 bytes = 0;
  u32 piece = 0;    // its first in the stage
  u32 carried = 0;  // of the lead; the rest of that is another chunk's

  Run() = default;
  PTXSORT_DEVICE Run(Outlet& outlet, Side side, u8* column, u32 size)
      : target(column + outlet.next * size), carry(outlet.carry[side]), bytes(outlet.count * size), piece(outlet.piece[side]),
        carried(lesser(lead(), outlet.earlier * size)) {}

  // lead is how many bytes of its first sector come before it.
  PTXSORT_DEVICE u32 lead() const { return u64(target) % sectorBytes; }
  PTXSORT_DEVICE u32 pieces() const { return divideUp(lead() + bytes, pieceBytes); }
  // offset is that of its first element in the stage.
  PTXSORT_DEVICE u32 offset() const { return piece * pieceBytes + lead(); }

  // carryIn stages the lead. It touches none of the run's elements.
  PTXSORT_DEVICE void carryIn(u8* stage) const {
    if (carried == 0) return;
    u8* staged = stage + piece * pieceBytes;
    const Piece a = carry[0], b = carry[1];
    const u32 word[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z};
    unrolled<7>([&](u32 i) {
      if (4 * i + 4 <= lead()) reinterpret_cast<u32*>(staged)[i] = word[i];
    });
#pragma unroll 1
    for (u32 at = lead() - lead() % 4; at < lead(); at++) staged[at] = reinterpret_cast<const u8*>(carry)[at];
  }

  // write writes the staged run's whole sectors and carries the rest, unless the
  // tile is the last. All lanes call it. The stage is read until awaitCopySources.
  PTXSORT_DEVICE void write(const u8* stage, bool lastTile) const {
    const u32 begin = offset(), end = begin + bytes, rest = (lead() + bytes) % sectorBytes;
    const Piece* tail = reinterpret_cast<const Piece*>(stage + end - rest);
    if (rest > 0) carry[0] = tail[0];
    if (rest > pieceBytes) carry[1] = tail[1];
    copyBytes(target - begin, stage, begin - carried, lastTile ? end : end - rest);
  }
};

}  // namespace ptxsort::radix
