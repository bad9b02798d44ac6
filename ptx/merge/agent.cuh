// A block's whole part in each kernel. Each struct is that kernel's shared memory.
#pragma once
#include "tile_merge.cuh"
#include "warp.cuh"

namespace ptxsort::merge {

// searchAncestors has a warp call search(level, share) for each inner split that
// Tile::place will ask for. That spares a launch. It ends with a barrier.
template <int nt, class Key, class Search>
PTXSORT_DEVICE void searchAncestors(const Group<Key>& group, Search search) {
  for (u32 level = warpIndex(); 1ull << level < group.shares; level += nt / 32)
    if (u32 share = ancestor(group.share, level); share < group.shares) search(level, share);
  __syncthreads();
}

// TwoWay merges a block's share of two runs, tile after tile. It finds where each
// tile ends while the one before is loading, among keys that it will soon need.
template <class Order, class Shape>
struct TwoWay {
  using Key = typename Order::Element;

  TileMerge<Order, Shape, 2> merger;
  Tile<Key, 2> tiles[2], rest;
  u64 ancestors[32];

  PTXSORT_DEVICE void run(const Pair& pair) {
    const Job& job = pair.job;
    Group<Key> group(pair);
    searchAncestors<Shape::nt>(group, [&](u32 level, u32 share) {
      u64 taken = split(job, group.keys, group.end.taken[0], group.end.taken[1], group.rank(share));
      if (laneIndex() == 0) ancestors[level] = taken;
    });
    bool leads = warpIndex() == Shape::nt / 32 - 1;
    if (leads) {
      rest.place(job, group, [&](u32 share) {
        u64 taken = ancestors[__ffs(share) - 1];
        return Split{{taken, group.rank(share) - taken}};
      });
      __syncwarp();
      advance(job, tiles[0]);
    }
    for (u32 turn = 0;; turn ^= 1) {
      __syncthreads();
      if (tiles[turn].count() == 0) return;
      merger.run(job, tiles[turn], [&] {
        if (leads) advance(job, tiles[turn ^ 1]);
      });
    }
  }

 private:
  template <class Index>
  PTXSORT_DEVICE static Index split(const Job& job, const Key* const* keys, Index aCount, Index bCount, Index rank) {
    return Order::visit(job.kind, [&](auto less) { return splitTwo(keys[0], aCount, keys[1], bCount, rank, job.descending, less); });
  }

  // advance has one warp cut the next tile from the rest, so that no two can overlap.
  PTXSORT_DEVICE void advance(const Job& job, Tile<Key, 2>& next) {
    u32 count = lesser(rest.count(), 1u << job.tileShift);
    u32 taken = split(job, rest.keys, rest.count(0), rest.count(1), count);
    __syncwarp();
    if (laneIndex() == 0) next = rest.takeFront(job, {taken, count - taken});
  }
};

template <class Order>
PTXSORT_DEVICE Split findSplit(const Job& job, const Group<typename Order::Element>& group, u32 share) {
  return Order::visit(job.kind, [&](auto less) { return splitFour(group, group.rank(share), job.descending, less); });
}

// findSplits fills pass.splits, with a warp for each tile.
template <class Order>
PTXSORT_DEVICE void findSplits(const Pass& pass) {
  u32 tile = blockIdx.x * (searchThreads / 32) + warpIndex();
  if (tile >= pass.tiles) return;
  Group<typename Order::Element> group(pass, tile);
  Split split = findSplit<Order>(pass.job, group, group.share);
  if (laneIndex() == 0) pass.splits[tile] = split;
}

// FourWay merges one tile of a group of four runs.
template <class Order, class Shape>
struct FourWay {
  using Key = typename Order::Element;

  union {
    Split ancestors[32];
    TileMerge<Order, Shape, 4> merger;
  };
  Tile<Key, 4> tile;

  PTXSORT_DEVICE void run(const Pass& pass) {
    if (!pass.splits) {
      Group<Key> group(pass, blockIdx.x);
      searchAncestors<Shape::nt>(group, [&](u32 level, u32 share) {
        Split split = findSplit<Order>(pass.job, group, share);
        if (laneIndex() == 0) ancestors[level] = split;
      });
    }
    if (warpIndex() == 0) {
      Group<Key> group(pass, blockIdx.x);
      tile.place(pass.job, group, [&](u32 share) {
        return pass.splits ? pass.splits[blockIdx.x - group.share + share] : ancestors[__ffs(share) - 1];
      });
    }
    __syncthreads();
    merger.run(pass.job, tile, [] {});
  }
};

// TileSort sorts one tile of a pair's first run. Keys without values may be sorted in place.
template <class Order, class Shape>
struct TileSort {
  using Key = typename Order::Element;

  TileMerge<Order, Shape, 1> sorter;
  Tile<Key, 1> tile;

  PTXSORT_DEVICE void run(const Pair& pair) {
    Group<Key> group(pair);
    if (threadIdx.x == 0) tile.cut(pair.job, group, {}, group.end, group.rank(group.share));
    __syncthreads();
    sorter.run(pair.job, tile, [] {});
  }
};

}  // namespace ptxsort::merge
