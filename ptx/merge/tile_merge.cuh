// One block's work on one tile: load, merge or sort, store.
//
// An Order has an Element type, and a function visit(kind, f) that calls f with its less.
#pragma once
#include "../block/copy.cuh"
#include "../block/merge.cuh"
#include "tile.cuh"
#include "tuning.cuh"

namespace ptxsort::merge {

// Direct moves narrow keys, without values, through registers at every step.
template <class Order, class Shape, int ways>
struct Direct {
  using Key = typename Order::Element;
  using Item = Bytes<sizeof(Key)>;
  static constexpr int nt = Shape::nt;

  BlockMerge<Item, nt, Shape::vt> block;

  // load loads the spans, each at the alignment that it has in global memory, and
  // pads them. It ends with a barrier.
  PTXSORT_DEVICE void load(const Settings& settings, const Tile<Key, ways>& tile, Span (&runs)[ways]) {
    u32 at = 0;
#pragma unroll
    for (int i = 0; i < ways; i++) {
      u32 q = settings.descending ? ways - 1 - i : i;
      if (ways > 1) at = (at + 15) / 16 * 16 + (u32(u64(tile.keys[q])) & (16 - alignof(Item)));
      runs[i] = {at, tile.count(q)};
      Copy<nt, alignof(Key)>(block.items(at), tile.keys[q], runs[i].count * sizeof(Key)).load();
      at += (runs[i].count + block.padding) * sizeof(Key);
    }
    if (threadIdx.x < block.padding) {
      Key real = *tile.key(0);
#pragma unroll
      for (int i = 0; i < ways; i++) reinterpret_cast<Key*>(block.items(runs[i].at))[runs[i].count + threadIdx.x] = real;
    }
    awaitLoads();
  }

  // A test of the direction would slow the inner loop. So a descending tile is reversed,
  // merged in ascending order and reversed again, which keeps it stable.
  PTXSORT_DEVICE void run(const Settings& settings, const Tile<Key, ways>& tile) {
    Span runs[ways];
    load(settings, tile, runs);
    if (settings.descending) {
#pragma unroll
      for (int i = 0; i < ways; i++) block.reverse(runs[i]);
      __syncthreads();
    }
    bool consistent = Order::visit(settings.kind, [&](auto less) {
      return block.order(runs, [=](Item a, Item b) { return less(a.template as<Key>(), b.template as<Key>()); });
    });

    Key* out = static_cast<Key*>(settings.keysOut) + tile.out;
    if (__syncthreads_and(consistent)) {
      if (settings.descending) block.reverse({0, tile.count()});
      Copy<nt, alignof(Key)>(out, block.items(), tile.count() * sizeof(Key)).store();
    } else if (out != tile.keys[0]) {
#pragma unroll 1
      for (u32 i = threadIdx.x; i < tile.count(); i += nt) __builtin_memcpy(out + i, tile.key(i), sizeof(Key));
    }
  }
};

// Indirect leaves the keys where it loaded them and orders their positions, by
// which it then gathers keys and values of any size.
template <class Order, class Shape, int ways>
struct Indirect {
  using Key = typename Order::Element;
  static constexpr int nt = Shape::nt;
  // Wide rows are padded, lest the same field of every row fall in the same banks.
  static constexpr u32 stride = sizeof(Key) + (!Shape::direct && sizeof(Key) % 16 == 0 ? 8 : 0);

  BlockMerge<u16, nt, Shape::indirectVt> block;
  alignas(16) u8 rows[Shape::indirectTile * stride];

  PTXSORT_DEVICE void run(const Settings& settings, const Tile<Key, ways>& tile) {
    u32 count = tile.count();
    u16* position = block.items();
    auto row = [&](u32 i) { return reinterpret_cast<Key*>(rows + i * stride); };
    auto keepOrder = [&] {
      for (u32 i = threadIdx.x; i < count + block.padding; i += nt) position[i] = u16(i < count ? i : 0);
      __syncthreads();
    };

    Span runs[ways];
    u64 keyAddresses = stride, valueAddresses = u64(settings.valuesOut);
#pragma unroll
    for (int q = 0; q < ways; q++) {
      runs[q] = {tile.begin[q] * block.size, tile.count(q)};
      keyAddresses |= u64(tile.keys[q]), valueAddresses |= u64(tile.values[q]);
    }
    copyRows<nt>(count, sizeof(Key), keyAddresses, row, [&](u32 i) { return tile.key(i); });
    keepOrder();

    bool consistent = Order::visit(settings.kind, [&](auto less) {
      return block.order(runs, [&](u16 a, u16 b) { return less(*row(settings.descending ? b : a), *row(settings.descending ? a : b)); });
    });
    if (!__syncthreads_and(consistent)) keepOrder();

    if (settings.keysOut)
      copyRows<nt>(count, sizeof(Key), stride | u64(settings.keysOut),
                   [&](u32 i) { return static_cast<Key*>(settings.keysOut) + tile.out + i; },
                   [&](u32 i) { return row(position[i]); });
    if (settings.valueBytes != 0)
      copyRows<nt>(count, settings.valueBytes, valueAddresses,
                   [&](u32 i) { return static_cast<u8*>(settings.valuesOut) + (tile.out + i) * settings.valueBytes; },
                   [&](u32 i) { return tile.value(position[i], settings.valueBytes); });
  }
};

// TileMerge merges a tile's two or four spans, or sorts its only one.
template <class Order, class Shape, int ways>
union TileMerge {
  using Key = typename Order::Element;
  static_assert(sizeof(Key) <= maxElementBytes, "the element is too large for the merge kernels");

  typename Choose<Shape::direct, Direct<Order, Shape, ways>, u8>::Type direct;
  Indirect<Order, Shape, ways> indirect;

  // run writes the tile in its input order if the order proves inconsistent. All
  // threads call it together, after a barrier.
  PTXSORT_DEVICE void run(const Settings& settings, const Tile<Key, ways>& tile) {
    if constexpr (Shape::direct)
      if (settings.valueBytes == 0) return direct.run(settings, tile);
    indirect.run(settings, tile);
  }
};

}  // namespace ptxsort::merge
