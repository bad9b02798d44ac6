// The one block that prepares the first pass.
#pragma once
#include "../block/scan.cuh"
#include "../common/memory.cuh"
#include "state.cuh"

namespace ptxsort::select {

struct SampleShared {
  u32 counts[cells];
  u64 ranks[maxRanks];
  BlockRange<Ordinal, nt> range;
  BlockScan<u32> scan;
  BlockRange<u32, nt> likelyRange;
  u32 likelySamples;
};

// samplePosition is a random place in the i-th of `samples` equal stretches.
PTXSORT_DEVICE u64 samplePosition(u32 i, u64 count, u32 seed) {
  u32 x = (i ^ seed) * 0x9E3779B1u;
  x = (x ^ x >> 15) * 0x85EBCA77u;
  return __umul64hi(count, (u64(i) << 32 | (x ^ x >> 13)) * ((1ull << 32) / samples));
}

// listTargets puts the ranks in order, and reports whether all are valid. It holds a barrier.
PTXSORT_DEVICE bool listTargets(const Selection& s, u64 count) {
  u64* ranks = shared<SampleShared>().ranks;
  const u32 i = threadIdx.x;
  if (!__syncthreads_and(i >= s.rankCount || s.checkRank(ranks[i] = s.ranks[i], count))) return false;
  if (i >= s.rankCount) return true;
  u32 earlier = 0;
  for (u32 j = 0; j < s.rankCount; j++) earlier += ranks[j] < ranks[i] || (ranks[j] == ranks[i] && j < i);
  s.progress().targets[earlier] = {ranks[i], 0, i};
  return true;
}

// likelyCells returns a bit for each of the thread's cells that may hold a rank, given
// how many samples lie before them.
PTXSORT_DEVICE u32 likelyCells(const Selection& s, u64 count, u32 before) {
  const SampleShared& memory = shared<SampleShared>();
  u32 likely = 0;
#pragma unroll 1
  for (u32 j = 0; j < s.rankCount; j++) {
    const float share = float(memory.ranks[j]) / float(count), reach = s.margin * (sqrtf(samples * share * (1 - share)) + 1);
    u32 begin = before;
    unrolled<threadCells>([&](int k) {
      const u32 end = begin + memory.counts[threadIdx.x * threadCells + k];
      if (float(end) >= samples * share - reach && float(begin) <= samples * share + reach) likely |= 1u << k;
      begin = end;
    });
  }
  return likely;
}

PTXSORT_DEVICE void sampleKeys(const Selection& s) {
  constexpr u32 mostGuessed = 32;  // the likely cells of more ranks would not fit the room
  SampleShared& memory = shared<SampleShared>();
  State& state = s.progress();
  const u64 count = s.count();
  const bool valid = listTargets(s, count);
  if (threadIdx.x == 0) state.windowCount = valid, state.blocksDone = memory.likelySamples = 0, state.collected = state.overflowed = false;
  if (!valid) return;

  Ordinal sample[threadSamples];
  Range<Ordinal> range;
  unrolled<threadSamples>([&](int i) { sample[i] = static_cast<const Key*>(s.keys)[samplePosition(i * nt + threadIdx.x, count, s.seed)]; });
  unrolled<threadCells>([&](int k) { state.counts[k * nt + threadIdx.x] = memory.counts[k * nt + threadIdx.x] = 0; });
  s.withOrder([&](auto ordinal) { unrolled<threadSamples>([&](int i) { range.include(sample[i] = ordinal(Key(sample[i]))); }); });
  range = memory.range.unite(range);

  // The end cells also take what the sample missed. Widened, they leave few distinct keys a cell each.
  const Window window = Window::over({range.lo - (range.lo > 0), range.hi + (range.hi < Key(~0ull))}, cellBits);
  unrolled<threadSamples>([&](int i) { atomicAdd(&memory.counts[window.cellOf(sample[i])], 1u); });
  __syncthreads();

  u32 mine = 0, likelySamples = 0;
  unrolled<threadCells>([&](int k) { mine += memory.counts[threadIdx.x * threadCells + k]; });
  const u32 before = memory.scan.exclusiveSum(mine);
  const u32 likely = s.rankCount <= mostGuessed && window.shift > 0 ? likelyCells(s, count, before) : 0;
  Range<u32> likelyRange;
  unrolled<threadCells>([&](int k) {
    const u32 cell = threadIdx.x * threadCells + k;
    if (likely >> k & 1) likelyRange.include(cell), likelySamples += memory.counts[cell];
  });
  if (likelySamples > 0) atomicAdd(&memory.likelySamples, likelySamples);
  likelyRange = memory.likelyRange.unite(likelyRange);

  state.likely[threadIdx.x] = u16(likely);
  if (threadIdx.x > 0) return;
  const float expected = float(memory.likelySamples) / samples * float(count), room = float(s.blockRoom) * float(s.blocks);
  state.windows[0] = window, state.likelyCells = likelyRange;
  state.collecting = likelyRange.lo <= likelyRange.hi && expected <= 0.9f * room;
}

}  // namespace ptxsort::select
