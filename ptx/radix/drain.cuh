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
    StableShared stable;
    UnstableShared unstable;
  };
  u32 ticket;
};

// sharePass has the blocks of the grid run work(item) for every item of a pass,
// and returns once all are done and their writes are visible. Items go out by
// ticket, so a block only ever waits for blocks that are already running.
template <class Work>
PTXSORT_DEVICE void sharePass(Level& level, Pass pass, Work work) {
  u32& ticket = shared<DrainShared>().ticket;
  const u32 items = level.items(pass);
  for (u32 finished = 0;; finished++) {
    if (threadIdx.x == 0) ticket = atomicAdd(&level.taken[pass], 1u);
    __syncthreads();
    u32 item = ticket;
    if (item < items) {
      work(item);
    } else if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(&level.done[pass], finished);
      while (*static_cast<volatile u32*>(&level.done[pass]) < items) __nanosleep(100);
      __threadfence();
    }
    __syncthreads();
    if (item >= items) return;
  }
}

PTXSORT_DEVICE void drainLevels(const Sort& sort, u32 level) {
  for (; sort.progress->level[level].segments > 0; level++) {
    Level& lists = sort.progress->level[level];
    if (level > 0) sharePass(lists, Sample, [&](u32 segment) { sampleSegment(sort, level, segment, sort.segment(level, segment)); });
    sharePass(lists, Histogram, [&](u32 chunk) { countChunk(sort, level, chunk); });
    sharePass(lists, Scan, [&](u32 segment) { scanSegment(sort, level, segment); });
    sharePass(lists, Scatter, [&](u32 span) {
      if (!sort.stable()) scatterSpan<false>(sort, level, span);
      else scatterSpan<true>(sort, level, span);
    });
  }
}

}  // namespace ptxsort::radix
