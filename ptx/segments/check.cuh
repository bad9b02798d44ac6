// The first kernel of a segmented sort. It reads only the offsets.
#pragma once
#include "batch.cuh"

namespace ptxsort::segments {

// noteEdges records a valid segment in the tiles that it begins or ends.
PTXSORT_DEVICE void noteEdges(const Batch& batch, u64 segment, u64 begin, u64 end) {
  TileExtent *own = batch.tiles + (begin + segment) / tileSteps, *next = batch.tiles + (end + segment + 1) / tileSteps;
  const bool last = segment + 1 == batch.segments();
  if (segment == 0) own->firstKey = begin;
  if (own != next || last) own->endSegment = segment + 1, own->endKey = end - begin <= shortLength ? end : begin;
  if (own != next && !last) next->firstSegment = segment + 1, next->firstKey = end;
}

// checkBatch needs a thread for every checkItems offsets. The last offset is
// checked as an empty segment, in case it is the only one.
PTXSORT_DEVICE void checkBatch(const Batch& batch) {
  const Offsets& offsets = batch.offsets;
  const u64 first = u64(blockIdx.x) * checkThreads * checkItems + threadIdx.x, last = batch.segments();
  if (first >= offsets.length) return;
  u64 begin[checkItems], end[checkItems];
  withElement(offsets.size, [&](auto zero) {
    const auto* at = static_cast<const decltype(zero)*>(offsets.at);
    unrolled<checkItems>([&](int i) {
      const u64 segment = first + i * checkThreads;
      begin[i] = at[lesser(segment, last)], end[i] = at[lesser(segment + 1, last)];
    });
  });
  unrolled<checkItems>([&](int i) {
    const bool valid = offsets.check(begin[i], end[i]);
    if (!batch.tiles) return;
    if (!valid) *batch.refused = 1;
    else if (const u64 segment = first + i * checkThreads; segment < last) noteEdges(batch, segment, begin[i], end[i]);
  });
}

// listFew needs a thread for every offset, in each block of any grid. All blocks check them,
// and the first clears the lists and fills them. The batch has no medium list. It holds a barrier.
PTXSORT_DEVICE void listFew(const Sort& sort, const Batch& batch) {
  u64 begin = 0, end = 0;
  if (threadIdx.x < batch.offsets.length) begin = batch.offsets[threadIdx.x], end = batch.offsets[lesser<u64>(threadIdx.x + 1, batch.segments())];
  if (blockIdx.x == 0) sort.state->clear();
  const bool refused = __syncthreads_or(!batch.offsets.check(begin, end));
  if (blockIdx.x == 0 && !refused && begin < end) listSegment(sort, batch, begin, end - begin);
  numberOutside(sort, batch, refused);
}

}  // namespace ptxsort::segments
