// The first level's sample, which has the GPU to itself. Its splitters come from a sample
// that many blocks sort: each draws all of it, and finds the places of a few keys by
// counting. That is more work than one block's sort, but takes less time.
#pragma once
#include "../keys/entry.cuh"
#include "sample.cuh"

namespace ptxsort::radix {

struct PlacingShared {
  alignas(16) Ordinal sample[partitionThreads * splitterItems];
  u32 before[placedKeys];
};

// placeSample places the keys of one slice of the sample. It holds barriers.
PTXSORT_DEVICE void placeSample(const Sort& sort, const Bucket& input, u32 slice) {
  auto& memory = shared<PlacingShared>();
  if (const u32 threads = sort.sampleCount / splitterItems; threadIdx.x < threads) {
    Ordinal drawn[splitterItems];
    drawSample<2>(sort, input, drawn, threads);
    unrolled<splitterItems>([&](int i) { memory.sample[i * threads + threadIdx.x] = drawn[i]; });
  }
  if (threadIdx.x < placedKeys) memory.before[threadIdx.x] = 0;
  __syncthreads();

  // A lane has one key, and its warp compares it with a range of the others.
  constexpr int atOnce = 16;
  const u32 own = slice * placedKeys + laneIndex(), range = sort.sampleCount / (partitionThreads / 32);
  const Entry<Ordinal, true> mine{memory.sample[own], own};
  u32 before = 0;
#pragma unroll 1
  for (u32 at = warpIndex() * range / atOnce; at < (warpIndex() + 1) * range / atOnce; at++)
    unrolled<atOnce>([&](int i) { before += Entry<Ordinal, true>{memory.sample[at * atOnce + i], at * atOnce + i} < mine; });
  atomicAdd(&memory.before[laneIndex()], before);
  __syncthreads();
  if (threadIdx.x < placedKeys) static_cast<Ordinal*>(sort.sample)[memory.before[threadIdx.x]] = mine.ordinal;
}

// sampleInput takes one block, and another for every placedKeys of the sample. The first
// clears the work lists, and makes the whole input the one bucket of the first level.
// The others survey the same keys, so they know without waiting if splitters may be needed.
PTXSORT_DEVICE void sampleInput(const Sort& sort) {
  Bucket input{0, sort.count, {0, Ordinal(sort.order.mask)}, sort.start};
  input.isInput = true;
  chooseBins(sort, 0, input, blockIdx.x == 0);
  if (blockIdx.x > 0) {
    __syncthreads();
    if (input.rule == BySplitters) placeSample(sort, input, blockIdx.x - 1);
    return;
  }
  const Level first{listedAs(input)};
  sort.state->clear(first);
  planSecondLevel(sort, input);
  layOutBucket(sort, 0, 0, input, Division(sort, first, sort.mostShares[0]));
  if (input.rule == ByCurve) keepCurve(sort, shared<SampleShared>().reserved);
}

}  // namespace ptxsort::radix
