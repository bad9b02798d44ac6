// Searches for splits in global memory. All 32 lanes make each call together.
//
// They probe at multiples of a power of two, so that the searches of a pass share
// many probes through the cache. Whatever less answers, a result lies inside the
// runs and adds up to the rank. Two results may cross, though.
#pragma once
#include "../common/warp.cuh"
#include "copy.cuh"
#include "group.cuh"
#include "tuning.cuh"

namespace ptxsort::merge {

PTXSORT_DEVICE u32 bitLength(u64 x) { return 64 - __clzll(x); }

// splitTwo returns how many of the first `rank` elements of the merge of two runs
// come from the first. Each team of 1 << bits neighbouring lanes makes a search of its
// own. With a probe for each lane, a trip to memory gains that many bits.
template <class Key, class Less>
PTXSORT_DEVICE u64 splitTwo(const Group<Key>& group, u64 rank, u32 bits, bool descending, Less less) {
  u32 lanes = 1u << bits, member = laneIndex() & (lanes - 1), team = allLanes >> (32 - lanes) << (laneIndex() - member);
  u64 lo = rank - lesser(rank, group.end.taken[1]), hi = lesser(rank, group.end.taken[0]), taken = 0;
  for (u32 shift = divideUp(warpMax(bitLength(hi)), bits) * bits; shift > 0;) {
    shift -= bits;
    u64 i = taken + (u64(member + 1) << shift) - 1;
    bool take = member + 1 < lanes && i < hi;
    if (take && i >= lo) {
      const Key *a = group.keys[0] + i, *b = group.keys[1] + (rank - 1 - i);
      take = !less(*(descending ? a : b), *(descending ? b : a));
    }
    taken += u64(__popc(__ballot_sync(allLanes, take) & team)) << shift;
  }
  return taken;
}

// Sample is a key as lanes pass it around: itself if it is narrow, else its address.
template <class Key>
struct Sample {
  static constexpr bool narrow = sizeof(Key) <= maxDirectBytes;
  using Held = typename Choose<narrow, Key, const Key*>::Type;
  u32 word[divideUp<u32>(sizeof(Held), 4)] = {};

  PTXSORT_DEVICE void hold(const Key* key) {
    if constexpr (narrow) *this = of(*key);
    else *this = of(key);
  }

  PTXSORT_DEVICE Sample inLane(u32 lane) const {
    Sample other;
#pragma unroll
    for (u32 i = 0; i < sizeof word / 4; i++) other.word[i] = __shfl_sync(allLanes, word[i], lane);
    return other;
  }

  PTXSORT_DEVICE decltype(auto) key() const {
    Held held;
    __builtin_memcpy(&held, word, sizeof held);
    if constexpr (narrow) return held;
    else return *held;
  }

 private:
  PTXSORT_DEVICE static Sample of(Held held) {
    Sample sample;
    __builtin_memcpy(sample.word, &held, sizeof held);
    return sample;
  }
};

// splitFour returns the split after `rank` elements of the merge of four runs.
//
// Eight lanes keep a window of one run, in which the split lies. In each round
// they cut it into eighths, and take the samples between those. A sample's place
// among the other runs' samples bounds its rank; for all but about three, that
// decides whether it comes before the split. So a trip to memory gains two bits.
template <class Key, class Less>
PTXSORT_DEVICE Split splitFour(const Group<Key>& group, u64 rank, bool descending, Less less) {
  u32 run = laneIndex() / 8, member = laneIndex() % 8, team = 0xFFu << 8 * run;
  const Key* keys = nullptr;
  u64 lo = 0, hi = 0;
#pragma unroll
  for (u32 q = 0; q < maxWays; q++)
    if (q == run) keys = group.keys[q], hi = group.end.taken[q];

  while (__any_sync(allLanes, lo < hi)) {
    u32 shift = bitLength((hi - lo) / 8);
    u64 first = lo + (u64(member) << shift), at = lesser(first + (1ull << shift) - 1, hi);
    bool real = at < hi;
    u32 sampled = __ballot_sync(allLanes, real);
    Sample<Key> mine;
    if (real) mine.hold(keys + at);
    Sample<Key> standIn = mine.inLane(__ffs(sampled) - 1);  // less must see only real keys
    if (!real) mine = standIn;

    u64 least = at, most = at;
#pragma unroll
    for (u32 other = 1; other < maxWays; other++) {
      u32 lane = (run ^ other) * 8;  // ends at the first sample after mine
      bool earlier = (run ^ other) < run, swap = earlier != descending;
#pragma unroll
      for (u32 step = 4; step > 0; step /= 2) {
        Sample<Key> theirs = mine.inLane(lane + step - 1), a = swap ? mine : theirs, b = swap ? theirs : mine;
        if ((less(a.key(), b.key()) != earlier) & (sampled >> (lane + step - 1) & 1)) lane += step;
      }
      least += __shfl_sync(allLanes, first, lane), most += __shfl_sync(allLanes, at, lane);
    }

    u32 before = __ballot_sync(allLanes, real && most < rank), after = __ballot_sync(allLanes, real && least >= rank);
    if ((before | after) == 0) break;
    if (after & team) hi = lo + (u64(__popc(sampled & ~after & team) + 1) << shift) - 1;
    lo += u64(__popc(before & team)) << shift;
  }

  Split split;
  u64 sum = 0;
#pragma unroll
  for (u32 q = 0; q < maxWays; q++) sum += split.taken[q] = __shfl_sync(allLanes, lo, 8 * q);
  if (sum != rank) {  // the answers contradict each other, so any split will do
#pragma unroll
    for (u32 q = 0; q < maxWays; q++) rank -= split.taken[q] = lesser(rank, group.end.taken[q]);
  }
  return split;
}

}  // namespace ptxsort::merge
