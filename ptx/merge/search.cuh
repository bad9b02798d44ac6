// Searches for splits in global memory. All 32 lanes make each call together.
// Whatever less answers, a result lies inside the runs and adds up to the rank. Two
// results may cross, though.
#pragma once
#include "../warp/merge_path.cuh"
#include "group.cuh"
#include "tuning.cuh"

namespace ptxsort::merge {

// splitTwo returns how many of the first `rank` elements of the merge of two runs
// come from the first. Each team of 1 << bits lanes makes a search of its own.
template <class Order, class Key>
PTXSORT_DEVICE u64 splitTwo(const Settings& settings, const Group<Key>& group, u64 rank, u32 bits) {
  return Order::visit(settings.kind, [&](auto less) {
    return teamMergePath(group.end.taken[0], group.end.taken[1], rank, bits, [&, descending = settings.descending](u64 j, u64 i) {
      const Key *a = group.keys[0] + i, *b = group.keys[1] + j;
      return less(*(descending ? a : b), *(descending ? b : a));
    });
  });
}

// Probe is a key as lanes pass it around: itself if it is narrow, else its address.
template <class Key>
struct Probe {
  static constexpr bool narrow = sizeof(Key) <= maxDirectBytes;
  using Held = typename Choose<narrow, Key, const Key*>::Type;
  u32 word[divideUp<u32>(sizeof(Held), 4)] = {};

  PTXSORT_DEVICE void hold(const Key* key) {
    if constexpr (narrow) *this = of(*key);
    else *this = of(key);
  }

  PTXSORT_DEVICE Probe inLane(u32 lane) const {
    Probe other;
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
  PTXSORT_DEVICE static Probe of(Held held) {
    Probe probe;
    __builtin_memcpy(probe.word, &held, sizeof held);
    return probe;
  }
};

// splitFour returns the split after `rank` elements of the merge of four runs.
//
// Eight lanes keep a window of one run, in which the split lies. In each round
// they cut it into eighths, and probe the keys between those. A probe's place
// among the other runs' probes bounds its rank; for all but about three, that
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
    u32 probed = __ballot_sync(allLanes, real);
    Probe<Key> mine;
    if (real) mine.hold(keys + at);
    Probe<Key> filler = mine.inLane(__ffs(probed) - 1);  // less must see only real keys
    if (!real) mine = filler;

    u64 least = at, most = at;
#pragma unroll
    for (u32 other = 1; other < maxWays; other++) {
      u32 lane = (run ^ other) * 8;  // ends at the first probe after mine
      bool earlier = (run ^ other) < run, swap = earlier != descending;
#pragma unroll
      for (u32 step = 4; step > 0; step /= 2) {
        Probe<Key> theirs = mine.inLane(lane + step - 1), a = swap ? mine : theirs, b = swap ? theirs : mine;
        if ((less(a.key(), b.key()) != earlier) & (probed >> (lane + step - 1) & 1)) lane += step;
      }
      least += __shfl_sync(allLanes, first, lane), most += __shfl_sync(allLanes, at, lane);
    }

    u32 before = __ballot_sync(allLanes, real && most < rank), after = __ballot_sync(allLanes, real && least >= rank);
    if ((before | after) == 0) break;
    if (after & team) hi = lo + (u64(__popc(probed & ~after & team) + 1) << shift) - 1;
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
