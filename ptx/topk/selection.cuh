// What the kernels of one selection share. A whole input is a single segment.
//
// A long segment is cut down to a list of candidates, a few more than k, by two
// kernels: sample finds a threshold, and filter keeps what reaches it. If the
// candidates turn out too few or too many, one block goes back to the keys.
//
// One of three kernels then writes the result. Finish gives each segment of a batch
// a block, which takes the same two steps on its keys or its candidates, and sorts
// what is left. Settle has many blocks rank a whole input's candidates. If those are
// too many, take copies the first k after the radix sort has ordered them, or all keys.
#pragma once
#include "../keys/offsets.cuh"
#include "entry.cuh"

namespace ptxsort::topk {

struct Segment {
  u64 begin, count;
};

struct Selection {
  Integers keys;
  u64 count, k;
  Order order;
  Offsets offsets;  // at is null for a whole input
  u64 segments;

  Integers top, index, topOffsets;
  u64 blockOffsets;   // the offsets that each block of measure and place takes
  u64* blockResults;  // how many results those have
  bool* refused;      // from place: whether the offsets are bad, so that nothing may be written

  u32 seed;      // of the samples; it changes the speed, never the result
  float margin;  // of a long segment's threshold; see Aim

  // The keys are cut into chunks, a block for each. A long segment has the chunks
  // that begin inside it, and their room for candidates. Its minima and its tally
  // are those of its first chunk.
  u64 longFrom;
  u32 chunkTiles, chunkRoom;  // a chunk has chunkTiles * tileWords keys
  Entry* minima;              // nt for each chunk
  u32* tallies;               // of the survivors
  Ordinal* ordinals;          // of the candidates
  u64* positions;
  u32 bucketRoom;  // the most that a block ranks at a time: at most blockRoom

  Integers sorted;  // for take: each segment's positions in order; null if they are in order as they stand

  PTXSORT_DEVICE bool whole() const { return !offsets.at; }
  PTXSORT_DEVICE bool halted() const { return !whole() && *refused; }

  PTXSORT_DEVICE Segment segment(u64 i) const {
    if (whole()) return {0, count};
    const u64 begin = offsets[i];
    return {begin, offsets[i + 1] - begin};
  }

  PTXSORT_DEVICE Input keysOf(Segment segment) const {
    const u32 narrowing = KEY_BITS == 64 ? 0 : 2 - keys.size / 2;
    return {static_cast<const u8*>(keys.at) + segment.begin * keys.size, narrowing, segment.count, order, segment.begin, nullptr};
  }

  PTXSORT_DEVICE u64 resultOffset(u64 segment) const { return whole() ? segment * k : topOffsets[segment]; }

  // chunkFrom is the first chunk that begins at or after a position.
  PTXSORT_DEVICE u32 chunkFrom(u64 position) const { return divideUp(u32(divideUp<u64>(position, tileWords)), chunkTiles); }

  // seedFor gives each chunk's sample a seed, and selectInBlock those from nt on.
  PTXSORT_DEVICE u64 seedFor(u32 chunk) const { return u64(seed) << 24 | chunk; }

  PTXSORT_DEVICE void write(u64 at, u64 position) const {
    top.set(at, keys[position]);
    index.set(at, position);
  }
};

}  // namespace ptxsort::topk
