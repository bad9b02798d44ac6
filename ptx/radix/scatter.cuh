// The scatter pass: a block moves a chunk to the next place, bin by bin. The
// table says where every bin goes, so no block waits for another.
#pragma once
#include "classify.cuh"
#include "combine.cuh"

namespace ptxsort::radix {

// Scatter is a block's shared memory, while it moves one chunk. What it knows of
// the chunk is there too, because the tiles need all the registers.
template <bool stable, bool wide>
class Scatter {
 public:
  // move leaves shared memory free again after a further barrier.
  PTXSORT_DEVICE void move(const Sort& sort, const Chunk& chunk) {
    if (!chunk.segment.unsorted) return;
    Run run{ownBin(chunk.segment.bins)};
    prepare(sort, chunk, run.bin);
    Key key[vt];
    loadKeys(sort, 0, key);
    for (u32 at = 0; at < count; at += lengthAt(at), run.earlier += run.count) moveTile(sort, at, key, run);
    awaitCopies();
  }

 private:
  static constexpr int nt = partitionThreads, vt = wide ? wideScatterItems : scatterItems;
  static constexpr u32 stride = stable ? StableRanker::lanes : 32;

  union {
    Combiner combiner;
    StableRanker stableRanker;  // in the combiner's stage, before that is filled
    BlockScan<u64> scan;
  };
  static_assert(sizeof(StableRanker) <= stageBytes);
  Sector keyCarry[maxBins];
  union {
    Sector valueCarry[maxBins];
    AtomicRanker atomicRanker;  // for keys without values
  };
  SplitterTree tree;
  u64 runBegin[maxBins];  // where in the array the chunk's keys of each bin go
  Segment segment;
  u64 begin;
  u32 count;
  u32 length;  // of a whole tile

  // prepare fills in the members. It holds barriers.
  PTXSORT_DEVICE void prepare(const Sort& sort, const Chunk& chunk, u32 bin) {
    if (threadIdx.x == 0) {
      segment = chunk.segment, begin = chunk.begin, count = chunk.count;
      const u32 room = Combiner::room(greater<u32>(sizeof(Key), sort.values.size), segment.bins);
      length = lesser<u32>(nt * vt, room - room % lineItems);
    }
    if (!stable) atomicRanker.clear();
    tree.load(sort, chunk.segment);
    const BinCounts counts = Table(sort, chunk.segment).sum(bin, chunk.index);
    const u64 earlierBins = scan.exclusiveSum(counts.all);
    if (bin != noBin) runBegin[bin] = segment.begin + earlierBins + counts.earlier;
  }

  // The tile from a position in the chunk; at its end, an empty one.
  PTXSORT_DEVICE u32 lengthAt(u32 at) const { return Chunk::tileLength(begin, count, at, length); }
  PTXSORT_DEVICE Tile<vt, stride> tileAt(u32 at) const { return striped<stride, vt>(lengthAt(at)); }

  PTXSORT_DEVICE void loadKeys(const Sort& sort, u32 at, Key (&key)[vt]) const {
    tileAt(at).load(key, sort.keysAt(segment.place) + begin + at);
  }

  // moveTile takes a tile's keys, and leaves the next tile's in their place.
  PTXSORT_DEVICE void moveTile(const Sort& sort, u32 at, Key (&key)[vt], Run& run) {
    Slot slot[vt];
    const Classifier classifier(stable ? sort.order : sort.order.injective(), segment, tree);
    classifier.each(key, [&](int i, u32 bin) { slot[i] = {bin}; });
    if constexpr (stable) {
      awaitCopySources();
      run.count = stableRanker.rank(slot, tileAt(at), run.bin, segment.bins);
    } else {
      run.count = atomicRanker.rank(slot, tileAt(at), run.bin);
    }

    // Each column's writes overlap the loads of the next.
    auto moveColumn = [&](const auto& element, const Column& column, Sector* carry, auto loadNext) {
      using T = Unsigned<sizeof(element[0])>;
      auto target = [&] {
        return static_cast<T*>(column.at[next(segment.place)]) + (run.bin == noBin ? 0 : runBegin[run.bin]);
      };
      unrolled<vt>([&](int i) { slot[i].bits = opaque(slot[i].bits); });  // keeps them packed between columns
      combiner.stageTile(element, slot, tileAt(at), target(), run, carry);
      loadNext();
      combiner.writeRuns(target(), run, at + lengthAt(at) == count, carry);
    };
    auto loadNextKeys = [&] { loadKeys(sort, at + lengthAt(at), key); };
    auto movePairs = [&](auto zero) {
      decltype(zero) value[vt];
      moveColumn(key, sort.keys, keyCarry, [&] { loadColumn(value, sort.values, segment.place, begin + at, tileAt(at)); });
      moveColumn(value, sort.values, valueCarry, loadNextKeys);
    };
    if constexpr (wide) movePairs(u64());
    else if (stable && sort.values.size > 0) withElement<4>(sort.values.size, movePairs);
    else moveColumn(key, sort.keys, keyCarry, loadNextKeys);
  }
};

using UnstableScatter = Scatter<false, false>;
using StableScatter = Scatter<true, false>;
using WideScatter = Scatter<true, true>;  // for values of 8 bytes, which leave registers for fewer items

}  // namespace ptxsort::radix
