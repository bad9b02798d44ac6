// Operations on two multisets. The i-th copy of a key in a is paired with its i-th copy
// in b, and a result keeps some of: a's half of each pair, a's unpaired keys, and b's.
//
// The inputs are cut along the balanced path (Baxter, moderngpu): the merge path, moved
// so that it parts no pair. One kernel cuts them into tiles, and another cuts each tile
// among its threads, which walk their parts.
#pragma once
#include "../block/look_back.cuh"
#include "../block/stage.cuh"
#include "../common/merge_path.cuh"
#include "../common/search.cuh"
#include "../warp/search.cuh"
#include "operands.cuh"

namespace ptxsort::sorted {

// Split is how many keys of each input come before a cut.
struct alignas(16) Split {
  u64 a, b;
};

// Values is an array that travels with the keys. An element is some words.
struct Values {
  void* to;  // null without values
  const void *a, *b;
  u32 wordSize, words;

  PTXSORT_DEVICE void copy(u64 element, const void* from, u64 source) const {
    withElement(wordSize, [&](auto zero) {
      using Word = decltype(zero);
#pragma unroll 1
      for (u32 w = 0; w < words; w++) static_cast<Word*>(to)[element * words + w] = static_cast<const Word*>(from)[source * words + w];
    });
  }
};

struct Sets {
  Input a, b;
  Order order;
  bool paired, onlyA, onlyB;  // what the result keeps
  Count count;
  void* result;
  Values values;
  u32 teamBits;  // of the searches for splits
  Split* splits;  // one more than the tiles
  Chain chain;
};

// balance moves a cut of the merge path, which has taken a's copies of a key before any
// of b's, until both have given as many or b has no more. That can add one to i + j.
template <class Index, class Map>
PTXSORT_DEVICE void balance(const Key* a, const Key* b, Index bCount, Index& i, Index& j, Map ordinal) {
  if (j >= bCount) return;
  const Ordinal next = ordinal(b[j]);
  const Index fromA = gallop(i, [&](Index k) { return ordinal(a[i - 1 - k]) == next; });
  const Index fromB = gallop(lesser(j, fromA), [&](Index k) { return ordinal(b[j - 1 - k]) == next; });
  const Index excess = fromA - fromB;
  const Index more = gallop(lesser(bCount - j, (excess + 1) / 2), [&](Index k) { return ordinal(b[j + k]) == next; });
  i -= lesser(more, excess / 2), j += more;
}

// splitSets finds where each tile begins, and clears the chain.
PTXSORT_DEVICE void splitSets(const Sets& s) {
  const u64 aCount = s.a.length.get(), bCount = s.b.length.get();
  const Key *a = s.a.keys(), *b = s.b.keys();
  const u32 tiles = tilesOf(aCount + bCount, setsTile);
  const Team team = Team::of(s.teamBits);
  const u64 rank = lesser(team.search * setsTile, aCount + bCount);
  withOrder(s.order, [&](auto ordinal) {
    u64 i = teamMergePath(aCount, bCount, rank, s.teamBits, [&](u64 j, u64 i) { return ordinal(b[j]) < ordinal(a[i]); });
    if (!team.leads || team.search > tiles) return;
    i = lesser(greater(i, rank - lesser(rank, bCount)), aCount);  // as it is already, if the keys are sorted
    u64 j = rank - i;
    balance(a, b, bCount, i, j, ordinal);
    s.splits[team.search] = {i, j};
    if (team.search < tiles) s.chain.sums[team.search] = 0;
    else *s.chain.tickets = 0;
  });
}

PTXSORT_DEVICE u32 bitsBelow(u32 bit) { return (1u << bit) - 1; }

// Walk is a thread's way through its part of a tile. Each step takes a key of a, a key
// of b, or a pair.
struct alignas(16) Walk {
  u32 aSteps, bSteps;  // a bit for each step that takes one
  u16 a, b;            // where it begins
  u32 rank;            // of its first result

  // source returns where a step's result is, if the tile's keys of b are counted from firstOfB.
  PTXSORT_DEVICE u32 source(u32 step, u32 firstOfB) const {
    const bool fromA = aSteps >> step & 1;
    return (fromA ? a : firstOfB + b) + __popc((fromA ? aSteps : bSteps) & bitsBelow(step));
  }
};

// walkBlindly takes vt steps without looking for the ends, which would cost as much again.
template <class Map>
PTXSORT_DEVICE void walkBlindly(Walk& walk, const Key* a, const Key* b, Map ordinal) {
  u32 aAt = sharedAddress(a + walk.a), bAt = sharedAddress(b + walk.b);
  Key aKey = *sharedAt<Key>(aAt), bKey = *sharedAt<Key>(bAt);
  unrolled<vt>([&](int step) {
    const Ordinal x = ordinal(aKey), y = ordinal(bKey);  // here, so that the branches below become predicates
    if (x <= y) walk.aSteps |= 1u << step, aKey = *sharedAt<Key>(aAt += sizeof(Key));
    if (y <= x) walk.bSteps |= 1u << step, bKey = *sharedAt<Key>(bAt += sizeof(Key));
    walk.aSteps = opaque(walk.aSteps), walk.bSteps = opaque(walk.bSteps);  // or else the predicates are saved for later
  });
}

// trim ends such a walk once it has taken its quota of keys. If an input has ended
// before that, the remaining steps take from the other.
PTXSORT_DEVICE void trim(Walk& walk, u32 aLeft, u32 bLeft, u32 quota) {
  static_assert((vt & (vt + 1)) == 0);
  u32 steps = 0;
#pragma unroll
  for (u32 more = (vt + 1) / 2; more > 0; more /= 2) {
    const u32 earlier = bitsBelow(steps + more - 1), fromA = __popc(walk.aSteps & earlier), fromB = __popc(walk.bSteps & earlier);
    if (fromA < aLeft && fromB < bLeft && fromA + fromB < quota) steps += more;
  }
  walk.aSteps &= bitsBelow(steps), walk.bSteps &= bitsBelow(steps);
  const u32 fromA = __popc(walk.aSteps), rest = bitsBelow(quota - lesser<u32>(fromA + __popc(walk.bSteps), quota)) << steps;
  if (fromA < aLeft) walk.aSteps |= rest;
  else walk.bSteps |= rest;
}

PTXSORT_DEVICE Walk walkTile(const Order& order, const Key* a, u32 aCount, const Key* b, u32 bCount) {
  const u32 begin = lesser(threadIdx.x * vt, aCount + bCount), end = lesser(begin + vt, aCount + bCount);
  Walk walk;
  withOrder(order, [&](auto ordinal) {
    u32 i = mergePath(a, aCount, b, bCount, begin, [&](Key x, Key y) { return ordinal(x) < ordinal(y); }), j = begin - i;
    balance(a, b, bCount, i, j, ordinal);
    walk = {0, 0, u16(i), u16(j)};
    walkBlindly(walk, a, b, ordinal);
  });
  trim(walk, aCount - walk.a, bCount - walk.b, end - lesser<u32>(walk.a + walk.b, end));
  return walk;
}

struct SetsTile {
  Stage<setsThreads, (setsTile + 1 + vt) * sizeof(Key)> stage;  // a walk reads vt keys past the end
  Walk walks[setsThreads];
  ChainedScan<u32> scan;
};

// TileRange is a tile's keys. It fits a SetsTile even if unsorted keys have made the splits cross.
struct TileRange {
  Split begin;
  u32 aCount, bCount;

  PTXSORT_DEVICE TileRange(const Split* splits, u32 tile) : begin(splits[tile]) {
    const Split end = splits[tile + 1];
    aCount = u32(lesser<u64>(end.a - lesser(begin.a, end.a), setsTile + 1));
    bCount = u32(lesser<u64>(end.b - lesser(begin.b, end.b), setsTile + 1 - aCount));
  }
};

PTXSORT_DEVICE void combineSets(const Sets& s) {
  SetsTile& memory = shared<SetsTile>();
  const u32 tiles = tilesOf(s.a.length.get() + s.b.length.get(), setsTile), ticket = memory.scan.drawTile(s.chain);
  if (ticket >= tiles) return;

  const TileRange tile(s.splits, ticket);
  u32 used = 0;
  const Key* a = memory.stage.load(used, s.a.keys() + tile.begin.a, tile.aCount);
  const Key* b = memory.stage.load(used, s.b.keys() + tile.begin.b, tile.bCount);
  if (const u32 ahead = ticket + prefetchBytes / (setsTile * sizeof(Key)); threadIdx.x == 0 && ahead < tiles) {
    const TileRange later(s.splits, ahead);
    prefetch(s.a.keys() + later.begin.a, later.aCount), prefetch(s.b.keys() + later.begin.b, later.bCount);
  }
  awaitLoads();

  const u32 paired = -u32(s.paired), onlyA = -u32(s.onlyA), onlyB = -u32(s.onlyB);
  auto results = [&](Walk w) { return Results{(w.aSteps & ((w.bSteps & paired) | (~w.bSteps & onlyA))) | (~w.aSteps & w.bSteps & onlyB), w.rank}; };
  Walk walk = walkTile(s.order, a, tile.aCount, b, tile.bCount);
  walk.rank = memory.scan.exclusiveSum(s.chain, __popc(results(walk).bits));
  memory.walks[threadIdx.x] = walk;
  __syncwarp();
  if (ticket == tiles - 1 && threadIdx.x == 0) s.count.set(memory.scan.through);

  const u64 before = memory.scan.before;
  const u32 room = s.count.roomFrom(before), firstOfB = u32(b - a);
  const Output<Key> result(s.result, before);
  auto resultsOf = [&](u32 thread) { return results(memory.walks[thread]); };
  auto sourceOf = [&](u32 thread, u32 step) { return Walk(memory.walks[thread]).source(step, firstOfB); };
  eachResult(results(walk), room, resultsOf, [&](u32 thread, u32 step) { return a[sourceOf(thread, step)]; }, [&](u32 to, Key key) { result[to] = key; });
  if (!s.values.to) return;
  eachResult<1>(results(walk), room, resultsOf, sourceOf, [&](u32 to, u32 source) {
    const bool fromA = source < tile.aCount;
    s.values.copy(before + to, fromA ? s.values.a : s.values.b, fromA ? tile.begin.a + source : tile.begin.b + (source - firstOfB));
  });
}

}  // namespace ptxsort::sorted
