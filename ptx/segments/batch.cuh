// What the kernels of a segmented sort share, beside the radix sort's arguments.
//
// The check reads all offsets before any key moves, and cuts the segments into
// tiles. A block then sorts each tile's short segments, and lists the others by
// length: for a block of a size that holds them, or as buckets for the radix sort's levels,
// which start at level 1 and know nothing of offsets. If the segments are few, one
// kernel checks and lists them all, short or not.
#pragma once
#include "../keys/offsets.cuh"
#include "../radix/share.cuh"
#include "tuning.cuh"

namespace ptxsort::segments {

// List holds medium segments for one size of block.
struct List {
  Job* jobs;
  u32* count;
  u32 above, upTo;  // their lengths; zeros if there is no such block
};

// TileExtent is one tile's segments and their keys. The keys of the last segment are
// left out unless it is short.
struct TileExtent {
  u64 firstSegment, endSegment;
  u64 firstKey, endKey;
};

// All that it points to starts as zeros, bar the jobs. So does the sort's State.
struct Batch {
  Offsets offsets;
  TileExtent* tiles;  // null if the offsets are only to be checked
  u32* refused;  // whether any offset is invalid
  List medium;

  PTXSORT_DEVICE u64 segments() const { return greater<u64>(offsets.length, 1) - 1; }
};

// listSegment lists a segment that is not empty: for the smallest block that holds it,
// or else for a level.
PTXSORT_DEVICE void listSegment(const Sort& sort, const Batch& batch, u64 begin, u64 count) {
  State& listed = *sort.state;
  const Job job{begin, count, sort.start, false};
  const Bucket bucket{begin, count, {0, Ordinal(sort.order.mask)}, sort.start};
  if (batch.medium.above < count && count <= batch.medium.upTo) batch.medium.jobs[atomicAdd(batch.medium.count, 1u)] = job;
  else if (count <= sort.jobLimit) sort.jobs[atomicAdd(&listed.jobs, 1u)] = job;
  else if (count <= sort.oversizeLimit) sort.oversizeJobs[atomicAdd(&listed.oversizeJobs, 1u)] = job;
  else listBucket(sort, 1, bucket, {reserveInLevel(sort, 1, listedAs(bucket))});
}

// numberOutside has the grid set index[i] = i for an argsort's keys outside all segments.
// That is all of them if the offsets were refused, so that a gather stays within bounds.
PTXSORT_DEVICE void numberOutside(const Sort& sort, const Batch& batch, bool refused) {
  if (sort.values.size == 0 || sort.values.at[Input]) return;
  const bool none = refused || batch.segments() == 0;
  const u64 begin = none ? 0 : batch.offsets[0], inside = none ? 0 : batch.offsets[batch.segments()] - begin;
#pragma unroll 1
  for (u64 i = u64(blockIdx.x) * blockDim.x + threadIdx.x; i < sort.count - inside; i += u64(gridDim.x) * blockDim.x) {
    const u64 at = i < begin ? i : i + inside;
    Integers{sort.values.at[Output], sort.values.size}.set(at, at);
  }
}

}  // namespace ptxsort::segments
