// One block's work on one tile: load, merge or sort, store.
//
// An Order has an Element type, and a function visit(kind, f) that calls f with
// its less.
#pragma once
#include "../common/memory.cuh"
#include "block.cuh"
#include "copy.cuh"
#include "tile.cuh"
#include "tuning.cuh"

namespace ptxsort::merge {

enum class Job { Merge, Sort };

// orderItems returns, to all threads, whether the block still holds every item.
template <Job job, class Block, class Less>
PTXSORT_DEVICE bool orderItems(Block& block, const Span (&runs)[maxWays], Less less) {
  if constexpr (job == Job::Sort) return __syncthreads_and(block.sort(runs[0].count, less));
  else return __syncthreads_and(block.merge(runs, less));
}

// Direct moves narrow keys, without values, through registers at every step.
template <class Order, class Shape>
struct Direct {
  using Key = typename Order::Element;
  using Item = Bytes<sizeof(Key)>;
  static constexpr int nt = Shape::nt;

  BlockMerge<Item, nt, Shape::vt> block;

  // run returns false, having written nothing, if the order proves inconsistent.
  //
  // The inner loop has no time to ask for the direction. A stable descending
  // result is the stable ascending one of the reversed input, reversed.
  template <Job job>
  PTXSORT_DEVICE bool run(const Pass& pass, const Tile<Key>& tile) {
    constexpr int pieces = job == Job::Sort ? 1 : maxWays;
    Span runs[maxWays] = {};
    u32 at = 0;
#pragma unroll
    for (int i = 0; i < pieces; i++) {
      u32 q = job == Job::Merge && pass.descending ? i ^ (pass.ways - 1) : i;
      if (job == Job::Merge) at = (at + 15) / 16 * 16 + (u32(u64(tile.keys[q])) & (16 - alignof(Item)));
      runs[i] = {at, tile.count(q)};
      Copy<nt, alignof(Key)>(block.items(at), tile.keys[q], runs[i].count * sizeof(Key)).load();
      at += (runs[i].count + block.fence) * sizeof(Key);
    }
    if (threadIdx.x < block.fence) {
      Key real = *tile.key(0);
#pragma unroll
      for (int i = 0; i < pieces; i++) reinterpret_cast<Key*>(block.items(runs[i].at))[runs[i].count + threadIdx.x] = real;
    }
    awaitLoads();
    if (pass.descending) {
#pragma unroll
      for (int i = 0; i < pieces; i++) block.reverse(runs[i]);
      __syncthreads();
    }

    bool whole = Order::visit(pass.kind, [&](auto less) {
      return orderItems<job>(block, runs, [=](Item a, Item b) { return less(a.template as<Key>(), b.template as<Key>()); });
    });
    if (!whole) return false;

    if (pass.descending) block.reverse({0, tile.count()});
    Copy<nt, alignof(Key)>(static_cast<Key*>(pass.keysOut) + tile.out, block.items(), tile.count() * sizeof(Key)).store();
    return true;
  }
};

// Indirect leaves the keys where it loaded them and orders their positions, by
// which it then gathers keys and values of any size.
template <class Order, class Shape>
struct Indirect {
  using Key = typename Order::Element;
  static constexpr int nt = Shape::nt;
  // Wide rows are padded, lest the same field of every row fall in the same banks.
  static constexpr u32 stride = sizeof(Key) + (!Shape::direct && sizeof(Key) % 16 == 0 ? 8 : 0);

  BlockMerge<u16, nt, Shape::indirectVt> block;
  alignas(16) u8 rows[Shape::indirectTile * stride];

  // run keeps the tile in its input order if the order proves inconsistent.
  template <Job job>
  PTXSORT_DEVICE void run(const Pass& pass, const Tile<Key>& tile) {
    u32 count = tile.count();
    u16* position = block.items();
    auto row = [&](u32 i) { return reinterpret_cast<Key*>(rows + i * stride); };
    auto keepOrder = [&] {
      for (u32 i = threadIdx.x; i < count + block.fence; i += nt) position[i] = u16(i < count ? i : 0);
      __syncthreads();
    };

    Span runs[maxWays];
    u64 keyAddresses = stride, valueAddresses = u64(pass.valuesOut);
#pragma unroll
    for (int q = 0; q < maxWays; q++) {
      runs[q] = {tile.begin[q] * block.size, tile.count(q)};
      keyAddresses |= u64(tile.keys[q]), valueAddresses |= u64(tile.values[q]);
    }
    copyRows<nt>(count, sizeof(Key), keyAddresses, row, [&](u32 i) { return tile.key(i); });
    keepOrder();

    bool whole = Order::visit(pass.kind, [&](auto less) {
      return orderItems<job>(block, runs, [&](u16 a, u16 b) { return less(*row(pass.descending ? b : a), *row(pass.descending ? a : b)); });
    });
    if (!whole) keepOrder();

    if (pass.keysOut)
      copyRows<nt>(count, sizeof(Key), stride | u64(pass.keysOut),
                   [&](u32 i) { return static_cast<Key*>(pass.keysOut) + tile.out + i; },
                   [&](u32 i) { return row(position[i]); });
    if (pass.valueBytes != 0)
      copyRows<nt>(count, pass.valueBytes, valueAddresses,
                   [&](u32 i) { return static_cast<u8*>(pass.valuesOut) + (tile.out + i) * u64(pass.valueBytes); },
                   [&](u32 i) { return tile.value(position[i], pass.valueBytes); });
  }
};

// Agent is a block's shared memory.
template <class Order, class Shape>
struct Agent {
  using Key = typename Order::Element;
  static_assert(sizeof(Key) <= maxElementBytes, "the element is too large for the merge kernels");
  static constexpr int nt = Shape::nt;

  Tile<Key> tile;
  union {
    Split ancestors[32];
    typename Choose<Shape::direct, Direct<Order, Shape>, u8>::Type direct;
    Indirect<Order, Shape> indirect;
  };

  // mergeTile writes one tile of the merge of a group.
  PTXSORT_DEVICE void mergeTile(const Pass& pass) {
    if (!pass.splits) searchAncestors(pass);
    if (warpIndex() == 0) {
      Group<Key> group(pass, blockIdx.x);
      tile.place(pass, group, [&](u32 t) {
        return pass.splits ? pass.splits[blockIdx.x - group.tile + t] : ancestors[__ffs(t) - 1];
      });
    }
    finish<Job::Merge>(pass);
  }

  // sortTile sorts one tile of run 0. Keys without values may be sorted in place.
  PTXSORT_DEVICE void sortTile(const Pass& pass) {
    if (threadIdx.x == 0) {
      Group<Key> group(pass, blockIdx.x);
      tile.cut(pass, group, {}, group.end, u64(group.tile) << pass.tileShift);
    }
    finish<Job::Sort>(pass);
  }

 private:
  // searchAncestors finds, with a warp for each, the splits that Tile::place asks
  // for. That spares small inputs a launch. It ends with a barrier.
  PTXSORT_DEVICE void searchAncestors(const Pass& pass) {
    Group<Key> group(pass, blockIdx.x);
    for (u32 level = warpIndex(); 1ull << level < group.tiles; level += nt / 32) {
      u32 middle = (group.tile >> level | 1) << level;
      if (middle >= group.tiles) continue;
      Split split = findSplit<Order, 32>(pass, group, middle);
      if (laneIndex() == 0) ancestors[level] = split;
    }
    __syncthreads();
  }

  template <Job job>
  PTXSORT_DEVICE void finish(const Pass& pass) {
    __syncthreads();
    if constexpr (Shape::direct) {
      if (pass.valueBytes == 0) {
        if (!direct.template run<job>(pass, tile)) concatenate(pass);
        return;
      }
    }
    indirect.template run<job>(pass, tile);
  }

  // concatenate writes the tile's keys in their input order.
  PTXSORT_DEVICE void concatenate(const Pass& pass) {
#pragma unroll 1
    for (u32 i = threadIdx.x; i < tile.count(); i += nt) __builtin_memcpy(static_cast<Key*>(pass.keysOut) + tile.out + i, tile.key(i), sizeof(Key));
  }
};

// findSplits fills pass.splits, with a team of lanes for each tile.
template <class Order>
PTXSORT_DEVICE void findSplits(const Pass& pass) {
  u64 thread = u64(blockIdx.x) * searchThreads + threadIdx.x;
  u64 team = pass.ways == 2 ? thread / searchLanes(2) : thread / searchLanes(4);
  bool spare = team >= pass.tiles;
  Group<typename Order::Element> group(pass, spare ? 0 : u32(team));
  Split split = findSplit<Order, searchLanes(2)>(pass, group, group.tile);
  if (!spare && thread == team * searchLanes(pass.ways)) pass.splits[team] = split;
}

}  // namespace ptxsort::merge
