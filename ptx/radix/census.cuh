// The census saves the second level its read of the keys. When the first level has
// a digit, its histogram also counts equal slices of each bin, and those become
// the bins of the second level.
//
// Its counters are single bytes, so that a block has room for them all. Even keys
// in no particular order fill a ninth of one on an H100. Where other keys overflow them,
// the counts no longer add up, and that bucket is sampled and counted as usual.
#pragma once
#include "table.cuh"

namespace ptxsort::radix {

// planSecondLevel adjusts the first level's digit to suit the second, and gives its
// bins their slices if a census can serve.
PTXSORT_DEVICE void planSecondLevel(const Sort& sort, Bucket& root) {
  const Range<Ordinal> range = root.digit.range;
  if (root.rule != ByDigit || range.width() < root.bins || root.count <= u64(sort.meanBucket) * sort.binLimit) return;
  // The second level is fastest if its buckets and its blocks divide one another.
  const u32 blocks = sort.blocks, each = (blocks + root.bins / 2) / root.bins, waves = divideUp(root.bins - blocks / 8, blocks);
  const u32 bins = lesser(root.bins < blocks ? blocks / each : blocks * waves, sort.binLimit);
  // chooseBins aimed at bins * bins buckets after two levels.
  constexpr float forMargins = 1.02f;  // the margins of a sampled range stay empty
  u32 slices = u32(root.bins * root.bins * (range.width() < root.bounds.width() ? forMargins : 1)) / bins;
  const bool eachOrdinal = range.width() < bins * sort.binLimit;
  if (eachOrdinal) slices = u32(range.width()) / bins + 1;
  slices = divideUp(slices, 4u) * 4;  // whole words, so that no counter overflows into another bin's
  if (slices > sort.binLimit) return;

  root.bins = u16(bins), root.slices = bins * slices <= sort.censusLimit ? u16(slices) : 0;
  root.digit = eachOrdinal && root.slices > 0 ? Digit{range, 0, ~0u / slices + 1, 0} : Digit::over(range, bins);
}

// censusOf is where the counts of a bin's slices lie, one chunk's after another's.
PTXSORT_DEVICE u8* censusOf(const Sort& sort, const Bucket& root, u32 bin) { return sort.census + bin * root.chunks * root.slices; }

// Census holds one chunk's counters. The whole block calls each method.
struct Census {
  u32 word[censusCells / 4];

  // clear needs a barrier after it.
  PTXSORT_DEVICE void clear(const Bucket& root) {
    for (u32 at = threadIdx.x; at < root.bins * root.slices / 4u; at += soloHistogramThreads) word[at] = 0;
  }

  // each counts a tile, and calls visit(item, bin) for every key. It tells the warp
  // whether to go on: neighbours that share a bin would queue up for the counters,
  // only to overflow them.
  template <int vt, u32 stride, class Visit>
  PTXSORT_DEVICE bool each(const Order& order, const Digit& digit, u32 slices, const Key (&key)[vt], Tile<vt, stride> tile, Visit visit) {
    u32 bin;
    withOrdinal<Key>(order, [&](auto ordinal) {
      tile.each([&](int i) {
        const u64 position = digit.position(digit.clamp(ordinal(key[i])));
        bin = u32(position >> 32);
        const u32 cell = bin * slices + u32(u64(u32(position)) * slices >> 32);
        atomicAdd(&word[cell / 4], u32(tile.has(i)) << cell % 4 * 8);
        visit(i, bin);
      });
    });
    constexpr int tooManyAlike = 24;  // lanes
    return __popc(__ballot_sync(allLanes, tile.has(vt - 1) & (bin == __shfl_sync(allLanes, bin, 0)))) < tooManyAlike;
  }

  // store needs a barrier before it.
  PTXSORT_DEVICE void store(const Sort& sort, const Chunk& chunk) const {
    const Bucket root = chunk.bucket;
    const u32 words = root.slices / 4;
    for (u32 bin = warpIndex(); bin < root.bins; bin += soloHistogramThreads / 32) {
      u32* to = reinterpret_cast<u32*>(censusOf(sort, root, bin)) + chunk.index * words;
      for (u32 at = laneIndex(); at < words; at += 32) to[at] = word[bin * words + at];
    }
  }
};

// digitWithin is the digit whose bins are the slices of one of the root's.
PTXSORT_DEVICE Digit digitWithin(const Bucket& root, Range<Ordinal> bounds) {
  const Digit whole = root.digit;
  const Range<Ordinal> range{whole.clamp(bounds.lo), whole.clamp(bounds.hi)};
  const u64 scale = u64(whole.scale) * root.slices;
  if (scale >> 32) return Digit::over(range, root.slices);
  return {range, whole.shift, u32(scale), u32(whole.position(range.lo)) * root.slices};
}

struct AdoptionShared {
  u32 count[Table::group][partitionThreads];  // by chunk and bin
  u32 ofChunk[Table::group];
  Bucket reserved;
};

// adoptCensus does the work of the sample and the histogram for a bucket of the
// second level, or reports that the census does not serve it. Each of its chunks
// has the keys that came from a few of the root's. It holds barriers, and ends with
// one if it fails.
PTXSORT_DEVICE bool adoptCensus(const Sort& sort, u32 index) {
  auto& memory = shared<AdoptionShared>();
  const Bucket root = sort.bucket(0, 0);
  Bucket bucket = sort.bucket(1, index);
  const Division division(sort, 1);
  division.assign(bucket, index);
  if (root.slices == 0 || root.slices > sort.affordableBins(bucket) || bucket.chunks > Table::group) return false;
  bucket.bins = root.slices, bucket.digit = digitWithin(root, bucket.bounds);
  bucket.counted = true, bucket.unsorted = true;

  if (threadIdx.x < Table::group) memory.ofChunk[threadIdx.x] = 0;
  __syncthreads();
  const u32 bin = threadIdx.x;
  const u8* cell = censusOf(sort, root, root.digit(bucket.digit.range.lo)) + bin;
  u32 total = 0;
  for (u32 chunk = 0, first = 0; chunk < bucket.chunks; chunk++) {
    constexpr int batch = 24;  // of loads in flight
    const u32 end = u32(float(division.startOf(bucket, chunk + 1)) / bucket.count * root.chunks + 0.5f), to = bin < bucket.bins ? end : 0;
    u32 count = 0;
#pragma unroll 1
    for (u32 from = first; from < to; from += batch)
      unrolled<batch>([&](int i) { count += from + i < to ? cell[(from + i) * root.slices] : 0; });
    memory.count[chunk][bin] = count, total += count, first = end;
    count = warpSum(count);
    if (laneIndex() == 0) atomicAdd(&memory.ofChunk[chunk], count);
  }
  const bool crowded = total > sort.oversizeLimit && !bucket.binsAreOrdinals();  // sample it after all: splitters may save a level
  __syncthreads();

  const u32 length = laneIndex() < bucket.chunks ? memory.ofChunk[laneIndex()] : 0, end = warpInclusiveSum(length);
  if (__syncthreads_or(warpSum(length) != bucket.count || crowded)) return false;
  if (threadIdx.x == 0) memory.reserved = Table::reserve(sort, 1, index, bucket);
  __syncthreads();
  if (threadIdx.x < bucket.chunks) sort.extents[memory.reserved.firstChunk + threadIdx.x] = {bucket.begin + end - length, length, index};
  division.markShares(sort, bucket, index);
  if (bin < bucket.bins) {
    const Table table(sort, memory.reserved);
    table.ofGroup(0)[bin] = total;
    for (u32 chunk = 0; chunk < bucket.chunks; chunk++) table.ofChunk(chunk)[bin] = memory.count[chunk][bin];
  }
  return true;
}

}  // namespace ptxsort::radix
