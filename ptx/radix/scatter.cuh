// The scatter pass: a block moves a chunk to the next place, bin by bin. The
// table says where every bin goes, so no block waits for another.
#pragma once
#include "classify.cuh"
#include "combine.cuh"

namespace ptxsort::radix {

struct ScatterShared {
  union {
    Combiner combiner;
    StableRanker stableRanker;  // in the combiner's stage, before that is filled
    BlockScan<u64> scan;
  };
  Sector keyCarry[maxBins];
  union {
    Sector valueCarry[maxBins];
    AtomicRanker atomicRanker;  // for keys without values
  };
  SplitterTree tree;
};
static_assert(sizeof(StableRanker) <= stageBytes);

// scatterChunk moves one chunk. Shared memory is free again after a further barrier.
template <bool stable>
PTXSORT_DEVICE void scatterChunk(const Sort& sort, u32 level, u32 index) {
  constexpr int nt = partitionThreads, vt = scatterItems(stable);
  auto& memory = shared<ScatterShared>();
  const Chunk chunk(sort, level, index);
  const Segment& segment = chunk.segment;
  if (!segment.unsorted) return;
  const Classifier classifier(stable ? sort.order : sort.order.injective(), segment, memory.tree);
  const Place from = segment.place, to = next(from);
  const u32 bins = segment.bins;
  const u32 length = lesser<u32>(nt * vt, Combiner::room(greater<u32>(sizeof(Key), sort.values.size), bins) / 32 * 32);

  auto tileAt = [&](u32 at) { return warpStriped<vt>(lesser(length, chunk.count - lesser(at, chunk.count))); };
  Key key[vt];
  auto loadKeys = [&](u32 at) { tileAt(at).load(key, sort.keysAt(from) + chunk.begin + at); };

  loadKeys(0);
  if (!stable) memory.atomicRanker.clear();
  memory.tree.load(sort, segment);
  Run run{ownBin(bins)};
  const BinCounts counts = Table(sort, segment).sum(run.bin, chunk.index);
  run.begin = segment.begin + memory.scan.exclusiveSum(counts.all) + counts.earlier;

  for (u32 at = 0; at < chunk.count; at += length, run.earlier += run.count) {
    Slot slot[vt];
    classifier.each(key, [&](int i, u32 bin) { slot[i] = {bin}; });
    if constexpr (stable) {
      awaitCopySources();
      run.count = memory.stableRanker.rank(slot, tileAt(at), run.bin, bins);
    } else {
      run.count = memory.atomicRanker.rank(slot, tileAt(at), run.bin);
    }

    auto move = [&](const auto& element, auto* out, Sector* carry, auto loadNext) {
      unrolled<vt>([&](int i) { slot[i].bits = opaque(slot[i].bits); });  // keeps them packed between columns
      memory.combiner.move(element, slot, tileAt(at), out, run, at + length >= chunk.count, carry, loadNext);
    };
    auto loadNextKeys = [&] { loadKeys(at + length); };
    if (!stable || sort.values.size == 0) {
      move(key, sort.keysAt(to), memory.keyCarry, loadNextKeys);
      continue;
    }
    withElement(sort.values.size, [&](auto zero) {
      using T = decltype(zero);
      T value[vt];
      move(key, sort.keysAt(to), memory.keyCarry, [&] { loadColumn(value, sort.values, from, chunk.begin + at, tileAt(at)); });
      move(value, static_cast<T*>(sort.values.at[to]), memory.valueCarry, loadNextKeys);
    });
  }
  awaitCopies();
}

}  // namespace ptxsort::radix
