// The scan pass: one block turns a segment's counts into offsets, one thread for
// each bin, and plans what becomes of each bucket.
#pragma once
#include "../common/memory.cuh"
#include "classify.cuh"

namespace ptxsort::radix {

struct ScanShared {
  BlockScan<u64> scan;
  u64 ofShare[partitionThreads];
  u64 start[partitionThreads + 1];  // of each bin, within the segment
  u16 hop[partitionThreads + 1];
  bool leads[partitionThreads];
};

// scanChunks turns the chunks' counts into offsets: bin by bin, and within a bin
// chunk by chunk. It fills in memory.start, and holds barriers. Where bins are
// few, several threads take a share each of one bin's chunks.
PTXSORT_DEVICE void scanChunks(ScanShared& memory, const Segment& segment, Table table) {
  const u32 shares = partitionThreads / table.bins, share = threadIdx.x / table.bins, bin = threadIdx.x % table.bins;
  const u32 perShare = divideUp(table.chunks, shares), end = lesser((share + 1) * perShare, table.chunks);
  auto eachChunk = [&](auto visit) {
    constexpr int batch = 16;  // loads in flight
    for (u32 first = share * perShare; first < end; first += batch) {
      u32 count[batch];
      unrolled<batch>([&](int i) { count[i] = first + i < end ? u32(table.ofChunk(first + i)[bin]) : 0; });
      unrolled<batch>([&](int i) { visit(first + i, count[i]); });
    }
  };

  u64 mine = 0;
  eachChunk([&](u32, u32 count) { mine += count; });
  memory.ofShare[threadIdx.x] = mine;
  __syncthreads();
  u64 ofBin = 0, earlier = 0;
  for (u32 s = 0; s < shares; s++) {
    if (s == share) earlier = ofBin;
    ofBin += memory.ofShare[s * table.bins + bin];
  }
  memory.start[threadIdx.x] = memory.scan.exclusiveSum(share == 0 ? ofBin : 0);
  if (threadIdx.x == 0) memory.start[partitionThreads] = segment.count;
  __syncthreads();
  u64 at = segment.begin + memory.start[bin] + earlier;
  eachChunk([&](u32 chunk, u32 count) {
    if (chunk < end) table.ofChunk(chunk)[bin] = at;
    at += count;
  });
}

// joinBins groups neighbouring bins greedily, as many as fit in a job. The
// thread of a group's first bin gets the bin after the group's last; any other
// gets its own. It holds barriers.
PTXSORT_DEVICE u32 joinBins(ScanShared& memory, u32 bins, u32 jobLimit) {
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
  return memory.leads[bin] ? end : bin;
}

// settle has the finish copy a stretch that is in order, from place to Output.
// All lanes of a warp call it, each with a stretch of its own, empty for none.
PTXSORT_DEVICE void settle(const Sort& sort, u64 begin, u64 count, Place place) {
  if (place == Output) return;
  const u32 first = count > 0 ? atomicAdd(&sort.progress->jobs, u32(divideUp<u64>(count, sort.jobLimit))) : 0;
  for (u32 lanes = __ballot_sync(allLanes, count > 0); lanes != 0; lanes &= lanes - 1) {
    const int lane = __ffs(lanes) - 1;
    const u64 from = __shfl_sync(allLanes, begin, lane), length = __shfl_sync(allLanes, count, lane);
    Job* job = sort.jobs + __shfl_sync(allLanes, first, lane) + laneIndex();
    for (u64 at = laneIndex() * sort.jobLimit; at < length; at += 32 * sort.jobLimit, job += 32)
      *job = {from + at, lesser<u64>(sort.jobLimit, length - at), place, true};
  }
}

PTXSORT_DEVICE void scanSegment(const Sort& sort, u32 level, u32 index) {
  auto& memory = shared<ScanShared>();
  const Segment segment = sort.segment(level, index);
  const u32 bin = threadIdx.x;
  auto settleWhole = [&](Place place) { settle(sort, segment.begin, bin == 0 ? segment.count : 0, place); };

  if (!segment.unsorted) return settleWhole(segment.place);
  scanChunks(memory, segment, Table(sort, segment));
  const Place place = next(segment.place);
  if (segment.depth == 0 && segment.bounds.width() < segment.bins) return settleWhole(place);

  const u32 end = joinBins(memory, segment.bins, sort.jobLimit);
  const u64 begin = segment.begin + memory.start[bin], count = memory.start[end] - memory.start[bin];
  Range<Ordinal> bounds = segment.bounds;
  if (count > 0 && end == bin + 1) bounds = binBounds(sort, segment, bin);
  const bool equal = bounds.width() == 0;

  settle(sort, begin, equal ? count : 0, place);
  if (equal || count == 0) return;
  if (count <= sort.jobLimit) sort.jobs[atomicAdd(&sort.progress->jobs, 1u)] = {begin, count, place, false};
  else sort.segment(level + 1, atomicAdd(&sort.progress->level[level + 1].segments, 1u)) = {begin, count, bounds, place};
}

}  // namespace ptxsort::radix
