// The scan pass: one block finds where each bin of a bucket will lie, with a
// thread for each, and lists it for the finish or the next level.
// It reads only the table, so it may run beside the scatter.
#pragma once
#include "classify.cuh"

namespace ptxsort::radix {

struct ScanShared {
  BlockScan<u64> scan;
  u64 start[partitionThreads + 1];  // of each bin, within the bucket
  u64 earlier;                      // the next level's totals, before this bucket's children
  u16 hop[partitionThreads + 1];
  bool leads[partitionThreads];
};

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

// listCopies has the finish copy a range that is in order, from place to Output.
// All lanes of a warp call it, each with a range of its own, empty for none.
PTXSORT_DEVICE void listCopies(const Sort& sort, u64 begin, u64 count, Place place) {
  if (place == Output) return;
  const u32 first = count > 0 ? atomicAdd(&sort.state->jobs, u32(divideUp<u64>(count, sort.jobLimit))) : 0;
  eachLaneWhere(count > 0, [&](int lane) {
    const u64 from = __shfl_sync(allLanes, begin, lane), length = __shfl_sync(allLanes, count, lane);
    Job* job = sort.jobs + __shfl_sync(allLanes, first, lane) + laneIndex();
    for (u64 at = laneIndex() * sort.jobLimit; at < length; at += 32 * sort.jobLimit, job += 32)
      *job = {from + at, lesser<u64>(sort.jobLimit, length - at), place, true};
  });
}

// listJob lists a bucket for the finish, or reports that it is too large.
PTXSORT_DEVICE bool listJob(const Sort& sort, const Bucket& bucket) {
  State& listed = *sort.state;
  Job job{bucket.begin, bucket.count, bucket.place};
  if (bucket.count <= sort.jobLimit) {
    sort.jobs[atomicAdd(&listed.jobs, 1u)] = job;
  } else if (bucket.count <= sort.oversizeLimit) {
    sort.oversizeJobs[atomicAdd(&listed.oversizeJobs, 1u)] = job;
  } else if (bucket.place == Spare && bucket.count <= sort.parts * sort.jobLimit) {
    const u32 parts = divideUp(u32(bucket.count), sort.jobLimit), first = atomicAdd(&listed.jobs, parts);
    for (u32 part = 0; part < parts; part++) job.part = part, sort.jobs[first + part] = job;
  } else {
    return false;
  }
  return true;
}

// scanBucket leaves shared memory free again after a further barrier.
PTXSORT_DEVICE void scanBucket(const Sort& sort, u32 level, u32 index) {
  auto& memory = shared<ScanShared>();
  const Bucket bucket = sort.bucket(level, index);
  const u32 bin = threadIdx.x;
  auto copyWhole = [&](Place place) {
    const u64 each = divideUp<u64>(bucket.count, partitionThreads * sort.jobLimit) * sort.jobLimit;
    const u64 earlier = lesser(bin * each, bucket.count);
    listCopies(sort, bucket.begin + earlier, lesser(each, bucket.count - earlier), place);
  };

  if (!bucket.unsorted) return copyWhole(bucket.place);
  const Place place = next(bucket.place);
  if (bucket.binsAreOrdinals()) return copyWhole(place);

  memory.start[bin] = memory.scan.exclusiveSum(Table(sort, bucket).sum(bin).all);
  if (bin == 0) memory.start[partitionThreads] = bucket.count;
  __syncthreads();
  const u32 end = joinBins(memory, bucket.bins, sort.jobLimit);
  const u64 begin = bucket.begin + memory.start[bin], count = memory.start[end] - memory.start[bin];
  Range<Ordinal> bounds = bucket.bounds;
  if (count > 0 && end == bin + 1) bounds = binBounds(sort, bucket, bin);
  const bool equal = bounds.width() == 0;

  listCopies(sort, begin, equal ? count : 0, place);
  const Bucket child{begin, count, bounds, place};
  const bool deeper = !equal && count > 0 && !listJob(sort, child);

  // The block's buckets take one atomic together.
  const u32 children = __syncthreads_count(deeper);
  if (children == 0) return;
  if (level == 0) {
    // A few leftovers are not alike: they must spread over all blocks.
    const bool alike = !__syncthreads_or(deeper && !suitsAlike(sort, children, count)) && 2 * children > bucket.bins;
    if (bin == 0) sort.state->alike = alike;
  }
  const u64 mine = deeper ? listedAs(child) : 0, before = memory.scan.exclusiveSum(mine);
  if (bin == partitionThreads - 1) memory.earlier = reserveInLevel(sort, level + 1, before + mine);
  __syncthreads();
  if (deeper) listBucket(sort, level + 1, child, {memory.earlier + before});
}

}  // namespace ptxsort::radix
