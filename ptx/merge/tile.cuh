// Which elements a block works on.
#pragma once
#include "../warp/scan.cuh"
#include "group.cuh"

namespace ptxsort::merge {

// Tile is a span of each of `ways` runs, and the place of their merge in the output.
template <class Key, int ways>
struct Tile {
  const Key* keys[ways];
  const u8* values[ways];
  u32 begin[ways + 1];  // span q fills [begin[q], begin[q+1]) of their concatenation
  u64 out;

  PTXSORT_DEVICE u32 count() const { return begin[ways]; }
  PTXSORT_DEVICE u32 count(u32 q) const { return begin[q + 1] - begin[q]; }

  // key and value find element i of the concatenation.
  PTXSORT_DEVICE const Key* key(u32 i) const { return keys[spanOf(i)] + (i - begin[spanOf(i)]); }
  PTXSORT_DEVICE const u8* value(u32 i, u64 bytes) const { return values[spanOf(i)] + (i - begin[spanOf(i)]) * bytes; }

  PTXSORT_DEVICE u32 spanOf(u32 i) const {
    u32 span = 0;
#pragma unroll
    for (int q = 1; q < ways; q++) span += i >= begin[q];
    return span;
  }

  // cut makes this the block's chunk: the elements, after the first `skip`, of the
  // concatenation of what lies between two splits.
  PTXSORT_DEVICE void cut(const Settings& settings, const Group<Key>& group, const Split& lo, const Split& hi, u64 skip) {
    u32 filled = 0;
    out = group.out + group.rank(group.chunk);
    begin[0] = 0;
    unrolled<ways>([&](int q) {
      u64 first = lesser(lo.taken[q] + skip, hi.taken[q]);
      skip -= first - lo.taken[q];
      keys[q] = group.keys[q] + first;
      values[q] = group.values[q] + first * settings.valueBytes;
      begin[q + 1] = filled += u32(lesser<u64>(hi.taken[q] - first, group.chunkSize - filled));
    });
  }

  // place makes this the block's chunk, given splitAt(s) where each inner chunk
  // starts. One warp calls it, of which one lane writes.
  //
  // If the runs are not sorted, or less is inconsistent, splits can cross, and chunks
  // cut between neighbouring ones would repeat some elements and drop others. So
  // the chunks are the leaves of a binary tree, and each lane checks that one
  // ancestor's middle split lies between its outer two. All the blocks below the
  // highest node that fails divide its elements among themselves, unmerged.
  template <class SplitAt>
  PTXSORT_DEVICE void place(const Settings& settings, const Group<Key>& group, SplitAt splitAt) {
    auto at = [&](u32 s) { return s == 0 ? Split{} : s >= group.chunks ? group.end : splitAt(s); };
    u32 half = 1u << lesser(laneIndex(), 30u), first = group.chunk & ~(2 * half - 1);
    Split lo = at(first), middle = at(first + half), hi = at(first + 2 * half);
    bool crossed = false;
    unrolled<ways>([&](int q) { crossed |= middle.taken[q] < lo.taken[q] || middle.taken[q] > hi.taken[q]; });
    u32 failed = __ballot_sync(allLanes, crossed);
    if (laneIndex() != u32(31 - __clz(failed | 1))) return;
    if (!failed) {
      if (first == group.chunk) hi = middle;
      else lo = middle, first++;
    }
    cut(settings, group, lo, hi, group.rank(group.chunk - first));
  }

  // takeFront moves the first taken[q] elements of each span into a tile of their own.
  PTXSORT_DEVICE Tile takeFront(const Settings& settings, const u32 (&taken)[ways]) {
    Tile front = *this;
    unrolled<ways>([&](int q) {
      front.begin[q + 1] = front.begin[q] + taken[q];
      keys[q] += taken[q], values[q] += u64(taken[q]) * settings.valueBytes, begin[q + 1] -= front.begin[q + 1];
    });
    out += front.count();
    return front;
  }
};

// ancestor is the chunk that starts in the middle of the node, `level` above the
// leaves, that holds the given chunk.
PTXSORT_DEVICE u32 ancestor(u32 chunk, u32 level) { return (chunk >> level | 1) << level; }

}  // namespace ptxsort::merge
