// The histogram pass: one read of a chunk of keys, which counts them by bin,
// and notices whether they are in order already.
#pragma once
#include "census.cuh"
#include "classify.cuh"

namespace ptxsort::radix {

struct HistogramShared {
  Lookup lookup;
  u32 count[maxBins + 1];  // the last is for padding
};

struct CensusShared : HistogramShared {
  Census census;
};

// inOrder reports whether each key that this warp reads, of the first count, is no
// greater than the key after it. It gives up at the first that is not.
template <int nt>
PTXSORT_DEVICE bool inOrder(const Order& order, const Key* keys, u32 count) {
  constexpr int vt = 4;
  bool ordered = true;
  for (u32 at = 0; ordered && at < count; at += nt * vt) {
    Key key[vt], following[vt];
    const auto tile = striped<nt, vt>(count - at);
    tile.load(key, keys + at);
    tile.load(following, keys + at + 1);
    withOrdinal<Key>(order, [&](auto ordinal) { tile.each([&](int i) { ordered &= ordinal(key[i]) <= ordinal(following[i]); }); });
    ordered = __all_sync(allLanes, ordered);
  }
  return ordered;
}

// countChunk counts a chunk, for the census too if asked. It leaves shared memory
// free again after a further barrier.
template <int nt, bool census>
PTXSORT_DEVICE void countChunk(const Sort& sort, const Chunk& chunk) {
  constexpr int vt = histogramItems;
  auto& memory = shared<HistogramShared>();
  const Bucket bucket = chunk.bucket;
  if (bucket.counted) return;
  const Classifier classifier{sort.order, bucket, memory.lookup};
  const Table table(sort, bucket);
  const Key* keys = sort.keysAt(bucket.place) + chunk.begin;
  // Every key of the bucket but its last is followed by another.
  const u32 followed = u32(lesser<u64>(chunk.count, bucket.begin + bucket.count - 1 - chunk.begin));

  if (threadIdx.x < table.bins) memory.count[threadIdx.x] = 0;
  if (census) shared<CensusShared>().census.clear(bucket);
  memory.lookup.load(sort, bucket);
  __syncthreads();
  bool sorted = true, mixed = bucket.slices > 0;  // so far, this warp's keys are in order; are mixed enough for the census
  auto tally = [&](u32 at, auto tile) {
    Key key[vt];
    tile.load(key, keys + at);
    auto count = [&](int i, u32 bin) { atomicAdd(&memory.count[tile.has(i) ? bin : maxBins], 1u); };
    if (census && mixed) mixed = shared<CensusShared>().census.each(sort.order, bucket.digit, bucket.slices, key, tile, count);
    else classifier.each<histogramGroup>(key, count);
    if (sorted) sorted = inOrder<nt>(sort.order, keys + at, lesser(tile.count, followed - at));
  };
  for (u32 at = 0, length; at < chunk.count; at += length) {
    length = Chunk::tileLength(chunk.begin, chunk.count, at, nt * vt);
    if (length == nt * vt) tally(at, striped<nt, vt>(length, true));
    else tally(at, striped<nt, vt>(length));
  }

  if (__syncthreads_or(!sorted) && threadIdx.x == 0) atomicOr(&chunk.bucket.unsorted, 1u);
  if (census) shared<CensusShared>().census.store(sort, chunk);
  if (u32 bin = threadIdx.x; bin < table.bins) {
    table.ofChunk(chunk.index)[bin] = memory.count[bin];
    atomicAdd(&table.ofGroup(chunk.index / Table::group)[bin], u64(memory.count[bin]));
  }
}

}  // namespace ptxsort::radix
