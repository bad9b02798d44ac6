// How the blocks of a histogram or a scatter divide a level's keys. The level's buckets
// are laid end to end, and cut into equal shares, one for each block. The part of a
// bucket that lies in one share is a chunk. However uneven the buckets, every block
// then has the same work, in the fewest chunks. Buckets that are all alike need
// even fewer: each is cut into the same number of chunks, and a share is one chunk.
#pragma once
#include "sort.cuh"

namespace ptxsort::radix {

// Tiles start at multiples of this many elements, bar a chunk's first, so that a
// warp's loads do not straddle cache lines.
constexpr u32 lineItems = 32;

// Lengths are counted in units. A gap after each bucket stands for the cost of starting a chunk.
constexpr u32 unitItems = 8 * lineItems, gapUnits = 32;

PTXSORT_DEVICE u32 unitsOf(const Bucket& bucket) { return u32(divideUp<u64>(bucket.begin % lineItems + bucket.count, unitItems)); }

// listedAs is what a bucket adds to Level::listed.
PTXSORT_DEVICE u64 listedAs(const Bucket& bucket) { return u64(unitsOf(bucket) + gapUnits) << 32 | 1; }

// reserveInLevel adds buckets to a level's totals, and returns the earlier ones.
PTXSORT_DEVICE u64 reserveInLevel(const Sort& sort, u32 level, u64 listed) { return atomicAdd(&sort.state->level[level].listed, listed); }

// listBucket lays a bucket after those that make up some totals.
PTXSORT_DEVICE void listBucket(const Sort& sort, u32 level, Bucket bucket, Level earlier) {
  bucket.firstUnit = earlier.units();
  sort.bucket(level, earlier.buckets()) = bucket;
}

// chunksIfAlike is how many chunks each of so many buckets would get.
PTXSORT_DEVICE u32 chunksIfAlike(const Sort& sort, u32 buckets) { return greater(sort.blocks / buckets, 1u); }

// suitsAlike reports whether one of so many buckets would then keep no block much longer than its share.
PTXSORT_DEVICE bool suitsAlike(const Sort& sort, u32 buckets, u64 count) {
  const u64 tolerance = sort.count / 16;
  return count * sort.blocks * divideUp(buckets, sort.blocks) <= chunksIfAlike(sort, buckets) * (sort.count + tolerance);
}

// Division is that of a level whose list is complete.
class Division {
 public:
  PTXSORT_DEVICE Division(const Sort& sort, Level totals, u32 mostShares)
      : units(greater(totals.units(), gapUnits) - gapUnits), length(greater(divideUp(units, mostShares), sort.leastShare / unitItems)) {}

  PTXSORT_DEVICE Division(const Sort& sort, u32 level) : Division(sort, sort.state->level[level], sort.mostShares[level > 0]) {
    const u32 buckets = sort.state->level[level].buckets();
    if (level == 1 && sort.state->alike) each = chunksIfAlike(sort, buckets), units = buckets * each, length = 1;
  }

  PTXSORT_DEVICE u32 shares() const { return divideUp(units, length); }

  // assign gives its chunks to the bucket at an index of the list. Unless buckets are alike, a
  // chunk's number is its bucket's index plus its share's, which rises from each chunk to the next.
  PTXSORT_DEVICE void assign(Bucket& bucket, u32 index) const {
    const u32 first = bucket.firstUnit / length, last = (bucket.firstUnit + unitsOf(bucket) - 1) / length;
    bucket.firstChunk = each ? index * each : index + first;
    bucket.chunks = each ? each : last - first + 1;
  }

  // startOf is where within a bucket one of its chunks starts, or the bucket ends.
  PTXSORT_DEVICE u64 startOf(const Bucket& bucket, u32 chunk) const {
    const u32 unit = each ? chunk * divideUp(unitsOf(bucket), each) : (bucket.firstUnit / length + chunk) * length - bucket.firstUnit;
    return chunk == 0 ? 0 : lesser(u64(unit) * unitItems - bucket.begin % lineItems, bucket.count);
  }

  // markShares records the ends of the shares that lie in a bucket or its gap. The whole block calls it.
  PTXSORT_DEVICE void markShares(const Sort& sort, const Bucket& bucket, u32 index) const {
    if (each) {
      for (u32 chunk = index * each + threadIdx.x; chunk < (index + 1) * each; chunk += partitionThreads) sort.shares[chunk] = {chunk, chunk + 1};
      return;
    }
    const u32 gap = bucket.firstUnit + unitsOf(bucket), end = gap + gapUnits;
    for (u32 share = bucket.firstUnit / length + threadIdx.x; share * length < lesser(end, units); share += partitionThreads) {
      const u32 begin = share * length;
      if (begin >= bucket.firstUnit) sort.shares[share].firstChunk = index + share + (begin >= gap);
      if (lesser(begin + length, units) <= end) sort.shares[share].endChunk = index + share + 1;
    }
  }

 private:
  u32 units;     // without the last gap
  u32 length;    // of a share, in units
  u32 each = 0;  // the chunks of a bucket, if all are alike
};

// Chunk is what a block counts or moves, tile by tile.
struct Chunk {
  Bucket& bucket;
  u32 index;  // within the bucket
  u64 begin;
  u32 count;

  PTXSORT_DEVICE Chunk(const Sort& sort, u32 level, u32 chunk)
      : bucket(sort.bucket(level, sort.extents[chunk].bucket)), index(chunk - bucket.firstChunk),
        begin(sort.extents[chunk].begin), count(sort.extents[chunk].count) {}

  // tileLength is the length of the tile at a position, given that of a whole one.
  PTXSORT_DEVICE static u32 tileLength(u64 begin, u32 count, u32 at, u32 whole) {
    return lesser(whole - u32(begin + at) % lineItems, count - at);
  }
};

// eachChunk calls work with the chunks of a share, with a barrier between them.
template <class Work>
PTXSORT_DEVICE void eachChunk(const Sort& sort, u32 level, u32 share, Work work) {
  for (u32 chunk = sort.shares[share].firstChunk; chunk < sort.shares[share].endChunk; chunk++) {
    work(Chunk(sort, level, chunk));
    __syncthreads();
  }
}

// strideOverChunks has the blocks of any grid take a level's shares.
template <class Work>
PTXSORT_DEVICE void strideOverChunks(const Sort& sort, u32 level, Work work) {
  strideOver(Division(sort, level).shares(), [&](u32 share) { eachChunk(sort, level, share, work); });
}

}  // namespace ptxsort::radix
