// The histogram pass: one read of a chunk of keys, which counts them by digit
// for each span, finds their range, and notices whether they are in order.
#pragma once
#include "tile.cuh"

namespace ptxsort::radix {

struct HistogramShared {
  u32 count[maxBins];
  BlockRange<Ordinal, partitionThreads> range;
};

// inOrder reports whether each of this warp's share of count keys is no greater
// than the key after it. It gives up at the first that is not.
template <class ToOrdinal>
PTXSORT_DEVICE bool inOrder(const Key* keys, u32 count, ToOrdinal ordinal) {
  constexpr int vt = 4;
  for (u32 at = 0; at < count; at += partitionThreads * vt) {
    bool ordered = true;
    Key key[vt], following[vt];
    const auto tile = striped<partitionThreads, vt>(count - at);
    tile.load(key, keys + at);
    tile.load(following, keys + at + 1);
    tile.each([&](int i) { ordered &= ordinal(key[i]) <= ordinal(following[i]); });
    if (!__all_sync(allLanes, ordered)) return false;
  }
  return true;
}

PTXSORT_DEVICE void countChunk(const Sort& sort, u32 level, u32 chunk) {
  constexpr int nt = partitionThreads, vt = histogramItems;
  auto& memory = shared<HistogramShared>();
  u32 owner = sort.chunkOwner[chunk];
  Segment& segment = sort.segment(level, owner);
  const Digit digit = segment.digit;
  const Table table(sort, segment);
  u32 span = (chunk - segment.firstChunk) * segment.spansPerChunk;
  const u32 endSpan = lesser(span + segment.spansPerChunk, segment.spans);
  u32* spanOwner = sort.spanOwner + segment.firstSpan;
  const Key* keys = sort.keysAt(segment.place) + segment.begin + u64(span) * sort.span;
  u64 left = segment.count - u64(span) * sort.span;

  if (threadIdx.x < table.bins) memory.count[threadIdx.x] = 0;
  Range<Ordinal> found;
  bool sorted = true;
  for (; span < endSpan; span++, keys += sort.span, left -= sort.span) {
    u32 count = u32(lesser<u64>(sort.span, left));
    __syncthreads();  // the counts are cleared, or the last row is written
    withOrdinal(sort.order, [&](auto ordinal) {
      auto tally = [&](Key key) {
        Ordinal x = ordinal(key);
        found.include(x);
        // A key outside the expected range may land in any bin: the scan will have the segment counted again.
        atomicAdd(&memory.count[digit(x) % maxBins], 1u);
      };
      u32 at = 0;
      for (const auto tile = striped<nt, vt>(nt * vt, true); at + nt * vt <= count; at += nt * vt) {
        Key key[vt];
        tile.load(key, keys + at);
        tile.each([&](int i) { tally(key[i]); });
      }
#pragma unroll 4
      for (at += threadIdx.x; at < count; at += nt) tally(keys[at]);
      if (sorted) sorted = inOrder(keys, u32(lesser<u64>(sort.span, left - 1)), ordinal);
    });
    __syncthreads();
    if (threadIdx.x < table.bins) table.throughSpan(span)[threadIdx.x] = memory.count[threadIdx.x];
    if (threadIdx.x == 0) spanOwner[span] = owner;
  }

  found = memory.range.unite(found);
  sorted = __syncthreads_and(sorted);
  if (threadIdx.x == 0) {
    atomicMin(&segment.found.lo, found.lo);
    atomicMax(&segment.found.hi, found.hi);
    if (!sorted) atomicOr(&segment.unsorted, 1u);
  }
}

}  // namespace ptxsort::radix
