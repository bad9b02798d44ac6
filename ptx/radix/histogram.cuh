// The histogram pass: one read of a chunk of keys, which counts them by bin for
// each span, and notices whether they are in order already.
#pragma once
#include "classify.cuh"
#include "tile.cuh"

namespace ptxsort::radix {

struct HistogramShared {
  SplitterTree tree;
  u32 count[maxBins + 1];  // the last is for padding
};

// inOrder reports whether each of this warp's share of count keys is no greater
// than the key after it. It gives up at the first that is not.
PTXSORT_DEVICE bool inOrder(const Order& order, const Key* keys, u32 count) {
  constexpr int vt = 4;
  bool ordered = true;
  for (u32 at = 0; ordered && at < count; at += partitionThreads * vt) {
    Key key[vt], following[vt];
    const auto tile = striped<partitionThreads, vt>(count - at);
    tile.load(key, keys + at);
    tile.load(following, keys + at + 1);
    withOrdinal(order, [&](auto ordinal) { tile.each([&](int i) { ordered &= ordinal(key[i]) <= ordinal(following[i]); }); });
    ordered = __all_sync(allLanes, ordered);
  }
  return ordered;
}

PTXSORT_DEVICE void countChunk(const Sort& sort, u32 level, u32 index) {
  constexpr int nt = partitionThreads, vt = histogramItems;
  auto& memory = shared<HistogramShared>();
  const u32 owner = sort.chunkOwner[index];
  Segment& segment = sort.segment(level, owner);
  const Classifier classifier(sort.order, segment, memory.tree);
  const Table table(sort, segment);
  const u32 chunk = index - segment.firstChunk, firstSpan = chunk * segment.spansPerChunk;
  const u32 endSpan = lesser(firstSpan + segment.spansPerChunk, segment.spans);
  u32* spanOwner = sort.spanOwner + segment.firstSpan;
  const Key* keys = sort.keysAt(segment.place) + segment.begin + u64(firstSpan) * sort.span;
  u64 left = segment.count - u64(firstSpan) * sort.span;

  auto tally = [&](auto tile, const Key* from) {
    Key key[vt];
    tile.load(key, from);
    classifier.each<vt>([&](int i) { return key[i]; },
                        [&](int i, Key, u32 bin) { atomicAdd(&memory.count[tile.has(i) ? bin : maxBins], 1u); });
  };

  memory.tree.load(sort, segment);
  if (threadIdx.x < table.bins) memory.count[threadIdx.x] = 0;
  bool sorted = true;
  for (u32 span = firstSpan; span < endSpan; span++, keys += sort.span, left -= sort.span) {
    const u32 count = u32(lesser<u64>(sort.span, left));
    __syncthreads();  // the counts are cleared, or the last row is written
    u32 at = 0;
    for (; at + nt * vt <= count; at += nt * vt) tally(striped<nt, vt>(nt * vt, true), keys + at);
    if (at < count) tally(striped<nt, vt>(count - at), keys + at);
    if (sorted) sorted = inOrder(sort.order, keys, u32(lesser<u64>(sort.span, left - 1)));
    __syncthreads();
    if (threadIdx.x < table.bins) table.throughSpan(span)[threadIdx.x] = memory.count[threadIdx.x];
    if (threadIdx.x == 0) spanOwner[span] = owner;
  }
  if (threadIdx.x < table.bins) table.ofChunk(chunk)[threadIdx.x] = memory.count[threadIdx.x];
  if (__syncthreads_or(!sorted) && threadIdx.x == 0) atomicOr(&segment.unsorted, 1u);
}

}  // namespace ptxsort::radix
