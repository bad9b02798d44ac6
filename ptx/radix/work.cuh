// Adding to the work lists. The Go planner sizes each list for the worst case.
#pragma once
#include "sort.cuh"

namespace ptxsort::radix {

// addSegment queues a segment for a level. Its
// begin, count, place, expected range, bins and spansPerChunk must be set.
PTXSORT_DEVICE void addSegment(const Sort& sort, u32 level, Segment segment) {
  segment.digit = Digit::over(segment.expected, segment.bins);
  segment.spans = u32(divideUp<u64>(segment.count, sort.span));
  segment.chunks = divideUp(segment.spans, segment.spansPerChunk);
  segment.found = {};
  segment.unsorted = segment.moves = false;

  Level& totals = sort.progress->level[level];
  u32 index = atomicAdd(&totals.items[Scan], 1u);
  segment.firstChunk = atomicAdd(&totals.items[Histogram], segment.chunks);
  segment.firstSpan = atomicAdd(&totals.items[Scatter], segment.spans);
  segment.table = atomicAdd(&totals.tableWords, Table::wordsFor(segment));
  sort.segment(level, index) = segment;
  for (u32 chunk = 0; chunk < segment.chunks; chunk++) sort.chunkOwner[segment.firstChunk + chunk] = index;
}

PTXSORT_DEVICE void addJob(const Sort& sort, Job job) { sort.jobs[atomicAdd(&sort.progress->jobs, 1u)] = job; }

// settle has the finish carry a segment that is in order, and lies in place, to
// Output. The whole block calls it.
PTXSORT_DEVICE void settle(const Sort& sort, const Segment& segment, Place place) {
  if (place == Output) return;
  for (u64 at = u64(threadIdx.x) * sort.jobLimit; at < segment.count; at += u64(partitionThreads) * sort.jobLimit)
    addJob(sort, {segment.begin + at, u32(lesser<u64>(sort.jobLimit, segment.count - at)), place});
}

// widenBins raises a choice of bins to one for each ordinal, where the range is
// narrow enough for that: the scatter then leaves nothing more to do.
PTXSORT_DEVICE u32 widenBins(u32 bins, u32 limit, Range<Ordinal> range) {
  return range.width() < limit ? u32(range.width()) + 1 : bins;
}

}  // namespace ptxsort::radix
