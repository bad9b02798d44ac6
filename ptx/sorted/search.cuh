// Lower and upper bounds of many needles, in tiles.
//
// A tile whose needles all lie between its first and the next tile's, with few keys
// between those, is searched in shared memory. So needles in order cost one read of the
// keys. The other tiles are listed as scattered, and go through the tree, which is built
// only if they are many.
#pragma once
#include "../block/stage.cuh"
#include "../warp/search.cuh"
#include "tree.cuh"

namespace ptxsort::sorted {

struct Search {
  Input keys, needles;
  Order order;
  bool upper;
  Integers bounds;

  u32 tileNeedles;  // fewer than searchTile
  u32 teamBits;     // of the searches for splits
  u64* splits;      // the bound of each tile's first needle, and of the last needle
  u32* scattered;   // a count, and then that many tiles; null if all count as scattered
  Tree tree;
  u32 treeFrom;  // the fewest scattered tiles that repay building it

  PTXSORT_DEVICE u32 tiles(u64 needleCount) const { return u32(divideUp<u64>(needleCount, tileNeedles)); }
  PTXSORT_DEVICE u32 scatteredTiles(u64 needleCount) const { return scattered ? scattered[0] : tiles(needleCount); }

  // targetOf is the ordinal whose lower bound is wanted: for an upper bound, the next one.
  PTXSORT_DEVICE Ordinal targetOf(Ordinal needle) const { return needle + upper; }

  // bound is the number of keys below a target, or all of them if it has wrapped round.
  template <class Index>
  PTXSORT_DEVICE Index bound(Ordinal target, Index below, Index count) const { return upper && target == 0 ? count : below; }
};

PTXSORT_DEVICE void splitNeedles(const Search& s) {
  const u64 count = s.keys.length.get(), needleCount = s.needles.length.get();
  const Team team = Team::of(s.teamBits);
  if (team.search == 0 && team.leads) s.scattered[0] = 0;
  if (needleCount == 0) return;
  withOrder(s.order, [&](auto ordinal) {
    const Ordinal target = s.targetOf(ordinal(s.needles.keys()[lesser(team.search * s.tileNeedles, needleCount - 1)]));
    const u64 below = teamPartitionPoint(count, s.teamBits, [&](u64 i) { return ordinal(s.keys.keys()[i]) < target; });
    if (team.leads && team.search <= s.tiles(needleCount)) s.splits[team.search] = s.bound(target, below, count);
  });
}

using SearchTile = Stage<searchThreads, searchTile * sizeof(Key)>;

// searchInShared returns whether all of the thread's needles lay within the tile's keys.
PTXSORT_DEVICE bool searchInShared(const Search& s, u64 needleCount, u64 firstKey, u32 keyCount) {
  const u64 begin = u64(blockIdx.x) * s.tileNeedles, rest = needleCount - begin;
  const u32 own = u32(lesser<u64>(rest, s.tileNeedles)), last = u32(lesser<u64>(rest - 1, s.tileNeedles));
  u32 used = 0;
  const Key* needles = shared<SearchTile>().load(used, s.needles.keys() + begin, last + 1);
  const Key* keys = shared<SearchTile>().load(used, s.keys.keys() + firstKey, keyCount);
  awaitLoads();

  bool within = true;
  withOrder(s.order, [&](auto ordinal) {
    const Ordinal least = ordinal(needles[0]), greatest = ordinal(needles[last]);
#pragma unroll 1
    for (u32 first = warpIndex() * 32 * searchBatch + laneIndex(); first < own; first += searchThreads * searchBatch) {
      Ordinal target[searchBatch];
      u32 at[searchBatch];  // addresses, which all move by the same steps
      unrolled<searchBatch>([&](int k) {
        const Ordinal needle = ordinal(needles[lesser(first + 32 * k, last)]);
        within &= least <= needle && needle <= greatest;
        target[k] = s.targetOf(needle), at[k] = sharedAddress(keys);
      });
#pragma unroll 1
      for (u32 span = keyCount; span > 0; span /= 2) {
        unrolled<searchBatch>([&](int k) {
          if (ordinal(sharedAt<Key>(at[k])[span / 2]) < target[k]) at[k] += (span - span / 2) * sizeof(Key);
        });
      }
      withElement(s.bounds.size, [&](auto zero) {
        unrolled<searchBatch>([&](int k) {
          const u64 bound = firstKey + s.bound(target[k], (at[k] - sharedAddress(keys)) / u32(sizeof(Key)), keyCount);
          if (first + 32 * k < own) static_cast<decltype(zero)*>(s.bounds.at)[begin + first + 32 * k] = bound;
        });
      });
    }
  });
  return within;
}

PTXSORT_DEVICE void searchTiles(const Search& s) {
  const u64 needleCount = s.needles.length.get();
  if (blockIdx.x >= s.tiles(needleCount)) return;
  const u64 firstKey = s.splits[blockIdx.x], keyCount = s.splits[blockIdx.x + 1] - firstKey;
  const bool done = keyCount < searchTile - s.tileNeedles && __syncthreads_and(searchInShared(s, needleCount, firstKey, u32(keyCount)));
  if (!done && threadIdx.x == 0) s.scattered[1 + atomicAdd(s.scattered, 1u)] = blockIdx.x;
}

PTXSORT_DEVICE void buildTree(const Search& s) {
  if (s.scatteredTiles(s.needles.length.get()) < s.treeFrom) return;
  const u64 count = s.keys.length.get(), length = s.tree.leafLength(count);
  withOrder(s.order, [&](auto ordinal) {
#pragma unroll 2
    for (u32 leaf = blockIdx.x * searchThreads + threadIdx.x; leaf < s.tree.leaves; leaf += gridDim.x * searchThreads) {
      const u64 last = (leaf + 1) * length - 1;
      s.tree.setLeaf(leaf, last < count ? ordinal(__ldcs(s.keys.keys() + last)) : ~Ordinal(0));
    }
  });
}

PTXSORT_DEVICE void searchScattered(const Search& s) {
  const u64 count = s.keys.length.get(), needleCount = s.needles.length.get();
  const u32 tiles = s.scatteredTiles(needleCount);
  const bool hasTree = s.tree.leaves > 1 && tiles >= s.treeFrom;
  const u64 length = s.tree.leafLength(count);
  const Key* keys = s.keys.keys();
  withOrder(s.order, [&](auto ordinal) {
    for (u32 item = blockIdx.x; item < tiles; item += gridDim.x) {
      const u64 begin = u64(s.scattered ? s.scattered[1 + item] : item) * s.tileNeedles, end = lesser(begin + s.tileNeedles, needleCount);
#pragma unroll 1
      for (u64 i = begin + threadIdx.x; i < end; i += searchThreads) {
        const Ordinal target = s.targetOf(ordinal(__ldcs(s.needles.keys() + i)));
        const u64 below = hasTree ? countBelow(keys, count, target, s.tree.descend(target, count, length), ordinal)
                                  : partitionPoint(0ull, count, [&](u64 k) { return ordinal(keys[k]) < target; });
        s.bounds.set(i, s.bound(target, below, count));
      }
    }
  });
}

}  // namespace ptxsort::sorted
