// The census saves the second level its read of the keys. When the first level has
// a digit, its histogram also counts equal slices of each bin, and those become
// the bins of the second level.
//
// Its counters are single bytes, so that a block has room for them all. Even keys
// in no particular order fill a twentieth of one. Where other keys overflow them,
// the counts no longer add up, and that segment is sampled and counted as usual.
#pragma once
#include "table.cuh"
#include "tile.cuh"

namespace ptxsort::radix {

// planSecondLevel adjusts the first level's digit to suit the second, and gives its
// bins their slices if a census can serve.
PTXSORT_DEVICE void planSecondLevel(const Sort& sort, Segment& root) {
  const Range<Ordinal> range = root.digit.range;
  if (root.rule != ByDigit || range.width() < root.bins || root.count <= u64(sort.bucket) * sort.binLimit) return;
  // The second level is fastest if its segments share out the blocks evenly.
  const u32 blocks = sort.chunks[0], each = (blocks + root.bins / 2) / root.bins;
  const u32 bins = each > 0 ? lesser(blocks / each, sort.binLimit) : root.bins;
  // chooseBins expected as many bins again in the second level. A sampled range's margins stay empty.
  u32 slices = u32(root.bins * root.bins * (range.width() < root.bounds.width() ? 1.02f : 1)) / bins;
  const bool eachOrdinal = range.width() < bins * sort.binLimit;
  if (eachOrdinal) slices = u32(range.width()) / bins + 1;
  slices = divideUp(slices, 4u) * 4;  // no carry may leave its bin
  if (slices > sort.binLimit) return;

  root.bins = u16(bins), root.slices = bins * slices <= sort.censusLimit ? u16(slices) : 0;
  root.digit = eachOrdinal && root.slices > 0 ? Digit{range, 0, ~0u / slices + 1, 0} : Digit::over(range, bins);
}

// censusOf is where the counts of a bin's slices lie, one chunk's after another's.
PTXSORT_DEVICE u8* censusOf(const Sort& sort, const Segment& root, u32 bin) { return sort.census + bin * root.chunks * root.slices; }

// Census holds one chunk's counters. The whole block calls each method.
struct Census {
  u32 word[censusCells / 4];

  // clear needs a barrier after it.
  PTXSORT_DEVICE void clear(const Segment& root) {
    for (u32 at = threadIdx.x; at < root.bins * root.slices / 4u; at += partitionThreads) word[at] = 0;
  }

  // each counts a tile, and calls visit(item, bin) for every key. It tells the warp
  // whether to go on: neighbours that share a bin would queue up for the counters,
  // only to overflow them.
  template <int vt, u32 stride, class Visit>
  PTXSORT_DEVICE bool each(const Order& order, const Digit& digit, u32 slices, const Key (&key)[vt], Tile<vt, stride> tile, Visit visit) {
    u32 bin;
    withOrdinal(order, [&](auto ordinal) {
      tile.each([&](int i) {
        const u64 position = digit.position(digit.clamp(ordinal(key[i])));
        bin = u32(position >> 32);
        const u32 cell = bin * slices + u32(u64(u32(position)) * slices >> 32);
        atomicAdd(&word[cell / 4], u32(tile.has(i)) << cell % 4 * 8);
        visit(i, bin);
      });
    });
    return __popc(__ballot_sync(allLanes, tile.has(vt - 1) & (bin == __shfl_sync(allLanes, bin, 0)))) < 24;
  }

  // store needs a barrier before it.
  PTXSORT_DEVICE void store(const Sort& sort, const Chunk& chunk) const {
    const Segment root = chunk.segment;
    const u32 words = root.slices / 4;
    for (u32 bin = warpIndex(); bin < root.bins; bin += partitionThreads / 32) {
      u32* to = reinterpret_cast<u32*>(censusOf(sort, root, bin)) + chunk.index * words;
      for (u32 at = laneIndex(); at < words; at += 32) to[at] = word[bin * words + at];
    }
  }
};

// digitWithin is the digit whose bins are the slices of one of the root's.
PTXSORT_DEVICE Digit digitWithin(const Segment& root, Range<Ordinal> bounds) {
  const Digit whole = root.digit;
  const Range<Ordinal> range{whole.clamp(bounds.lo), whole.clamp(bounds.hi)};
  const u64 scale = u64(whole.scale) * root.slices;
  if (scale >> 32) return Digit::over(range, root.slices);
  return {range, whole.shift, u32(scale), u32(whole.position(range.lo)) * root.slices};
}

// adoptedChunks is how many chunks a counted segment is cut into: one for each
// block if all segments are alike, else enough to share them out evenly.
PTXSORT_DEVICE u32 adoptedChunks(const Sort& sort, u64 count) {
  const Level& level = sort.progress->level[1];
  const u32 blocks = sort.chunks[0], each = blocks / level.segments;
  const bool alike = level.longest * blocks <= each * (sort.count + sort.count / 16);
  return u32(lesser<u64>(alike ? each : divideUp(count * sort.chunks[1], sort.count), Table::group));
}

struct AdoptionShared {
  u32 count[Table::group][partitionThreads];  // by chunk and bin
  u32 ofChunk[Table::group];
  Segment booked;
};

// adoptCensus does the work of the sample and the histogram for a segment of the
// second level, or reports that the census does not serve it. Each of its chunks
// has the keys that came from a few of the root's. It holds barriers, and ends with
// one if it fails.
PTXSORT_DEVICE bool adoptCensus(const Sort& sort, u32 index) {
  auto& memory = shared<AdoptionShared>();
  const Segment root = sort.segment(0, 0);
  Segment segment = sort.segment(1, index);
  if (root.slices == 0 || root.slices > sort.affordableBins(segment)) return false;
  segment.bins = root.slices, segment.digit = digitWithin(root, segment.bounds);
  segment.chunks = adoptedChunks(sort, segment.count);
  segment.counted = true, segment.unsorted = true;

  if (threadIdx.x < Table::group) memory.ofChunk[threadIdx.x] = 0;
  __syncthreads();
  const u32 bin = threadIdx.x;
  const u8* cell = censusOf(sort, root, root.digit(segment.digit.range.lo)) + bin;
  u32 total = 0;
  for (u32 chunk = 0; chunk < segment.chunks; chunk++) {
    constexpr int batch = 24;  // of loads in flight
    const u32 to = bin < segment.bins ? (chunk + 1) * root.chunks / segment.chunks : 0;
    u32 count = 0;
#pragma unroll 1
    for (u32 from = chunk * root.chunks / segment.chunks; from < to; from += batch)
      unrolled<batch>([&](int i) { count += from + i < to ? cell[(from + i) * root.slices] : 0; });
    memory.count[chunk][bin] = count, total += count;
    count = warpSum(count);
    if (laneIndex() == 0) atomicAdd(&memory.ofChunk[chunk], count);
  }
  const bool crowded = total > sort.oversizeLimit && !segment.binsAreOrdinals();  // splitters may save it a level
  __syncthreads();

  const u32 length = laneIndex() < segment.chunks ? memory.ofChunk[laneIndex()] : 0, end = warpInclusiveSum(length);
  if (__syncthreads_or(warpSum(length) != segment.count || crowded)) return false;
  if (threadIdx.x == 0) memory.booked = Table::book(sort, 1, index, segment);
  __syncthreads();
  if (threadIdx.x < segment.chunks) sort.stretches[memory.booked.firstChunk + threadIdx.x] = {segment.begin + end - length, length, index};
  if (bin < segment.bins) {
    const Table table(sort, memory.booked);
    table.ofGroup(0)[bin] = total;
    for (u32 chunk = 0; chunk < segment.chunks; chunk++) table.ofChunk(chunk)[bin] = memory.count[chunk][bin];
  }
  return true;
}

}  // namespace ptxsort::radix
