// A block sorts the short segments of one tile, which pass through shared memory
// so that global accesses stay coalesced, and lists the others.
#pragma once
#include "../warp/network.cuh"
#include "batch.cuh"
#include "rows.cuh"

namespace ptxsort::segments {

// ShortSort is the block's shared memory.
template <bool stable>
struct ShortSort {
  using Item = Entry<Ordinal, stable>;
  static constexpr int nt = tileThreads, vt = tileItems, alone = singleItems(stable);
  static constexpr u32 capacity = nt * vt, slots = capacity + capacity / 32;

  // A segment of class c takes a team of 2^c lanes. It fills more than half of them,
  // so a tile has at most 2 * nt >> c such segments. Class 0 needs no list.
  static constexpr int lastClass = 5;
  PTXSORT_DEVICE static constexpr u32 listOf(int c) { return 2 * nt >> c; }

  // These count from the tile's first key.
  struct Segment { u32 begin; u64 length; };
  struct ShortSegment { u16 begin, length; };

  union {
    Ordinal ordinal[slots];
    u64 stage[stable ? capacity : 1];
  };
  u16 source[stable ? slots : 1];
  ShortSegment list[listOf(0)];
  u32 listed[1 + lastClass];

  // run takes the tile that has the block's index.
  PTXSORT_DEVICE void run(const Sort& sort, const Batch& batch) {
    const TileExtent extent = batch.tiles[blockIdx.x];
    const u32 segments = u32(extent.endSegment - extent.firstSegment);
    if (*batch.refused || segments == 0) return;
    auto segment = [&](u32 i) {
      const u64 begin = batch.offsets[extent.firstSegment + i];
      return Segment{u32(begin - extent.firstKey), batch.offsets[extent.firstSegment + i + 1] - begin};
    };

    // The keys load while the segments are listed. Longer segments between the
    // short ones pass through unchanged. A tile has room for only a few of those.
    const bool anyShort = segments > tileSteps / shortLength ||
                          __any_sync(allLanes, laneIndex() < segments && segment(laneIndex()).length <= shortLength);
    const Rows<nt, vt> rows{sort, extent.firstKey, striped<nt, vt>(anyShort ? u32(extent.endKey - extent.firstKey) : 0)};
    Ordinal items[vt] = {};
    if (rows.tile.count > 0) rows.load(items);
    if (threadIdx.x <= lastClass) listed[threadIdx.x] = 0;
    __syncthreads();
    bool singles = false;  // whether any segment takes a single lane
#pragma unroll 1
    for (u32 i = threadIdx.x; i < segments; i += nt) {
      const auto [begin, length] = segment(i);
      if (length > shortLength) listSegment(sort, batch, extent.firstKey + begin, length);
      else if (length > alone) listShort(begin, u32(length));
      else singles |= length > 1;
    }
    if (rows.tile.count == 0) return;

    rows.toOrdinals(items);
    rows.tile.each([&](int i) { put(stripedSlot(i), {items[i], rows.tile.position(i)}); });
    singles = __syncthreads_or(singles);
    sortAll(singles ? segments : 0, segment);
    __syncthreads();
    rows.template store<stable>([&](int i) { return ordinal[stripedSlot(i)]; }, [&](int i) { return source[stripedSlot(i)]; }, stage);
  }

 private:
  // slot skews positions, so that lanes a power of two apart use different banks.
  PTXSORT_DEVICE static u32 slot(u32 position) { return position + position / 32; }
  PTXSORT_DEVICE static u32 stripedSlot(int item) { return slot(threadIdx.x) + item * slot(nt); }

  PTXSORT_DEVICE Item get(u32 at) const { return {ordinal[at], stable ? source[at] : 0u}; }

  PTXSORT_DEVICE void put(u32 at, Item item) {
    ordinal[at] = item.ordinal;
    if constexpr (stable) source[at] = u16(item.source);
  }

  PTXSORT_DEVICE void listShort(u32 begin, u32 length) {
    const int c = 32 - __clz((length - 1) / laneItems);
    list[listOf(c) + atomicAdd(&listed[c], 1u)] = {u16(begin), u16(length)};
  }

  // sortAll makes a row of tasks, one for a lane, which the block takes nt at a time. First
  // come the teams of the listed segments, the largest first, which keeps each aligned.
  // Then there is a task for every segment, which sorts it if one lane is enough.
  template <class SegmentAt>
  PTXSORT_DEVICE void sortAll(u32 segments, SegmentAt segment) {
    u32 inTeams = 0;
    unrolled<lastClass>([&](int c) { inTeams += listed[c + 1] << (c + 1); });
    // A lane with more than laneItems cannot share a warp with a team.
    const u32 firstSingle = alone > laneItems ? divideUp(inTeams, 32u) * 32 : inTeams;
#pragma unroll 1
    for (u32 task = threadIdx.x; task - laneIndex() < firstSingle + segments; task += nt) {
      u32 begin = 0, teamSize = 1;
      int length = 0;
      if (task < inTeams) {
        int c = lastClass;
        u32 within = task;
        for (; within >= listed[c] << c; c--) within -= listed[c] << c;
        teamSize = 1u << c;
        const ShortSegment whole = list[listOf(c) + (within >> c)];
        const int skip = (within & (teamSize - 1)) * laneItems;
        begin = whole.begin + skip, length = lesser(whole.length - skip, laneItems);
      } else if (task - firstSingle < segments) {
        if (const Segment whole = segment(task - firstSingle); whole.length <= alone) begin = whole.begin, length = int(whole.length);
      }
      // The warp takes the smallest network that holds all its lanes' items. A
      // team's first lane is full, so teams always get the one that merges.
      auto allFit = [&](int n) { return __all_sync(allLanes, length <= n); };
      if (allFit(laneItems / 2)) sortAlone<laneItems / 2>(begin, length);
      else if (allFit(laneItems * 3 / 4)) sortAlone<laneItems * 3 / 4>(begin, length);
      else if (alone == laneItems || allFit(laneItems)) sortItems<laneItems>(begin, length, [&](auto& items) { mergeLanes(items, teamSize); });
      else sortAlone<alone>(begin, length);
    }
  }

  template <int n>
  PTXSORT_DEVICE void sortAlone(u32 begin, int length) {
    if (length > 1) sortItems<n>(begin, length, [](auto&) {});
  }

  // sortItems sorts up to n items in registers, and has merge work on them there.
  template <int n, class Merge>
  PTXSORT_DEVICE void sortItems(u32 begin, int length, Merge merge) {
    Item items[n];
    unrolled<n>([&](int i) { items[i] = i < length ? get(slot(begin + i)) : Item{~Ordinal(0), capacity}; });
    sortNetwork(items);
    merge(items);
    begin = opaque(begin);
    unrolled<n>([&](int i) {
      if (i < length) put(slot(begin + i), items[i]);
    });
  }
};

}  // namespace ptxsort::segments
