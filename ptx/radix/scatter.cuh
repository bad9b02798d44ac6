// The scatter pass: a block groups a tile by digit in shared memory, and writes
// each group as one run. The table says where every run goes, so no block waits
// for another.
#pragma once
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
  return {table.binStart()[bin] + table.beforeChunk(chunk)[bin] + before, table.throughSpan(span.index)[bin] - before};
}

// prefetchSpan warms the cache with the keys of a span that a later block takes.
PTXSORT_DEVICE void prefetchSpan(const Sort& sort, u32 level, u32 index) {
  if (index >= sort.progress->level[level].items[Scatter]) return;
  const Span span(sort, level, index);
  if (span.segment.moves) prefetch<partitionThreads>(sort.keysAt(span.segment.place) + span.begin, span.count * sizeof(Key));
}

constexpr u32 unstableTile = partitionThreads * unstableItems;

struct UnstableShared {
  Key stage[unstableTile];
  u64 offset[maxBins];  // from a key's position in stage to its position in the array
  u32 cursor[maxBins + 1];  // the last is for padding
  BlockScan<u32> scan;
};

// scatterUnstable moves a span of one tile, of keys alone. Their counts are in
// the table already, so one atomic places each key.
template <bool full>
PTXSORT_DEVICE void scatterUnstable(const Sort& sort, const Span& span) {
  auto& memory = shared<UnstableShared>();
  const auto tile = striped<partitionThreads, unstableItems>(span.count, full);
  const Digit digit = span.segment.digit;
  Key* out = sort.keysAt(next(span.segment.place));
  Key key[unstableItems];
  tile.load(key, sort.keysAt(span.segment.place) + span.begin);

  Run run = threadRun(sort, span);
  u32 start = memory.scan.exclusiveSum(run.count);
  if (threadIdx.x < maxBins) memory.cursor[threadIdx.x] = start, memory.offset[threadIdx.x] = run.to - start;
  if (threadIdx.x == 0) memory.cursor[maxBins] = span.count;
  __syncthreads();

  withOrdinal(sort.order.injective(), [&](auto ordinal) {
    auto binOf = [&](auto items, int i, Key k) { return items.has(i) ? digit(ordinal(k)) : maxBins; };
    const auto source = tile.anew();
    source.each([&](int i) { memory.stage[atomicAdd(&memory.cursor[binOf(source, i, key[i])], 1u)] = key[i]; });
    __syncthreads();
    const auto staged = tile.anew();
    staged.each([&](int i) {
      Key moved = memory.stage[staged.position(i)];
      staged.store(out, memory.offset[binOf(staged, i, moved) % maxBins], i, moved);
    });
  });
}

constexpr u32 stableTile = partitionThreads * stableItems;

struct StableShared {
  union {
    Ranker<partitionThreads> ranker;
    u64 stage[stableTile];
  };
  u64 offset[maxBins];  // from an element's position in stage to its position in the array
};

// scatterStableTile moves count keys from begin, then their values, column by
// column. Thread t writes bin t at to, and gets back how many it held. It ends
// with a barrier.
PTXSORT_DEVICE u32 scatterStableTile(const Sort& sort, const Segment& segment, u64 begin, u32 count, u64 to) {
  constexpr int nt = partitionThreads, vt = stableItems;
  auto& memory = shared<StableShared>();
  const Digit digit = segment.digit;
  const Place place = segment.place;
  const u32 bins = segment.bins;

  Key key[vt];
  const auto source = warpStriped<vt>(count);
  source.load(key, sort.keysAt(place) + begin);
  prefetchValues<nt>(sort, place, begin, count);
  Pair16 slot[vt];
  withOrdinal(sort.order, [&](auto ordinal) {
    const auto tile = source.anew();
    tile.each([&](int i) { slot[i] = Pair16::of(tile.has(i) ? digit(ordinal(key[i])) : bins - 1, 0); });
  });
  BinExtent bin = memory.ranker.rank(slot, bins);
  if (threadIdx.x < maxBins) memory.offset[threadIdx.x] = to - bin.start;
  __syncthreads();

  // From here on a slot's low half says where the thread's source item is
  // staged, and its high half gives the bin of the staged item that it writes.
  Key* stagedKeys = reinterpret_cast<Key*>(memory.stage);
  source.each([&](int i) { stagedKeys[slot[i].low()] = key[i]; });
  __syncthreads();
  withOrdinal(sort.order, [&](auto ordinal) {
    const auto staged = striped<nt, vt>(count).anew();
    Key* out = sort.keysAt(next(place));
    staged.each([&](int i) {
      Key moved = stagedKeys[staged.position(i)];
      slot[i] = Pair16::of(digit(ordinal(moved)) % maxBins, slot[i].low());
      staged.store(out, memory.offset[slot[i].high()], i, moved);
    });
  });
  __syncthreads();

#pragma unroll 1
  for (u32 c = 0; c < sort.valueColumns; c++) {
    const Column& column = sort.values[c];
    // This adds 0. It keeps ptxas from unpacking every slot ahead of the loop, and spilling the results.
    source.each([&](int i) { slot[i].bits += c / maxValueColumns; });
    withElement(column.size, [&](auto zero) {
      using T = decltype(zero);
      T *stage = reinterpret_cast<T*>(memory.stage), *out = static_cast<T*>(column.at[next(place)]);
      T element[vt];
      loadColumn(element, column, place, begin, source);
      source.each([&](int i) { stage[slot[i].low()] = element[i]; });
      __syncthreads();
      const auto staged = striped<nt, vt>(count).anew();
      staged.each([&](int i) { staged.store(out, memory.offset[slot[i].high()], i, stage[staged.position(i)]); });
    });
    __syncthreads();
  }
  return bin.count;
}

// scatterSpan moves one span. Shared memory is free again after a further barrier.
template <bool stable>
PTXSORT_DEVICE void scatterSpan(const Sort& sort, u32 level, u32 index) {
  const Span span(sort, level, index);
  if (!span.segment.moves) return;
#if PF
  if (threadIdx.x / 32 == 0) prefetchSpan(sort, level, index + PF);
#endif
  if constexpr (stable) {
    u64 to = threadRun(sort, span).to;
    for (u32 at = 0; at < span.count; at += stableTile)
      to += scatterStableTile(sort, span.segment, span.begin + at, lesser(stableTile, span.count - at), to);
  } else if (span.count == unstableTile) {
    scatterUnstable<true>(sort, span);
  } else {
    scatterUnstable<false>(sort, span);
  }
}

}  // namespace ptxsort::radix
