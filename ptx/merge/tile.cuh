// Which elements a block works on.
#pragma once
#include "../common/warp.cuh"
#include "group.cuh"

namespace ptxsort::merge {

// Tile is a piece of each of `ways` runs, and the place of their merge in the output.
template <class Key, int ways>
struct Tile {
  const Key* keys[ways];
  const u8* values[ways];
  u32 begin[ways + 1];  // piece q fills [begin[q], begin[q+1]) of their concatenation
  u64 out;

  PTXSORT_DEVICE u32 count() const { return begin[ways]; }
  PTXSORT_DEVICE u32 count(u32 q) const { return begin[q + 1] - begin[q]; }

  // key and value find element i of the concatenation.
  PTXSORT_DEVICE const Key* key(u32 i) const { return keys[pieceOf(i)] + (i - begin[pieceOf(i)]); }
  PTXSORT_DEVICE const u8* value(u32 i, u64 bytes) const { return values[pieceOf(i)] + (i - begin[pieceOf(i)]) * bytes; }

  PTXSORT_DEVICE u32 pieceOf(u32 i) const {
    u32 piece = 0;
#pragma unroll
    for (int q = 1; q < ways; q++) piece += i >= begin[q];
    return piece;
  }

  // cut makes this the block's share: the elements, after the first `skip`, of the
  // concatenation of what lies between two splits.
  PTXSORT_DEVICE void cut(const Job& job, const Group<Key>& group, const Split& lo, const Split& hi, u64 skip) {
    u32 filled = 0;
    out = group.out + group.rank(group.share);
    begin[0] = 0;
#pragma unroll
    for (int q = 0; q < ways; q++) {
      u64 first = lesser(lo.taken[q] + skip, hi.taken[q]);
      skip -= first - lo.taken[q];
      keys[q] = group.keys[q] + first;
      values[q] = group.values[q] + first * job.valueBytes;
      begin[q + 1] = filled += u32(lesser<u64>(hi.taken[q] - first, group.shareSize - filled));
    }
  }

  // place makes this the block's share, given splitAt(s) where each inner share
  // starts. One warp calls it, of which one lane writes.
  //
  // If the runs are not sorted, or the order is none, splits can cross, and shares
  // cut between neighbouring ones would repeat some elements and drop others. So
  // the shares are the leaves of a binary tree, and each lane checks that one
  // ancestor's middle split lies between its outer two. All the blocks below the
  // highest node that fails divide its elements among themselves, unmerged.
  template <class SplitAt>
  PTXSORT_DEVICE void place(const Job& job, const Group<Key>& group, SplitAt splitAt) {
    auto at = [&](u32 s) { return s == 0 ? Split{} : s >= group.shares ? group.end : splitAt(s); };
    u32 half = 1u << lesser(laneIndex(), 30u), first = group.share & ~(2 * half - 1);
    Split lo = at(first), middle = at(first + half), hi = at(first + 2 * half);
    bool crossed = false;
#pragma unroll
    for (int q = 0; q < ways; q++) crossed |= middle.taken[q] < lo.taken[q] || middle.taken[q] > hi.taken[q];
    u32 failed = __ballot_sync(allLanes, crossed);
    if (laneIndex() != u32(31 - __clz(failed | 1))) return;
    if (!failed) {
      if (first == group.share) hi = middle;
      else lo = middle, first++;
    }
    cut(job, group, lo, hi, group.rank(group.share - first));
  }

  // takeFront moves the first taken[q] elements of each piece into a tile of their own.
  PTXSORT_DEVICE Tile takeFront(const Job& job, const u32 (&taken)[ways]) {
    Tile front = *this;
#pragma unroll
    for (int q = 0; q < ways; q++) {
      front.begin[q + 1] = front.begin[q] + taken[q];
      keys[q] += taken[q], values[q] += u64(taken[q]) * job.valueBytes, begin[q + 1] -= front.begin[q + 1];
    }
    out += front.count();
    return front;
  }
};

// ancestor is the share that starts in the middle of the node, `level` above the
// leaves, that holds the given share.
PTXSORT_DEVICE u32 ancestor(u32 share, u32 level) { return (share >> level | 1) << level; }

}  // namespace ptxsort::merge
