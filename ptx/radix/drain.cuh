// The drain runs all the levels that are left, in one launch. Only the device
// knows how many skewed keys will need, and the host must not wait to find out.
#pragma once
#include "histogram.cuh"
#include "sample.cuh"
#include "scan.cuh"
#include "scatter.cuh"

namespace ptxsort::radix {

struct DrainShared {
  union {
    SampleShared sample;
    HistogramShared histogram;
    ScanShared scan;
    UnstableScatter unstable;
    StableScatter stable;
    WideScatter wide;
  };
  u32 ticket;
};

// share has the blocks of the grid run work(item) for a number of items, and
// returns once all are done and their writes are visible. Items go out by
// ticket, so a block only ever waits for blocks that are already running.
template <class Work>
PTXSORT_DEVICE void share(Tickets& tickets, u32 items, Work work) {
  u32& ticket = shared<DrainShared>().ticket;
  for (u32 finished = 0;; finished++) {
    if (threadIdx.x == 0) ticket = atomicAdd(&tickets.taken, 1u);
    __syncthreads();
    u32 item = ticket;
    if (item < items) {
      work(item);
    } else if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(&tickets.done, finished);
      while (*static_cast<volatile u32*>(&tickets.done) < items) __nanosleep(100);
      __threadfence();
    }
    __syncthreads();
    if (item >= items) return;
  }
}

PTXSORT_DEVICE void drainLevels(const Sort& sort, u32 level) {
  for (; sort.progress->level[level].segments > 0; level++) {
    Level& lists = sort.progress->level[level];
    const u32 segments = lists.segments;
    if (level > 0) share(lists.sample, segments, [&](u32 item) { sampleSegment(sort, level, item); });
    share(lists.histogram, lists.chunks, [&](u32 item) { countChunk<false>(sort, level, item); });
    share(lists.scatter, segments + lists.chunks, [&](u32 item) {
      if (item < segments) return scanSegment(sort, level, item);
      const Chunk chunk(sort, level, item - segments);
      if (sort.values.size == 8) shared<WideScatter>().move(sort, chunk);
      else if (sort.stable()) shared<StableScatter>().move(sort, chunk);
      else shared<UnstableScatter>().move(sort, chunk);
    });
  }
}

}  // namespace ptxsort::radix
