// The first step of a sort: clear the work lists, and queue the whole input.
#pragma once
#include "../common/memory.cuh"
#include "work.cuh"

namespace ptxsort::radix {

using BeginShared = BlockRange<Ordinal, partitionThreads>;

// sampleRange guesses the range of the keys from one of them for each thread.
// A wrong guess costs one more histogram.
PTXSORT_DEVICE Range<Ordinal> sampleRange(const Sort& sort) {
  // The jitter keeps the sample out of step with periodic data.
  u64 jitter = (threadIdx.x * threadIdx.x * 0x9e3779b1u) >> 24;
  Key key = sort.keysAt(sort.start)[(threadIdx.x * 256 + jitter) * sort.count / (partitionThreads * 256)];
  Range<Ordinal> range;
  withOrdinal(sort.order, [&](auto ordinal) { range.include(ordinal(key)); });
  range = shared<BeginShared>().unite(range);

  Ordinal margin = range.width() / 32;
  return {range.lo - lesser(margin, range.lo), range.hi + lesser<Ordinal>(margin, sort.order.mask - range.hi)};
}

PTXSORT_DEVICE void beginSort(const Sort& sort, u32 bins, u32 spansPerChunk) {
  if (threadIdx.x < maxLevels) sort.progress->level[threadIdx.x] = {};
  if (threadIdx.x == 0) sort.progress->jobs = 0;
  Range<Ordinal> range = sampleRange(sort);  // its barrier also covers the clearing
  if (threadIdx.x != 0) return;

  Segment whole{};
  whole.count = sort.count;
  whole.place = sort.start;
  whole.expected = range;
  whole.bins = widenBins(bins, sort.binLimit, range);
  whole.spansPerChunk = spansPerChunk;
  addSegment(sort, 0, whole);
}

}  // namespace ptxsort::radix
