// The scan pass: one block turns a segment's counts into offsets, one thread for
// each bin, and plans what becomes of each bucket.
#pragma once
#include "../common/memory.cuh"
#include "work.cuh"

namespace ptxsort::radix {

struct ScanShared {
  BlockScan<u64> scan;
  u64 start[partitionThreads + 1];  // of each bin, within the segment
  u16 hop[partitionThreads + 1];
  bool leads[partitionThreads];
};

// sumChunks fills in one bin's column of beforeChunk, and returns its total.
PTXSORT_DEVICE u64 sumChunks(const Segment& segment, Table table, u32 bin) {
  constexpr u32 batch = 16;  // loads in flight
  const u32 spans = segment.spans, spansPerChunk = segment.spansPerChunk;
  u64 total = 0;
  for (u32 first = 0; first < table.chunks; first += batch) {
    u32 count[batch];
#pragma unroll
    for (u32 i = 0; i < batch; i++) count[i] = table.throughSpan(lesser((first + i + 1) * spansPerChunk, spans) - 1)[bin];
#pragma unroll
    for (u32 i = 0; i < batch; i++)
      if (first + i < table.chunks) table.beforeChunk(first + i)[bin] = total, total += count[i];
  }
  return total;
}

// joinBins groups neighbouring bins greedily, as many as fit in a job. The
// thread of a group's first bin gets the number of keys in the group; others get
// 0. It expects memory.start to be visible, and holds barriers.
PTXSORT_DEVICE u64 joinBins(ScanShared& memory, u32 bins, u32 jobLimit) {
  const u32 bin = threadIdx.x;
  u32 end = lesser(bin + 1, bins);  // of the group, if one starts here
  for (u32 step = maxBins / 2; step > 0; step /= 2)
    if (end + step <= bins && memory.start[end + step] - memory.start[bin] <= jobLimit) end += step;

  // Groups start at bin 0, at its end, at that one's end, and so on. Each round
  // doubles both the length of a hop and the number of starts that are known.
  memory.leads[bin] = bin == 0;
  if (bin == 0) memory.hop[partitionThreads] = u16(bins);
  for (u32 hop = end, known = 1; known < bins; known *= 2) {
    memory.hop[bin] = u16(hop);
    __syncthreads();
    bool leads = memory.leads[bin];
    u32 twoHops = memory.hop[hop];
    __syncthreads();
    if (leads && hop < bins) memory.leads[hop] = true;
    hop = twoHops;
  }
  __syncthreads();
  return memory.leads[bin] ? memory.start[end] - memory.start[bin] : 0;
}

// binLimitFor is the most bins that a segment of count keys may have.
PTXSORT_DEVICE u32 binLimitFor(const Sort& sort, u64 count) {
  return u32(greater<u64>(minBins, lesser<u64>(sort.binLimit, count / sort.keysPerBin)));
}

// bucketSegment describes an oversized bucket of parent as a segment.
PTXSORT_DEVICE Segment bucketSegment(const Sort& sort, const Segment& parent, u32 bin, u64 start, u64 count) {
  const Digit digit = parent.digit;
  Segment bucket{};
  bucket.begin = parent.begin + start;
  bucket.count = count;
  bucket.place = next(parent.place);
  bucket.spansPerChunk = sort.chunkSpans;
  bucket.expected = parent.found;
  if (bin > digit(parent.found.lo)) bucket.expected.lo = digit.first(bin);
  if (bin < digit(parent.found.hi)) bucket.expected.hi = digit.first(bin + 1) - 1;

  // Fewer bins make longer runs, and a faster scatter. But a bucket far above
  // the mean is a sign of skew, which takes all the bins that it can get.
  u32 limit = binLimitFor(sort, count), bins = limit;
  if (count * parent.bins <= 2 * parent.count) bins = u32(lesser<u64>(limit, divideUp<u64>(count, sort.bucket)));
  bucket.bins = widenBins(greater<u32>(minBins, bins), limit, bucket.expected);
  return bucket;
}

PTXSORT_DEVICE void scanSegment(const Sort& sort, u32 level, u32 index) {
  auto& memory = shared<ScanShared>();
  const u32 bin = threadIdx.x;
  Segment segment = sort.segment(level, index);
  const Range<Ordinal> found = segment.found;

  if (!segment.unsorted) return settle(sort, segment, segment.place);

  // If the digit missed some keys, or tells none apart, count again over their true range.
  bool missed = found.lo < segment.expected.lo || found.hi > segment.expected.hi;
  if (missed || segment.digit(found.lo) == segment.digit(found.hi)) {
    u32 limit = greater(segment.bins, binLimitFor(sort, segment.count));
    segment.expected = found;
    segment.bins = widenBins(limit, limit, found);
    if (bin == 0) addSegment(sort, level + 1, segment);
    return;
  }

  const Table table(sort, segment);
  u64 start = memory.scan.exclusiveSum(bin < table.bins ? sumChunks(segment, table, bin) : 0);
  if (bin < table.bins) table.binStart()[bin] = segment.begin + start;
  if (bin == 0) sort.segment(level, index).moves = true;
  if (segment.digit.exact()) return settle(sort, segment, next(segment.place));

  memory.start[bin] = start;
  if (bin == 0) memory.start[partitionThreads] = segment.count;
  __syncthreads();
  u64 count = joinBins(memory, table.bins, sort.jobLimit);
  if (count > sort.jobLimit) addSegment(sort, level + 1, bucketSegment(sort, segment, bin, start, count));
  else if (count > 0) addJob(sort, {segment.begin + start, u32(count), next(segment.place)});
}

}  // namespace ptxsort::radix
