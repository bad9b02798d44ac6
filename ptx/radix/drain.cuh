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

// Queue deals the items of successive passes to the blocks of the grid, by ticket.
// So a block only ever waits for blocks that are already running. A block that draws
// a ticket past the end of a pass keeps it for the later pass that it belongs to,
// which saves a trip to memory.
struct Queue {
  Tickets& tickets;
  u32 first = 0;  // the ticket of the next pass's first item

  PTXSORT_DEVICE explicit Queue(Tickets& tickets) : tickets(tickets) {
    draw();
    __syncthreads();
  }

  // run calls work(item) for a number of items, and returns once all are done and
  // their writes are visible.
  template <class Work>
  PTXSORT_DEVICE void run(u32 items, Work work) {
    for (u32 item; (item = shared<DrainShared>().ticket - first) < items;) {
      work(item);
      __syncthreads();
      draw();
      if (threadIdx.x == 32) __threadfence(), atomicAdd(&tickets.done, 1u);  // in another warp, so as to overlap
      __syncthreads();
    }
    first += items;
    if (threadIdx.x == 0) {
      while (*static_cast<volatile u32*>(&tickets.done) < first) __nanosleep(20);
      __threadfence();
    }
    __syncthreads();
  }

 private:
  PTXSORT_DEVICE void draw() {
    if (threadIdx.x == 0) shared<DrainShared>().ticket = atomicAdd(&tickets.taken, 1u);
  }
};

PTXSORT_DEVICE void drainLevels(const Sort& sort, u32 level) {
  for (Queue queue(sort.state->tickets); sort.state->level[level].buckets() > 0; level++) {
    const u32 buckets = sort.state->level[level].buckets(), shares = Division(sort, level).shares();
    if (level > 0) queue.run(buckets, [&](u32 item) { sampleBucket(sort, level, item); });
    queue.run(shares, [&](u32 item) { eachChunk(sort, level, item, [&](const Chunk& chunk) { countChunk<partitionThreads, false>(sort, chunk); }); });
    queue.run(shares + buckets, [&](u32 item) {
      if (item >= shares) return scanBucket(sort, level, item - shares);
      eachChunk(sort, level, item, [&](const Chunk& chunk) {
        if (sort.values.size == 8) shared<WideScatter>().move(sort, chunk);
        else if (sort.stable()) shared<StableScatter>().move(sort, chunk);
        else shared<UnstableScatter>().move(sort, chunk);
      });
    });
  }
}

}  // namespace ptxsort::radix
