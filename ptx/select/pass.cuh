// A pass: all blocks count, and the last to finish narrows the windows.
#pragma once
#include "../block/scan.cuh"
#include "../common/memory.cuh"
#include "../common/search.cuh"
#include "state.cuh"

namespace ptxsort::select {

struct Counting {
  u32 counts[cells];
  Window windows[maxRanks];
  u16 likely[nt];
  u32 tally;
};

struct Narrowing {
  u64 before[nt];  // the keys in the cells before each thread's
  BlockScan<u64> keyScan, survivorScan;
  BlockScan<u32> windowScan;
  u32 cell[maxRanks];  // of each target
};

union PassShared {
  Counting counting;
  Narrowing narrowing;
};

// eachKey calls visit with each key, on any thread. The caller is one of `blocks` blocks,
// which take tiles in turn, so that keys in order give each as many candidates.
template <class Visit>
PTXSORT_DEVICE void eachKey(const Key* keys, u64 count, u32 block, u32 blocks, Visit visit) {
  struct alignas(16) Vector {
    Key key[16 / sizeof(Key)];
  };
  const u64 head = lesser(count, -u64(keys) % 16 / sizeof(Key)), tiles = (count - head) / tile;
#pragma unroll 1
  for (u64 t = block; t < tiles; t += blocks) {
    const Vector* from = reinterpret_cast<const Vector*>(keys + head + t * tile) + threadIdx.x;
    Vector vector[threadVectors];
    unrolled<threadVectors>([&](int v) { vector[v] = from[v * nt]; });
    unrolled<threadVectors>([&](int v) { unrolled<16 / sizeof(Key)>([&](int k) { visit(vector[v].key[k]); }); });
  }
#pragma unroll 1
  for (u64 i = block * nt + threadIdx.x; i < count - tiles * tile; i += blocks * nt) visit(keys[i < head ? i : i + tiles * tile]);
}

template <bool first>
PTXSORT_DEVICE void countKeys(const Selection& s, u32 windows) {
  Counting& memory = shared<PassShared>().counting;
  State& state = s.progress();
  const bool collecting = state.collecting, collected = !first && state.collected;
  unrolled<threadCells>([&](int k) { memory.counts[k * nt + threadIdx.x] = 0; });
  if (threadIdx.x < windows) memory.windows[threadIdx.x] = state.windows[threadIdx.x];
  if (first) memory.likely[threadIdx.x] = state.likely[threadIdx.x];
  if (threadIdx.x == 0) memory.tally = 0;
  __syncthreads();

  Key* candidates = static_cast<Key*>(s.candidates) + u64(blockIdx.x) * s.blockRoom;
  auto collect = [&](Key key) {
    if (const u32 at = atomicAdd(&memory.tally, 1u); at < s.blockRoom) candidates[at] = key;
  };
  const Key* keys = collected ? candidates : static_cast<const Key*>(s.keys);
  const u64 count = collected ? s.tallies[blockIdx.x] : s.count();
  s.withOrder([&](auto ordinal) {
    if constexpr (first) {
      const Window window = memory.windows[0];
      const Range<u32> likely = collecting ? state.likelyCells : Range<u32>{cells, cells};
      eachKey(keys, count, blockIdx.x, gridDim.x, [&](Key key) {
        const u32 cell = window.cellOf(ordinal(key));
        atomicAdd(&memory.counts[cell], 1u);
        if (cell - likely.lo <= likely.width() && memory.likely[cell / threadCells] >> cell % threadCells & 1) collect(key);
      });
    } else {
      const u32 bits = windowBits(windows);
      const Ordinal lo = memory.windows[0].lo, width = memory.windows[windows - 1].lo + memory.windows[windows - 1].width - lo;
      eachKey(keys, count, collected ? 0 : blockIdx.x, collected ? 1 : gridDim.x, [&](Key key) {
        const Ordinal x = ordinal(key);
        if (x - lo > width) return;
        const u32 w = partitionPoint(1u, windows, [&](u32 i) { return memory.windows[i].lo <= x; }) - 1;
        const Window window = memory.windows[w];
        if (x - window.lo > window.width) return;
        atomicAdd(&memory.counts[(w << bits) + u32((x - window.lo) >> window.shift)], 1u);
        if (collecting) collect(key);
      });
    }
  });
  __syncthreads();

  unrolled<threadCells>([&](int k) {
    if (const u32 counted = memory.counts[k * nt + threadIdx.x]) atomicAdd(&state.counts[k * nt + threadIdx.x], u64(counted));
  });
  if (threadIdx.x > 0 || !collecting) return;
  s.tallies[blockIdx.x] = memory.tally;
  if (memory.tally > s.blockRoom) state.overflowed = true;
}

// findCell returns the cell that holds a target, and makes its rank count from there.
PTXSORT_DEVICE u32 findCell(const State& state, Target& target, u32 bits) {
  const u64* before = shared<PassShared>().narrowing.before;
  const u64 rank = before[(target.window << bits) / threadCells] + target.rank;
  const u32 thread = partitionPoint(1u, u32(nt), [&](u32 t) { return before[t] <= rank; }) - 1;
  u32 cell = thread * threadCells;
  u64 end = before[thread];
  target.rank = rank - end;
  unrolled<threadCells - 1>([&](int k) {
    end += __ldcg(&state.counts[thread * threadCells + k]);
    if (end <= rank) cell++, target.rank = rank - end;
  });
  return cell;
}

// narrowWindows gives each target a thread. Those in one cell share its window.
PTXSORT_DEVICE void narrowWindows(const Selection& s, u32 windows, bool first) {
  Narrowing& memory = shared<PassShared>().narrowing;
  State& state = s.progress();
  const u32 i = threadIdx.x, bits = windowBits(windows);
  u64 mine = 0;
  unrolled<threadCells>([&](int k) { mine += __ldcg(&state.counts[i * threadCells + k]); });
  memory.before[i] = memory.keyScan.exclusiveSum(mine);
  __syncthreads();

  Target target = i < s.rankCount ? state.targets[i] : Target{0, Target::found, 0};
  Range<Ordinal> range{0, 0};
  u32 cell = cells;
  if (target.window != Target::found) {
    const Window window = state.windows[target.window];
    cell = findCell(state, target, bits);
    range = window.rangeOf(cell - (target.window << bits));
    if (first && cell == 0) range.lo = 0;
    if (first && cell == window.width >> window.shift) range.hi = Key(~0ull);
    if (range.width() == 0) s.withOrder([&](auto ordinal) { static_cast<Key*>(s.result)[target.place] = ordinal.key(range.lo); });
  }
  if (i < maxRanks) memory.cell[i] = cell;
  const bool open = range.width() > 0;
  const bool missed = __syncthreads_or(first && open && !(state.likely[cell / threadCells] >> cell % threadCells & 1));

  const bool opens = open && (i == 0 || memory.cell[i - 1] != cell);
  memory.survivorScan.exclusiveSum(opens ? __ldcg(&state.counts[cell]) : 0);
  const u32 earlier = memory.windowScan.exclusiveSum(opens), windowCount = memory.windowScan.sumOfWarps(nt / 32);
  const u64 survivors = memory.survivorScan.sumOfWarps(nt / 32);
  if (opens) state.windows[earlier] = Window::over(range, windowBits(windowCount));
  if (i < s.rankCount) state.targets[i] = {target.rank, open ? earlier + opens - 1 : Target::found, target.place};
  unrolled<threadCells>([&](int k) { state.counts[k * nt + i] = 0; });
  if (i > 0) return;
  state.collected |= state.collecting && !missed && !*static_cast<volatile bool*>(&state.overflowed);
  state.collecting = !state.collected && survivors <= u64(s.blockRoom) * s.blocks / 2;
  state.windowCount = windowCount, state.blocksDone = 0, state.overflowed = false;
}

template <bool first>
PTXSORT_DEVICE void runPass(const Selection& s) {
  const u32 windows = s.progress().windowCount;
  if (windows == 0) return;
  countKeys<first>(s, windows);
  __threadfence();
  __syncthreads();
  if (!__syncthreads_or(threadIdx.x == 0 && atomicAdd(&s.progress().blocksDone, 1u) == gridDim.x - 1)) return;
  __threadfence();
  narrowWindows(s, windows, first);
}

// pickSorted is for keys that the radix sort has ordered.
PTXSORT_DEVICE void pickSorted(const Selection& s) {
  const u64 i = u64(blockIdx.x) * nt + threadIdx.x;
  if (i < s.rankCount && s.checkRank(s.ranks[i], s.count())) static_cast<Key*>(s.result)[i] = static_cast<const Key*>(s.keys)[s.ranks[i]];
}

}  // namespace ptxsort::select
