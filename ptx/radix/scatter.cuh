// The scatter pass: a block moves a chunk to the next place, bin by bin. The
// table says where every bin goes, so no block waits for another.
#pragma once
#include "classify.cuh"
#include "combine.cuh"
#include "rank.cuh"

namespace ptxsort::radix {

// Scatter is a block's shared memory, while it moves one chunk. What it knows of
// the chunk is there too, because the tiles need all the registers.
//
// A roomy block has a large multiprocessor to itself. Its ranker and the stages of
// both columns lie side by side, and it has the registers to load a tile's values
// while it ranks, and the next keys while it stages. In any other stable block,
// the ranker, the keys and the values take turns in the same memory.
template <bool stable, bool wide, bool roomy = false>
class Scatter {
 public:
  // Alone is the same scatter, for a kernel that does nothing else.
  using Alone = Scatter<stable, wide, PTXSORT_LARGE_SHARED>;

  // move leaves shared memory free again after a further barrier.
  PTXSORT_DEVICE void move(const Sort& sort, const Chunk& chunk) {
    if (!chunk.segment.unsorted) return;
    if (roomy) prefetch(sort.keysAt(chunk.segment.place) + chunk.begin, lesser<u32>(chunk.count, nt * vt));
    prepare(sort, chunk);
    Items<Key> key;
    loadKeys(sort, 0, key);
    for (u32 at = 0; at < count; at += lengthAt(at)) moveTile(sort, at, key);
    awaitCopies();
  }

 private:
  using Ranker = typename Choose<stable, StableRanker, AtomicRanker>::Type;
  using Value = Unsigned<wide ? 8 : 4>;  // what holds one in registers

  static constexpr bool inTurns = stable && !roomy;
  static constexpr int nt = partitionThreads;
  static constexpr int vt = !roomy ? wide ? wideScatterItems : scatterItems
                                   : wide ? roomyWideItems : stable ? roomyScatterItems : roomyUnstableItems;
  static constexpr u32 arenaBytes = roomy ? roomyScatterBytes : scatterBytes;

  // A thread's items go in batches, of which a short tile skips the last.
  static constexpr int batch = roomy && !wide ? 8 : 4, batches = vt / batch;
  template <class T>
  using Items = T[batches][batch];
  using Batch = Tile<batch, Ranker::lanes>;

  // The ranker, the stages, and from the end down the outlets. The fewer the
  // bins, the longer the tiles that fit.
  alignas(16) u8 arena[arenaBytes];
  static_assert(StableRanker::bytes(maxBins) + maxBins * sizeof(Outlet) <= arenaBytes);
  union {
    BlockScan<u64> binScan;
    BlockScan<u32> pieceScan;
  };
  Lookup lookup;
  Segment segment;
  u64 begin;
  u32 count;
  u32 length;  // of a whole tile
  u32 stageOffset[2];  // by Side
  u8* target[2];       // the columns, in the next place

  PTXSORT_DEVICE static u32 sizeOf(const Sort& sort, Side side) { return side == Keys ? sizeof(Key) : wide ? 8 : stable ? sort.values.size : 0; }
  PTXSORT_DEVICE u8* stage(Side side) { return arena + (inTurns ? 0 : stageOffset[side]); }
  PTXSORT_DEVICE Outlet& outlet(u32 bin) { return *(reinterpret_cast<Outlet*>(arena + arenaBytes) - 1 - bin); }

  // prepare fills in the members. It holds barriers.
  PTXSORT_DEVICE void prepare(const Sort& sort, const Chunk& chunk) {
    const u32 bin = ownBin(chunk.segment.bins);
    if (threadIdx.x == 0) {
      segment = chunk.segment, begin = chunk.begin, count = chunk.count;
      target[Keys] = static_cast<u8*>(sort.keys.at[next(segment.place)]);
      target[Values] = static_cast<u8*>(sort.values.at[next(segment.place)]);
      divideArena(sizeOf(sort, Values));
    }
    if (!stable) Ranker(arena, chunk.segment.bins).clear(chunk.segment.bins);
    lookup.load(sort, chunk.segment);
    const BinCounts counts = Table(sort, chunk.segment).sum(bin, chunk.index);
    const u64 first = chunk.segment.begin + binScan.exclusiveSum(counts.all) + counts.earlier;
    if (bin != noBin) outlet(bin).open(first);
  }

  // divideArena sets the length of a tile, and the places of the stages.
  PTXSORT_DEVICE void divideArena(u32 valueSize) {
    const u32 bins = segment.bins, keySize = sizeof(Key), larger = greater(keySize, valueSize);
    auto wholePieces = [](u32 bytes) { return divideUp(bytes, pieceBytes) * pieceBytes; };
    stageOffset[Keys] = inTurns ? 0 : wholePieces(Ranker::bytes(bins));
    const u32 room = arenaBytes - stageOffset[Keys] - bins * sizeof(Outlet) - pieceBytes;
    const u32 fits = inTurns ? (room - bins * stageSlack(1)) / larger
                             : (room - bins * (stageSlack(keySize) + stageSlack(valueSize))) / (keySize + valueSize);
    length = lesser<u32>(nt * vt, fits - fits % lineItems);
    stageOffset[Values] = stageOffset[Keys] + wholePieces(length * keySize + bins * stageSlack(keySize));
  }

  // The tile from a position in the chunk; at its end, an empty one. It is shared
  // out evenly, in stretches that are multiples of lineItems. tileAt gives this
  // thread's first batch, and ends where its stretch does.
  PTXSORT_DEVICE u32 lengthAt(u32 at) const { return Chunk::tileLength(begin, count, at, length); }
  PTXSORT_DEVICE u32 itemsAt(u32 at) const { return divideUp<u32>(lengthAt(at), 2 * nt) * 2; }
  PTXSORT_DEVICE Batch tileAt(u32 at) const {
    const u32 stretch = itemsAt(at) * Ranker::lanes, first = threadIdx.x / Ranker::lanes * stretch;
    return {first + threadIdx.x % Ranker::lanes, lesser(lengthAt(at), first + stretch)};
  }
  PTXSORT_DEVICE const Key* keysAt(const Sort& sort, u32 at) const { return sort.keysAt(segment.place) + begin + at; }

  PTXSORT_DEVICE void loadKeys(const Sort& sort, u32 at, Items<Key>& key) const {
    const Batch tile = tileAt(at);
    const Key* keys = keysAt(sort, at);
    unrolled<batches>([&](int b) { tile.onward(b).load(key[b], keys); });
  }

  // withValue calls body with a zero of the values' type, if there are values.
  template <class Body>
  PTXSORT_DEVICE static void withValue(const Sort& sort, Body body) {
    if constexpr (wide) body(u64());
    else if (sizeOf(sort, Values) > 0) withElement<4>(sort.values.size, body);
  }

  PTXSORT_DEVICE Run runOf(const Sort& sort, Side side, u32 bin) {
    return bin == noBin ? Run() : Run(outlet(opaque(bin)), side, target[side], sizeOf(sort, side));
  }

  // planRuns brings the outlets up to a ranked tile, and tells the ranker where
  // its runs start. It holds a barrier.
  PTXSORT_DEVICE void planRuns(const Sort& sort, const Ranker& ranker, u32 bin) {
    if (bin != noBin) outlet(bin).advance(ranker.count(bin));
    Run keys = runOf(sort, Keys, bin), values = stable ? runOf(sort, Values, bin) : Run();
    const Halves piece{pieceScan.exclusiveSum(Halves::of(keys.pieces(), values.pieces()).bits)};
    if (bin == noBin) return;
    keys.piece = outlet(bin).piece[Keys] = u16(piece.low());
    values.piece = outlet(bin).piece[Values] = u16(piece.high());
    const u32 valueShift = __ffs(sizeOf(sort, Values) | 8) - 1;
    ranker.start(bin, Halves::of(keys.offset() / sizeof(Key), values.offset() >> valueShift));
  }

  // place puts a batch in its stage, as elements of type T.
  template <class T, class Held>
  PTXSORT_DEVICE void place(Side side, const Held (&element)[batch], const Halves (&position)[batch], Batch tile) {
    T* staged = reinterpret_cast<T*>(stage(side));
    tile = tile.anew();
    tile.each([&](int i) {
      if (tile.has(i)) staged[!stable ? position[i].bits : side == Keys ? position[i].low() : position[i].high()] = T(element[i]);
    });
  }

  // moveTile takes a tile's keys, and leaves the next tile's in their place.
  PTXSORT_DEVICE void moveTile(const Sort& sort, u32 at, Items<Key>& key) {
    const u32 bins = segment.bins, items = itemsAt(at);
    const Ranker ranker(arena, bins);
    const Batch tile = tileAt(at);
    const bool pairs = sizeOf(sort, Values) > 0;
    Items<Halves> slot{};
    Items<Value> value;
    auto following = [&] { return at + lengthAt(at); };
    auto loadValues = [&](int b, auto zero) { loadColumn(value[b], sort.values, segment.place, begin + at, tile.onward(b), zero); };
    auto inUse = [&](int b) { return b == 0 || b * batch < items; };
    auto eachBatch = [&](auto visit) {
      unrolled<batches>([&](int b) {
        if (inUse(b)) visit(b);
      });
    };

    if (inTurns) awaitCopySources(), __syncthreads();
    if (stable) ranker.clear(bins);
    const Classifier classifier{stable ? sort.order : sort.order.injective(), segment, lookup};
    eachBatch([&](int b) {
      const Batch part = tile.onward(b).anew();
      u32 bin[batch];
      classifier.each(key[b], [&](int i, u32 found) { bin[i] = part.has(i) ? found : bins; });
      if (roomy) withValue(sort, [&](auto zero) { loadValues(b, zero); });
      part.each([&](int i) { slot[b][i] = ranker.rank(bin[i]); });
      part.each([&](int i) { slot[b][i].bits = opaque(slot[b][i].bits); });  // keeps them packed
    });
    if (roomy) prefetch(keysAt(sort, following()), lengthAt(following()));
    __syncthreads();
    const u32 own = ownBin(opaque(bins));
    planRuns(sort, ranker, own);

    auto lookUp = [&](int b) { tile.each([&](int i) { slot[b][i] = {opaque(ranker.position(slot[b][i]).bits)}; }); };
    auto carryIn = [&](Side side) { runOf(sort, side, own).carryIn(stage(side)); };
    auto write = [&](Side side) { runOf(sort, side, own).write(stage(side), following() == count); };
    if constexpr (inTurns) {
      __syncthreads();
      eachBatch(lookUp);
      __syncthreads();
      carryIn(Keys);
      eachBatch([&](int b) { place<Key>(Keys, key[b], slot[b], tile.onward(b)); });
      offerToCopies(), __syncthreads();
      // Each column's writes overlap the loads of the next.
      if (!pairs) return loadKeys(sort, following(), key), write(Keys);
      withValue(sort, [&](auto zero) { unrolled<batches>([&](int b) { loadValues(b, zero); }); });
      write(Keys);
      awaitCopySources(), __syncthreads();
      carryIn(Values);
      withValue(sort, [&](auto zero) { unrolled<batches>([&](int b) { place<decltype(zero)>(Values, value[b], slot[b], tile.onward(b)); }); });
      offerToCopies(), __syncthreads();
      loadKeys(sort, following(), key), write(Values);
    } else {
      // A warp that waits for one load waits for all that it has started. So this
      // barrier reads a value: the wait comes before the next keys' loads begin.
      awaitCopySources();
      if (stable) __syncthreads_or(pairs && value[0][0] == 0);
      else __syncthreads();
      carryIn(Keys);
      if (pairs) carryIn(Values);
      const Batch nextTile = tileAt(following());
      const Key* nextKeys = keysAt(sort, following());
      unrolled<batches>([&](int b) {
        if (inUse(b)) {
          lookUp(b);
          place<Key>(Keys, key[b], slot[b], tile.onward(b));
          withValue(sort, [&](auto zero) { place<decltype(zero)>(Values, value[b], slot[b], tile.onward(b)); });
        }
        nextTile.onward(b).load(key[b], nextKeys);
      });
      offerToCopies(), __syncthreads();
      write(Keys);
      if (pairs) write(Values);
    }
  }
};

using UnstableScatter = Scatter<false, false>;
using StableScatter = Scatter<true, false>;
using WideScatter = Scatter<true, true>;  // for values of 8 bytes, which leave registers for fewer items

}  // namespace ptxsort::radix
