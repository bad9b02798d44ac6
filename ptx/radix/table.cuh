// What the passes of a level record about one segment.
#pragma once
#include "sort.cuh"

namespace ptxsort::radix {

struct BinCounts {
  u64 all, earlier;
};

// Table has rows of one entry for each bin. Counts are kept for every chunk, and
// for every group of chunks, so that any prefix is the sum of a few rows.
struct Table {
  static constexpr u32 group = 16;  // chunks

  u64* words;
  u32 bins, groups;

  PTXSORT_DEVICE Table(const Sort& sort, const Segment& segment)
      : words(sort.tables + segment.table), bins(segment.bins), groups(divideUp(segment.chunks, group)) {}

  // book reserves a segment's chunks and table, and stores it at index in its
  // level's list. One thread calls it.
  PTXSORT_DEVICE static const Segment& book(const Sort& sort, u32 level, u32 index, Segment& segment) {
    Level& totals = sort.progress->level[level];
    const u32 bytes = segment.bins * (8 * divideUp(segment.chunks, group) + sizeof(Ordinal) + 4 * segment.chunks);
    segment.firstChunk = atomicAdd(&totals.chunks, segment.chunks);
    segment.table = atomicAdd(&totals.tableWords, divideUp(bytes, 8u));
    sort.segment(level, index) = segment;
    return segment;
  }

  PTXSORT_DEVICE u64* ofGroup(u32 index) const { return words + index * bins; }
  // The least ordinal of each bin, unless a digit decides the bins.
  PTXSORT_DEVICE Ordinal* splitters() const { return reinterpret_cast<Ordinal*>(ofGroup(groups)); }
  PTXSORT_DEVICE u32* ofChunk(u32 index) const { return reinterpret_cast<u32*>(splitters() + bins) + index * bins; }

  // sum counts a bin's keys: in the whole segment, and before a chunk.
  PTXSORT_DEVICE BinCounts sum(u32 bin, u32 chunk = 0) const {
    BinCounts counts{};
    if (bin >= bins) return counts;
#pragma unroll 4
    for (u32 g = 0; g < groups; g++) {
      const u64 count = ofGroup(g)[bin];
      counts.all += count, counts.earlier += g < chunk / group ? count : 0;
    }
#pragma unroll 4
    for (u32 c = chunk - chunk % group; c < chunk; c++) counts.earlier += ofChunk(c)[bin];
    return counts;
  }
};

}  // namespace ptxsort::radix
