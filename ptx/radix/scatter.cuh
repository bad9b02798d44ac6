// The scatter pass: a block groups a tile by bin in shared memory, and writes
// each group as one run. The table says where every run goes, so no block waits
// for another.
#pragma once
#include "classify.cuh"
#include "rank.cuh"

namespace ptxsort::radix {

// Span is the part of a segment that one row of its table describes.
struct Span {
  const Segment& segment;
  u32 index;  // within the segment
  u64 begin;
  u32 count;

  PTXSORT_DEVICE Span(const Sort& sort, u32 level, u32 span)
      : segment(sort.segment(level, sort.spanOwner[span])),
        index(span - segment.firstSpan),
        begin(segment.begin + u64(index) * sort.span),
        count(u32(lesser<u64>(sort.span, segment.begin + segment.count - begin))) {}
};

// Run says where a span's keys of one bin go, and how many they are.
struct Run {
  u64 to;
  u32 count;
};

// threadRun is the span's run for bin threadIdx.x.
PTXSORT_DEVICE Run threadRun(const Sort& sort, const Span& span) {
  const Table table(sort, span.segment);
  const u32 bin = threadIdx.x, chunk = span.index / span.segment.spansPerChunk;
  if (bin >= table.bins) return {};
  u32 before = span.index > chunk * span.segment.spansPerChunk ? table.throughSpan(span.index - 1)[bin] : 0;
  return {table.ofChunk(chunk)[bin] + before, table.throughSpan(span.index)[bin] - before};
}

constexpr u32 unstableTile = partitionThreads * unstableItems;

struct UnstableShared {
  Key stage[unstableTile];
  u64 offset[maxBins];  // from a key's position in stage to its position in the array
  SplitterTree tree;
  u32 cursor[maxBins + 1];  // the last is for padding
  BlockScan<u32> scan;
};

// scatterUnstable moves a span of one tile, of keys alone. Their counts are in
// the table already, so one atomic places each key.
template <bool full>
PTXSORT_DEVICE void scatterUnstable(const Sort& sort, const Span& span) {
  auto& memory = shared<UnstableShared>();
  const auto tile = striped<partitionThreads, unstableItems>(span.count, full);
  const Classifier classifier(sort.order.injective(), span.segment, memory.tree);
  Key* out = sort.keysAt(next(span.segment.place));
  Key key[unstableItems];
  tile.load(key, sort.keysAt(span.segment.place) + span.begin);

  Run run = threadRun(sort, span);
  memory.tree.load(sort, span.segment);
  u32 start = memory.scan.exclusiveSum(run.count);
  if (threadIdx.x < maxBins) memory.cursor[threadIdx.x] = start, memory.offset[threadIdx.x] = run.to - start;
  if (threadIdx.x == 0) memory.cursor[maxBins] = span.count;
  __syncthreads();

  const auto source = tile.anew();
  classifier.each<unstableItems>([&](int i) { return key[i]; }, [&](int i, Key moved, u32 bin) {
    memory.stage[atomicAdd(&memory.cursor[source.has(i) ? bin : maxBins], 1u)] = moved;
  });
  __syncthreads();
  const auto staged = tile.anew();
  classifier.each<unstableItems>([&](int i) { return memory.stage[staged.position(i)]; },
                                 [&](int i, Key moved, u32 bin) { staged.store(out, memory.offset[bin], i, moved); });
}

constexpr u32 stableTile = partitionThreads * stableItems;

struct StableShared {
  union {
    Ranker<partitionThreads> ranker;
    u64 stage[stableTile];
  };
  u64 offset[maxBins];  // from an element's position in stage to its position in the array
  SplitterTree tree;
};

// scatterStableTile moves count keys from begin, then their values, column by
// column. Thread t writes bin t at to, and gets back how many it held. It ends
// with a barrier.
PTXSORT_DEVICE u32 scatterStableTile(const Sort& sort, const Segment& segment, u64 begin, u32 count, u64 to) {
  constexpr int nt = partitionThreads, vt = stableItems;
  auto& memory = shared<StableShared>();
  const Classifier classifier(sort.order, segment, memory.tree);
  const Place place = segment.place;

  Key key[vt];
  const auto source = warpStriped<vt>(count);
  source.load(key, sort.keysAt(place) + begin);
  prefetchValues<nt>(sort, place, begin, count);
  Pair16 slot[vt];
  const auto loaded = source.anew();
  classifier.each<vt>([&](int i) { return key[i]; },
                      [&](int i, Key, u32 bin) { slot[i] = Pair16::of(loaded.has(i) ? bin : classifier.lastBin, 0); });
  BinExtent extent = memory.ranker.rank(slot, classifier.lastBin + 1);
  if (threadIdx.x < maxBins) memory.offset[threadIdx.x] = to - extent.start;
  __syncthreads();

  // From here on a slot's low half says where the thread's source item is
  // staged, and its high half gives the bin of the staged item that it writes.
  Key* stagedKeys = reinterpret_cast<Key*>(memory.stage);
  source.each([&](int i) { stagedKeys[slot[i].low()] = key[i]; });
  __syncthreads();
  const auto written = striped<nt, vt>(count);
  Key* keysOut = sort.keysAt(next(place));
  classifier.each<vt>([&](int i) { return stagedKeys[written.position(i)]; }, [&](int i, Key moved, u32 bin) {
    slot[i] = Pair16::of(bin, slot[i].low());
    written.store(keysOut, memory.offset[bin], i, moved);
  });
  __syncthreads();

#pragma unroll 1
  for (u32 c = 0; c < sort.valueColumns; c++) {
    const Column& column = sort.values[c];

    source.each([&](int i) { slot[i].bits = opaque(slot[i].bits); });  // keeps the halves packed
    withElement(column.size, [&](auto zero) {
      using T = decltype(zero);
      T *stage = reinterpret_cast<T*>(memory.stage), *out = static_cast<T*>(column.at[next(place)]);
      T element[vt];
      loadColumn(element, column, place, begin, source.anew());
      source.each([&](int i) { stage[slot[i].low()] = element[i]; });
      __syncthreads();
      const auto staged = written.anew();
      staged.each([&](int i) { staged.store(out, memory.offset[slot[i].high()], i, stage[staged.position(i)]); });
    });
    __syncthreads();
  }
  return extent.count;
}

// scatterSpan moves one span. Shared memory is free again after a further barrier.
template <bool stable>
PTXSORT_DEVICE void scatterSpan(const Sort& sort, u32 level, u32 index) {
  const Span span(sort, level, index);
  if (!span.segment.unsorted) return;
  if constexpr (stable) {
    u64 to = threadRun(sort, span).to;
    shared<StableShared>().tree.load(sort, span.segment);
    for (u32 at = 0; at < span.count; at += stableTile)
      to += scatterStableTile(sort, span.segment, span.begin + at, lesser(stableTile, span.count - at), to);
  } else if (span.count == unstableTile) {
    scatterUnstable<true>(sort, span);
  } else {
    scatterUnstable<false>(sort, span);
  }
}

}  // namespace ptxsort::radix
