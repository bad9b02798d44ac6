// What a block does in each kernel. Each struct is that kernel's shared memory.
#pragma once
#include "search.cuh"
#include "tile_merge.cuh"

namespace ptxsort::merge {

// splitPair fills pair.splits. Its teams are small, because every probe is a read from DRAM.
template <class Order>
PTXSORT_DEVICE void splitPair(const Pair& pair) {
  Group<typename Order::Element> group(pair);
  u32 tile = blockIdx.x * pairSplitsPerBlock + threadIdx.x / 4;
  bool wanted = group.rank(tile) < pair.length[0] + pair.length[1];
  u64 taken = splitTwo<Order>(pair.settings, group, wanted ? group.rank(tile) : 0, 2);
  if (wanted && threadIdx.x % 4 == 0) pair.splits[tile] = taken;
}

// TwoWay merges a block's chunk of two runs, tile after tile. If it is given no splits,
// it finds all that it needs at once, beforehand.
template <class Order, class Shape>
struct TwoWay {
  using Key = typename Order::Element;

  TileMerge<Order, Shape, 2> merger;
  Tile<Key, 2> tiles[2], rest;
  u64 found[32 + maxBlockTiles];  // what each split takes from run 0: the ancestors', then each tile's end

  PTXSORT_DEVICE void run(const Pair& pair) {
    Group<Key> group(pair);
    u32 levels = bitLength(group.chunks - 1);
    if (!pair.splits) search(pair, group, levels);
    if (warpIndex() == 0) {
      rest.place(pair.settings, group, [&](u32 chunk) {
        u64 taken = pair.splits ? pair.splits[chunk] : found[__ffs(chunk) - 1];
        return Split{{taken, group.rank(chunk) - taken}};
      });
      __syncwarp();
      if (laneIndex() == 0) tiles[0] = cutTile(pair, levels);
    }
    for (u32 i = 0;; i++) {
      __syncthreads();
      if (tiles[i % 2].count() == 0) return;
      if (threadIdx.x == Shape::nt - 32) tiles[(i + 1) % 2] = cutTile(pair, levels + i + 1);
      merger.run(pair.settings, tiles[i % 2]);
    }
  }

 private:
  // search fills found, with as large a team for each split as the block can give. It
  // ends with a barrier.
  PTXSORT_DEVICE void search(const Pair& pair, const Group<Key>& group, u32 levels) {
    u32 searches = levels + pair.blockTiles - 1, bits = 5;
    while (bits > 2 && searches << bits > Shape::nt) bits--;
    for (u32 first = warpIndex() * 32 >> bits; first < searches; first += Shape::nt >> bits) {
      u32 i = first + (laneIndex() >> bits);
      u64 rank = i < levels ? group.rank(ancestor(group.chunk, i))
                            : group.rank(group.chunk) + (u64(i - levels + 1) << pair.settings.tileShift);
      bool wanted = i < searches && rank < pair.length[0] + pair.length[1];
      u64 taken = splitTwo<Order>(pair.settings, group, wanted ? rank : 0, bits);
      if (wanted && laneIndex() % (1u << bits) == 0) found[i] = taken;
    }
    __syncthreads();
  }

  // cutTile takes the next tile from the front of rest. The tile ends at found[end], or
  // as near as rest allows if the splits cross, so that no two tiles overlap.
  PTXSORT_DEVICE Tile<Key, 2> cutTile(const Pair& pair, u32 end) {
    u32 count = lesser(rest.count(), 1u << pair.settings.tileShift);
    u32 least = count - lesser(count, rest.count(1)), most = lesser(count, rest.count(0));
    u64 before = rest.keys[0] - static_cast<const Key*>(pair.keys[0]);
    u32 taken = least == most ? least : u32(lesser(greater(found[end], before + least), before + most) - before);
    return rest.takeFront(pair.settings, {taken, count - taken});
  }
};

template <class Order>
PTXSORT_DEVICE Split findSplitOfFour(const Settings& settings, const Group<typename Order::Element>& group, u32 chunk) {
  return Order::visit(settings.kind, [&](auto less) { return splitFour(group, group.rank(chunk), settings.descending, less); });
}

// splitPass fills pass.splits, with a warp for each tile.
template <class Order>
PTXSORT_DEVICE void splitPass(const Pass& pass) {
  u32 tile = blockIdx.x * passSplitsPerBlock + warpIndex();
  if (tile >= pass.tiles) return;
  Group<typename Order::Element> group(pass, tile);
  Split split = findSplitOfFour<Order>(pass.settings, group, group.chunk);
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
    if (!pass.splits) searchAncestors(pass);
    if (warpIndex() == 0) {
      Group<Key> group(pass, blockIdx.x);
      tile.place(pass.settings, group, [&](u32 chunk) {
        return pass.splits ? pass.splits[blockIdx.x - group.chunk + chunk] : ancestors[__ffs(chunk) - 1];
      });
    }
    __syncthreads();
    merger.run(pass.settings, tile);
  }

 private:
  // searchAncestors finds, with a warp for each, the splits that Tile::place will ask
  // for. That spares small inputs a launch. It ends with a barrier.
  PTXSORT_DEVICE void searchAncestors(const Pass& pass) {
    Group<Key> group(pass, blockIdx.x);
    for (u32 level = warpIndex(); level < bitLength(group.chunks - 1); level += Shape::nt / 32) {
      if (ancestor(group.chunk, level) >= group.chunks) continue;
      Split split = findSplitOfFour<Order>(pass.settings, group, ancestor(group.chunk, level));
      if (laneIndex() == 0) ancestors[level] = split;
    }
    __syncthreads();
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
    if (threadIdx.x == 0) tile.cut(pair.settings, group, {}, group.end, group.rank(group.chunk));
    __syncthreads();
    sorter.run(pair.settings, tile);
  }
};

}  // namespace ptxsort::merge
