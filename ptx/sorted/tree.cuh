// Searching for needles that come in no order. A binary search would miss the cache at
// most of its steps. So the needles descend a static B+ tree of sampled keys that fits
// the L2 cache, with a sector for each node, and then read about one sector of the keys.
#pragma once
#include "../common/search.cuh"
#include "operands.cuh"

namespace ptxsort::sorted {

// Sector is the least that a load from global memory fetches.
template <class T>
struct alignas(32) Sector {
  static constexpr u32 length = 32 / sizeof(T);
  T item[length];

  // stream is for a sector that should not push others out of the cache.
  PTXSORT_DEVICE static Sector stream(const T* from) {
    const uint4* vectors = reinterpret_cast<const uint4*>(from);
    const uint4 halves[] = {__ldcs(vectors), __ldcs(vectors + 1)};
    Sector sector;
    __builtin_memcpy(sector.item, halves, sizeof halves);
    return sector;
  }
};

// Bracket is what is known about the number of keys whose ordinals are below a target.
struct Bracket {
  u64 lo, hi;            // it is in [lo, hi]
  Ordinal below, above;  // those of the keys at lo - 1 and at hi, if known
};

// Tree cuts the keys into equal leaves. A node holds the last ordinal under each of its
// children, and those of node i are the nodes from ways * i + 1 on.
struct Tree {
  static constexpr u32 ways = Sector<Ordinal>::length;

  void* nodes;
  u32 leaves;  // a power of ways; 1 if there is no tree

  PTXSORT_DEVICE u32 inner() const { return (leaves - 1) / (ways - 1); }

  // leafLength leaves the last leaf short, so every target has one.
  PTXSORT_DEVICE u64 leafLength(u64 count) const { return count / leaves + 1; }

  // setLeaf writes a leaf's last ordinal into each node that has it.
  PTXSORT_DEVICE void setLeaf(u32 leaf, Ordinal last) const {
    for (u32 node = inner() + leaf; node > 0; node = (node - 1) / ways) {
      static_cast<Ordinal*>(nodes)[node - 1] = last;
      if (node % ways != 0) break;
    }
  }

  PTXSORT_DEVICE Bracket descend(Ordinal target, u64 count, u64 length) const {
    Ordinal below = 0, above = ~Ordinal(0);
    u32 at = 0;
#pragma unroll 1
    while (at < inner()) {
      const Sector<Ordinal> node = static_cast<const Sector<Ordinal>*>(nodes)[at];
      at = ways * at + 1;
      unrolled<ways - 1>([&](int i) {
        if (node.item[i] < target) at++, below = node.item[i];
        else above = lesser(above, node.item[i]);
      });
    }
    const u64 lo = (at - inner()) * length;
    return {lesser(lo, count), lesser(lo + length - 1, count), below, above};
  }
};

// countBelow closes a bracket. It reads the sector in which evenly spread keys would
// have the target, then that one's neighbours, and only then bisects.
template <class Map>
PTXSORT_DEVICE u64 countBelow(const Key* keys, u64 count, Ordinal target, Bracket known, Map ordinal) {
  constexpr u32 length = Sector<Key>::length, neighbours = 2;
  const float share = lesser(float(Ordinal(target - known.below)) / (float(Ordinal(known.above - known.below)) + 1), 1.0f);
  u64 lo = known.lo, hi = known.hi, guess = lo + u64(share * float(hi - lo));
#pragma unroll 1
  for (u32 tries = 0; lo < hi; tries++) {
    guess = lesser(guess, hi - 1);
    const u64 skew = u64(keys + guess) / sizeof(Key) % length, first = guess - skew;
    if (guess < skew || first + length > count) return partitionPoint(lo, hi, [&](u64 i) { return ordinal(keys[i]) < target; });
    const Sector<Key> sector = Sector<Key>::stream(keys + first);
    u32 lower = 0;
    unrolled<length>([&](int i) { lower += ordinal(sector.item[i]) < target; });
    if (lower > 0) lo = greater(lo, first + lower);
    if (lower < length) hi = lesser(hi, first + lower);
    guess = tries >= neighbours ? (lo + hi) / 2 : lower == 0 ? hi : lo;
  }
  return lo;
}

}  // namespace ptxsort::sorted
