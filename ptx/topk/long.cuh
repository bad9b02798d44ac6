// Cutting long segments down to lists of candidates, a block for each slot.
#pragma once
#include "../common/warp.cuh"
#include "filter.cuh"
#include "selection.cuh"

namespace ptxsort::topk {

struct LongSegment : Segment {
  u32 firstSlot, slots;
  List candidates;
  u32* tally;

  PTXSORT_DEVICE LongSegment(const Selection& s, Segment segment) : Segment(segment) {
    firstSlot = s.slotFrom(begin);
    slots = s.slotFrom(begin + count) - firstSlot;
    const u64 start = u64(firstSlot) * s.slotRoom;
    candidates = {s.ordinals + start, s.positions + start, slots * s.slotRoom};
    tally = s.tallies + firstSlot;
  }

  // lucky reports whether the candidates hold the first k entries.
  PTXSORT_DEVICE bool lucky(u64 k) const { return k <= *tally && *tally <= candidates.room; }
};

// Draw shares out a long segment's sample. Each of its first slots draws some whole
// groups, with as many threads for a group as there are such slots.
struct Draw {
  u32 shift;  // there are 2^shift of those slots
  u32 each;   // the entries that a thread draws
  u32 rank;

  PTXSORT_DEVICE Draw(const Selection& s, const LongSegment& segment) {
    const Aim aim{float(segment.count), float(s.k), float(segment.candidates.room), s.margin};
    const u32 group = aim.group();
    shift = 31 - __clz(lesser(lesser<u32>(segment.slots, nt), greater(group / drawsAtOnce, 1u)));
    each = group >> shift;
    rank = aim.rank(each << shift);
  }
};

// withSlot calls body with the segment in which the block's slot begins, and the
// slot's place among that segment's, if it is long. It holds barriers.
template <class Body>
PTXSORT_DEVICE void withSlot(const Selection& s, Body body) {
  if (s.halted()) return;
  const u64 at = u64(blockIdx.x) * s.slotTiles * tileWords;
  u64 found = 0;
#pragma unroll 1
  for (u64 span = s.segments; span > 1;) {
    const u64 step = divideUp<u64>(span, nt), probe = threadIdx.x * step;
    const u64 skip = step * __syncthreads_count(probe > 0 && probe < span && s.offsets[found + probe] <= at);
    found += skip, span = lesser(step, span - skip);
  }
  const Segment segment = s.segment(found);
  if (at - segment.begin >= segment.count || segment.count < s.longFrom) return;
  const LongSegment owner(s, segment);
  body(owner, blockIdx.x - owner.firstSlot);
}

PTXSORT_DEVICE void sampleSlot(const Selection& s) {
  withSlot(s, [&](const LongSegment& segment, u32 slot) {
    const Draw draw(s, segment);
    if (slot >> draw.shift > 0) return;
    if (slot == 0 && threadIdx.x == 0) *segment.tally = 0;
    const u32 groups = nt >> draw.shift;
    const Entry least = foldLeast(drawMinimum(s.keysOf(segment), draw.each, s.seedFor(slot)), groups);
    if (threadIdx.x < groups) s.minima[u64(segment.firstSlot) * nt + slot * groups + threadIdx.x] = least;
  });
}

// filterSlot keeps survivors in the block's list, so that they take one addition
// to the tally. Only those that overflow it take their own.
PTXSORT_DEVICE void filterSlot(const Selection& s) {
  withSlot(s, [&](const LongSegment& segment, u32 slot) {
    auto& memory = shared<Shared>();
    const Entry threshold = rankMinima(s.minima[u64(segment.firstSlot) * nt + threadIdx.x], Draw(s, segment).rank);
    if (threadIdx.x == 0) memory.count = 0;
    __syncthreads();
    filterStretch(s.keysOf(segment), threshold, slot, segment.slots, [&](Entry entry) {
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
