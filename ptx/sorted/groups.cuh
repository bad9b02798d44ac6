// Comparing each key with the one before it, in one read: to find where groups of equal
// keys begin, or where the order first breaks.
#pragma once
#include "../block/look_back.cuh"
#include "../block/stage.cuh"
#include "operands.cuh"

namespace ptxsort::sorted {

struct Groups {
  Input input;
  Order order;
  Count count;
  void* distinct;
  Integers offsets;  // at is null if they are not wanted
  u64 offsetsLength;
  u32 fillers;  // blocks beyond the tiles, which write the offsets after the last group's
  Chain chain;
};

struct NeighbourTile {
  Stage<groupsThreads, (groupsTile + 1 + 32 - vt) * sizeof(Key)> stage;  // a warp reads 32 keys from a thread's first
  ChainedScan<u32> scan;

  // load fetches the tile that begins at a position, and the key before it. It ends with a barrier.
  PTXSORT_DEVICE const Key* load(const Key* keys, u64 count, u64 begin) {
    const u32 overlap = begin > 0;
    u32 used = 0;
    const Key* tile = stage.load(used, keys + begin - overlap, u32(lesser<u64>(count - begin, groupsTile)) + overlap) + overlap;
    if (const u64 ahead = begin + prefetchBytes / sizeof(Key); ahead + groupsTile <= count) prefetch(keys + ahead, groupsTile);
    awaitLoads();
    return tile;
  }
};

// testNeighbours returns a bit for each of the thread's keys: test(the ordinal before,
// its own). The bit of the input's first key is `first`. `rest` keys remain from the tile on.
template <class Test>
PTXSORT_DEVICE u32 testNeighbours(const Key* tile, u64 begin, u64 rest, const Order& order, bool first, Test test) {
  const Key* mine = tile + threadIdx.x * vt;
  u32 bits = 0;
  withOrder(order, [&](auto ordinal) {
    Ordinal before = ordinal(mine[-1]);
    unrolled<vt>([&](int k) {
      const Ordinal own = ordinal(mine[k]);
      if (test(before, own)) bits |= 1u << k;
      before = own;
    });
  });
  if (begin == 0 && threadIdx.x == 0) bits = (bits & ~1u) | first;
  const u32 held = u32(lesser<u64>(rest, groupsTile)), real = lesser<u32>(held - lesser(held, threadIdx.x * vt), vt);
  return bits & ((1u << real) - 1);
}

// fillOffsets sets the offset after the last group, and all those after it, to the end of the keys.
PTXSORT_DEVICE void fillOffsets(const Groups& g, u64 count, u32 tiles, u32 filler) {
  if (filler >= g.fillers) return;
  const u64 groups = shared<NeighbourTile>().scan.total(g.chain, tiles);
  withElement(g.offsets.size, [&](auto zero) {
    auto* offsets = static_cast<decltype(zero)*>(g.offsets.at);
    const u64 stride = u64(g.fillers) * groupsThreads;
    for (u64 i = (groups & ~31ull) + filler * groupsThreads + threadIdx.x; i < g.offsetsLength; i += stride)
      if (i >= groups) offsets[i] = count;
  });
}

PTXSORT_DEVICE void findGroups(const Groups& g) {
  NeighbourTile& memory = shared<NeighbourTile>();
  const u64 count = g.input.length.get();
  const u32 tiles = tilesOf(count, groupsTile), ticket = memory.scan.drawTile(g.chain);
  if (ticket >= tiles) return fillOffsets(g, count, tiles, ticket - tiles);

  const u64 begin = u64(ticket) * groupsTile;
  const Key* tile = memory.load(g.input.keys(), count, begin);
  const u32 heads = testNeighbours(tile, begin, count - begin, g.order, true, [](Ordinal a, Ordinal b) { return a != b; });
  const u32 rank = memory.scan.exclusiveSum(g.chain, __popc(heads));
  if (ticket == tiles - 1 && threadIdx.x == 0) g.count.set(memory.scan.through);

  const u64 before = memory.scan.before;
  const u32 room = g.count.roomFrom(before);
  const Output<Key> distinct(g.distinct, before);
  auto resultsOf = [&](u32 thread) { return Results{__shfl_sync(allLanes, heads, thread), __shfl_sync(allLanes, rank, thread)}; };
  struct Head {
    u32 place;
    Key key;
  };
  auto read = [&](u32 thread, u32 k) { return Head{thread * vt + k, tile[thread * vt + k]}; };
  if (!g.offsets.at) return eachResult({heads, rank}, room, resultsOf, read, [&](u32 to, Head head) { distinct[to] = head.key; });
  withElement(g.offsets.size, [&](auto zero) {
    const Output<decltype(zero)> offsets(g.offsets.at, before);
    eachResult({heads, rank}, room, resultsOf, read, [&](u32 to, Head head) { distinct[to] = head.key, offsets[to] = begin + head.place; });
  });
}

// findDescent lowers *until, which starts at its greatest value, to the position of the
// first key that goes before its predecessor, or to the count.
PTXSORT_DEVICE void findDescent(const Input& input, const Order& order, u64* until) {
  const u64 count = input.length.get(), begin = u64(blockIdx.x) * groupsTile;
  if (blockIdx.x == 0 && threadIdx.x == 0) atomicMin(until, count);
  const bool settled = threadIdx.x == 0 && *static_cast<volatile u64*>(until) <= begin;
  if (begin >= count || __syncthreads_or(settled)) return;

  const Key* tile = shared<NeighbourTile>().load(input.keys(), count, begin);
  const u32 descents = testNeighbours(tile, begin, count - begin, order, false, [](Ordinal a, Ordinal b) { return b < a; });
  const u32 first = warpMin(descents != 0 ? threadIdx.x * vt + __ffs(descents) - 1 : groupsTile);
  if (first < groupsTile && laneIndex() == 0) atomicMin(until, begin + first);
}

}  // namespace ptxsort::sorted
