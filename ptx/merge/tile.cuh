// Which elements a block works on.
#pragma once
#include "warp.cuh"

namespace ptxsort::merge {

// Tile is a piece of each run, and the place of their merge in the output.
template <class Key>
struct Tile {
  const Key* keys[maxWays];
  const u8* values[maxWays];
  u32 begin[maxWays + 1];  // piece q fills [begin[q], begin[q+1]) of their concatenation
  u64 out;

  PTXSORT_DEVICE u32 count() const { return begin[maxWays]; }
  PTXSORT_DEVICE u32 count(u32 q) const { return begin[q + 1] - begin[q]; }

  // key and value find element i of the concatenation.
  PTXSORT_DEVICE const Key* key(u32 i) const { return keys[pieceOf(i)] + (i - begin[pieceOf(i)]); }
  PTXSORT_DEVICE const u8* value(u32 i, u64 bytes) const { return values[pieceOf(i)] + (i - begin[pieceOf(i)]) * bytes; }
  PTXSORT_DEVICE u32 pieceOf(u32 i) const { return (i >= begin[1]) + (i >= begin[2]) + (i >= begin[3]); }

  // cut makes the tile from the elements, after the first `skip`, of the
  // concatenation of what lies between two splits.
  PTXSORT_DEVICE void cut(const Pass& pass, const Group<Key>& group, const Split& lo, const Split& hi, u64 skip) {
    u32 room = 1u << pass.tileShift, filled = 0;
    out = group.out + (u64(group.tile) << pass.tileShift);
    begin[0] = 0;
#pragma unroll
    for (int q = 0; q < maxWays; q++) {
      u64 first = lesser(lo.taken[q] + skip, hi.taken[q]);
      skip -= first - lo.taken[q];
      keys[q] = group.keys[q] + first;
      values[q] = group.values[q] + first * pass.valueBytes;
      begin[q + 1] = filled += u32(lesser<u64>(hi.taken[q] - first, room - filled));
    }
  }

  // place finds the group's tile, given splitAt(t) where each inner tile starts.
  // One warp calls it, and a barrier must follow.
  //
  // If the runs are not sorted, or the order is none, splits can cross, and tiles
  // cut between neighbouring ones would repeat some elements and drop others. So
  // the tiles are the leaves of a binary tree, and each lane checks that one
  // ancestor's middle split lies between its outer two. All the tiles below the
  // highest node that fails share out its elements unmerged.
  template <class SplitAt>
  PTXSORT_DEVICE void place(const Pass& pass, const Group<Key>& group, SplitAt splitAt) {
    auto at = [&](u32 t) { return t == 0 ? Split{} : t >= group.tiles ? group.end : splitAt(t); };
    u32 half = 1u << lesser(laneIndex(), 30u), first = group.tile & ~(2 * half - 1);
    Split lo = at(first), middle = at(first + half), hi = at(first + 2 * half);
    bool crossed = false;
#pragma unroll
    for (int q = 0; q < maxWays; q++) crossed |= middle.taken[q] < lo.taken[q] || middle.taken[q] > hi.taken[q];
    u32 failed = __ballot_sync(allLanes, crossed);
    if (laneIndex() != u32(31 - __clz(failed | 1))) return;
    if (!failed) {
      if (first == group.tile) hi = middle;
      else lo = middle, first++;
    }
    cut(pass, group, lo, hi, u64(group.tile - first) << pass.tileShift);
  }
};

}  // namespace ptxsort::merge
