// Cutting long segments down to lists of candidates, a block for each chunk.
#pragma once
#include "../warp/scan.cuh"
#include "filter.cuh"
#include "selection.cuh"

namespace ptxsort::topk {

struct LongSegment : Segment {
  u32 firstChunk, chunks;
  List candidates;
  u32* tally;

  PTXSORT_DEVICE LongSegment(const Selection& s, Segment segment) : Segment(segment) {
    firstChunk = s.chunkFrom(begin);
    chunks = s.chunkFrom(begin + count) - firstChunk;
    const u64 start = u64(firstChunk) * s.chunkRoom;
    candidates = {s.ordinals + start, s.positions + start, chunks * s.chunkRoom};
    tally = s.tallies + firstChunk;
  }

  // holdsFirst reports whether the candidates hold the first k entries.
  PTXSORT_DEVICE bool holdsFirst(u64 k) const { return k <= *tally && *tally <= candidates.room; }
};

// Draw divides a long segment's sample among the blocks of its first 2^shift chunks.
// Each draws nt >> shift whole groups, with 2^shift threads for a group.
struct Draw {
  u32 shift;
  u32 each;  // the entries that a thread draws
  u32 rank;  // of the threshold, among the minima

  PTXSORT_DEVICE Draw(const Selection& s, const LongSegment& segment) {
    const Aim aim{float(segment.count), float(s.k), float(segment.candidates.room), s.margin};
    const u32 group = aim.group();
    shift = 31 - __clz(lesser(lesser<u32>(segment.chunks, nt), greater(group / drawsAtOnce, 1u)));
    each = group >> shift;
    rank = aim.rank(each << shift);
  }
};

// withChunk finds the segment in which the block's chunk begins. If that is long, it calls
// body with it, and the chunk's index within it. It holds barriers.
template <class Body>
PTXSORT_DEVICE void withChunk(const Selection& s, Body body) {
  if (s.halted()) return;
  const u64 at = u64(blockIdx.x) * s.chunkTiles * tileWords;
  u64 found = 0;
#pragma unroll 1
  for (u64 left = s.segments; left > 1;) {
    const u64 step = divideUp<u64>(left, nt), probe = threadIdx.x * step;
    const u64 skip = step * __syncthreads_count(probe > 0 && probe < left && s.offsets[found + probe] <= at);
    found += skip, left = lesser(step, left - skip);
  }
  const Segment segment = s.segment(found);
  if (at - segment.begin >= segment.count || segment.count < s.longFrom) return;
  const LongSegment owner(s, segment);
  body(owner, blockIdx.x - owner.firstChunk);
}

PTXSORT_DEVICE void sampleChunk(const Selection& s) {
  withChunk(s, [&](const LongSegment& segment, u32 chunk) {
    const Draw draw(s, segment);
    if (chunk >> draw.shift > 0) return;
    if (chunk == 0 && threadIdx.x == 0) *segment.tally = 0;
    const u32 groups = nt >> draw.shift;
    const Entry least = foldLeast(drawMinimum(s.keysOf(segment), draw.each, s.seedFor(chunk)), groups);
    if (threadIdx.x < groups) s.minima[u64(segment.firstChunk) * nt + chunk * groups + threadIdx.x] = least;
  });
}

// filterChunk keeps survivors in the block's list, so that they take one addition
// to the tally. Only those that overflow it take their own.
PTXSORT_DEVICE void filterChunk(const Selection& s) {
  withChunk(s, [&](const LongSegment& segment, u32 chunk) {
    auto& memory = shared<Shared>();
    const Entry threshold = rankMinima(s.minima[u64(segment.firstChunk) * nt + threadIdx.x], Draw(s, segment).rank);
    if (threadIdx.x == 0) memory.count = 0;
    __syncthreads();
    filterInput(s.keysOf(segment), threshold, chunk, segment.chunks, [&](Entry entry) {
      if (const u32 at = atomicAdd(&memory.count, 1u); at < blockRoom) blockList().put(at, entry);
      else segment.candidates.put(atomicAdd(segment.tally, 1u), entry);
    });
    __syncthreads();
    const u32 kept = lesser(memory.count, blockRoom);
    if (threadIdx.x == 0 && kept > 0) memory.start = atomicAdd(segment.tally, kept);
    __syncthreads();
#pragma unroll 1
    for (u32 i = threadIdx.x; i < kept; i += nt) segment.candidates.put(memory.start + i, blockList().get(i));
  });
}

}  // namespace ptxsort::topk
