// What the passes of a level record about one bucket.
#pragma once
#include "share.cuh"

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

  PTXSORT_DEVICE Table(const Sort& sort, const Bucket& bucket)
      : words(sort.tables + bucket.table), bins(bucket.bins), groups(divideUp(bucket.chunks, group)) {}

  // reserve allocates a bucket's table, and stores it at index in its
  // level's list. One thread calls it.
  PTXSORT_DEVICE static const Bucket& reserve(const Sort& sort, u32 level, u32 index, Bucket& bucket) {
    const u32 bytes = bucket.bins * (8 * divideUp(bucket.chunks, group) + sizeof(Ordinal) + 4 * bucket.chunks);
    bucket.table = level == 0 ? 0 : atomicAdd(&sort.state->level[level].tableWords, divideUp(bytes, 8u));
    sort.bucket(level, index) = bucket;
    return bucket;
  }

  PTXSORT_DEVICE u64* ofGroup(u32 index) const { return words + index * bins; }
  // The least ordinal of each bin, unless a digit or the input's sample decides the bins.
  PTXSORT_DEVICE Ordinal* splitters() const { return reinterpret_cast<Ordinal*>(ofGroup(groups)); }
  PTXSORT_DEVICE u32* ofChunk(u32 index) const { return reinterpret_cast<u32*>(splitters() + bins) + index * bins; }

  // sum counts a bin's keys: in the whole bucket, and before a chunk.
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
