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
// A solo block's ranker and the stages of both columns lie side by side, and it has the
// registers to load a tile's values while it ranks, and the next keys while it stages.
// In any other stable block they are overlaid: ranker, keys and values use the same
// memory one after another.
template <bool stable, bool wide, bool solo = false>
class Scatter {
 public:
  // Solo is the same scatter, for a kernel that does nothing else.
  using Solo = Scatter<stable, wide, PTXSORT_LARGE_SHARED>;

  // move leaves shared memory free again after a further barrier.
  PTXSORT_DEVICE void move(const Sort& sort, const Chunk& chunk) {
    if (!chunk.bucket.unsorted || chunk.count == 0) return;
    if (solo) prefetch(sort.keysAt(chunk.bucket.place) + chunk.begin, lesser<u32>(chunk.count, nt * vt));
    prepare(sort, chunk);
    Items<Key> key;
    loadKeys(sort, 0, key);
    for (u32 at = 0; at < count; at += lengthAt(at)) moveTile(sort, at, key);
    awaitBulkStores();
  }

 private:
  using Ranker = typename Choose<stable, StableRanker, AtomicRanker>::Type;
  using Value = Unsigned<wide ? 8 : 4>;  // what holds one in registers

  static constexpr bool overlaid = stable && !solo;
  static constexpr int nt = partitionThreads;
  static constexpr int vt = !solo ? wide ? wideScatterItems : scatterItems
                                  : wide ? soloWideItems : stable ? soloScatterItems : soloUnstableItems;
  static constexpr u32 arenaBytes = solo ? soloScatterBytes : scatterBytes;

  // A thread's items go in batches, of which a short tile skips the last.
  static constexpr int batchItems = solo && !wide ? 8 : 4, batches = vt / batchItems;
  template <class T>
  using Items = T[batches][batchItems];
  using Batch = Tile<batchItems, Ranker::lanes>;

  // The ranker, the stages, and from the end down the cursors. The fewer the
  // bins, the longer the tiles that fit.
  alignas(16) u8 arena[arenaBytes];
  static_assert(StableRanker::bytes(maxBins) + maxBins * sizeof(Cursor) <= arenaBytes);
  union {
    BlockScan<u64> binScan;
    BlockScan<u32> vectorScan;
  };
  Lookup lookup;
  Bucket bucket;
  u64 begin;
  u32 count;
  u32 length;  // of a whole tile
  u32 stageOffset[2];  // by Side
  u8* target[2];       // the columns, in the next place

  PTXSORT_DEVICE static u32 sizeOf(const Sort& sort, Side side) { return side == Keys ? sizeof(Key) : wide ? 8 : stable ? sort.values.size : 0; }
  PTXSORT_DEVICE u8* stage(Side side) { return arena + (overlaid ? 0 : stageOffset[side]); }
  PTXSORT_DEVICE Cursor& cursor(u32 bin) { return *(reinterpret_cast<Cursor*>(arena + arenaBytes) - 1 - bin); }

  // prepare fills in the members. It holds barriers.
  PTXSORT_DEVICE void prepare(const Sort& sort, const Chunk& chunk) {
    const u32 bin = ownBin(chunk.bucket.bins);
    if (threadIdx.x == 0) {
      bucket = chunk.bucket, begin = chunk.begin, count = chunk.count;
      target[Keys] = static_cast<u8*>(sort.keys.at[next(bucket.place)]);
      target[Values] = static_cast<u8*>(sort.values.at[next(bucket.place)]);
      divideArena(sizeOf(sort, Values));
    }
    if (!stable) Ranker(arena, chunk.bucket.bins).clear(chunk.bucket.bins);
    lookup.load(sort, chunk.bucket);
    const BinCounts counts = Table(sort, chunk.bucket).sum(bin, chunk.index);
    const u64 first = chunk.bucket.begin + binScan.exclusiveSum(counts.all) + counts.earlier;
    if (bin != noBin) cursor(bin).open(first);
  }

  // divideArena sets the length of a tile, and the places of the stages.
  PTXSORT_DEVICE void divideArena(u32 valueSize) {
    const u32 bins = bucket.bins, keySize = sizeof(Key), larger = greater(keySize, valueSize);
    auto wholeVectors = [](u32 bytes) { return divideUp(bytes, vectorBytes) * vectorBytes; };
    stageOffset[Keys] = overlaid ? 0 : wholeVectors(Ranker::bytes(bins));
    const u32 room = arenaBytes - stageOffset[Keys] - bins * sizeof(Cursor) - vectorBytes;
    const u32 fits = overlaid ? (room - bins * stageSlack(1)) / larger
                             : (room - bins * (stageSlack(keySize) + stageSlack(valueSize))) / (keySize + valueSize);
    length = lesser<u32>(nt * vt, fits - fits % lineItems);
    stageOffset[Values] = stageOffset[Keys] + wholeVectors(length * keySize + bins * stageSlack(keySize));
  }

  // The tile from a position in the chunk; at its end, an empty one. Each team of
  // Ranker::lanes gets an equal range of it, a multiple of lineItems. tileAt gives this
  // thread's first batch, and ends where its team's range does.
  PTXSORT_DEVICE u32 lengthAt(u32 at) const { return Chunk::tileLength(begin, count, at, length); }
  PTXSORT_DEVICE u32 itemsAt(u32 at) const { return divideUp<u32>(lengthAt(at), 2 * nt) * 2; }
  PTXSORT_DEVICE Batch tileAt(u32 at) const {
    const u32 range = itemsAt(at) * Ranker::lanes, first = threadIdx.x / Ranker::lanes * range;
    return {first + threadIdx.x % Ranker::lanes, lesser(lengthAt(at), first + range)};
  }
  PTXSORT_DEVICE const Key* keysAt(const Sort& sort, u32 at) const { return sort.keysAt(bucket.place) + begin + at; }

  PTXSORT_DEVICE void loadKeys(const Sort& sort, u32 at, Items<Key>& key) const {
    const Batch tile = tileAt(at);
    const Key* keys = keysAt(sort, at);
    unrolled<batches>([&](int b) { tile.batch(b).load(key[b], keys); });
  }

  // withValue calls body with a zero of the values' type, if there are values.
  template <class Body>
  PTXSORT_DEVICE static void withValue(const Sort& sort, Body body) {
    if constexpr (wide) body(u64());
    else if (sizeOf(sort, Values) > 0) withElement<4>(sort.values.size, body);
  }

  PTXSORT_DEVICE Burst burstOf(const Sort& sort, Side side, u32 bin) {
    return bin == noBin ? Burst() : Burst(cursor(opaque(bin)), side, target[side], sizeOf(sort, side));
  }

  // planBursts brings the cursors up to a ranked tile, and tells the ranker where
  // its bursts start. It holds a barrier.
  PTXSORT_DEVICE void planBursts(const Sort& sort, const Ranker& ranker, u32 bin) {
    if (bin != noBin) cursor(bin).advance(ranker.count(bin));
    Burst keys = burstOf(sort, Keys, bin), values = stable ? burstOf(sort, Values, bin) : Burst();
    const Halves vector{vectorScan.exclusiveSum(Halves::of(keys.vectors(), values.vectors()).bits)};
    if (bin == noBin) return;
    keys.vector = cursor(bin).vector[Keys] = u16(vector.low());
    values.vector = cursor(bin).vector[Values] = u16(vector.high());
    const u32 valueShift = __ffs(sizeOf(sort, Values) | 8) - 1;
    ranker.start(bin, Halves::of(keys.offset() / sizeof(Key), values.offset() >> valueShift));
  }

  // stageBatch puts a batch in its stage, as elements of type T.
  template <class T, class Held>
  PTXSORT_DEVICE void stageBatch(Side side, const Held (&element)[batchItems], const Halves (&position)[batchItems], Batch tile) {
    T* staged = reinterpret_cast<T*>(stage(side));
    tile = tile.fresh();
    tile.each([&](int i) {
      if (tile.has(i)) staged[!stable ? position[i].bits : side == Keys ? position[i].low() : position[i].high()] = T(element[i]);
    });
  }

  // InFlight is what a thread holds of the tile that it is moving.
  struct InFlight {
    const u32 at, bins, items;
    const Ranker ranker;
    const Batch first;
    Items<Key>& key;
    Items<Value>& value;
    Items<Halves>& tag;  // from the ranker, until locate makes each a position in the stages

    PTXSORT_DEVICE bool inUse(int b) const { return b == 0 || b * batchItems < items; }
    PTXSORT_DEVICE void locate(int b) const { first.each([&](int i) { tag[b][i] = {opaque(ranker.position(tag[b][i]).bits)}; }); }

    template <class Visit>
    PTXSORT_DEVICE void eachBatch(Visit visit) const { unrolled<batches>([&](int b) { if (inUse(b)) visit(b); }); }
  };

  PTXSORT_DEVICE u32 after(const InFlight& tile) const { return tile.at + lengthAt(tile.at); }

  template <class T>
  PTXSORT_DEVICE void loadValues(const Sort& sort, const InFlight& tile, int b, T zero) const {
    loadColumn(tile.value[b], sort.values, bucket.place, begin + tile.at, tile.first.batch(b), zero);
  }

  // moveTile takes a tile's keys, and leaves the next tile's in their place. Each of
  // its steps holds barriers.
  PTXSORT_DEVICE void moveTile(const Sort& sort, u32 at, Items<Key>& key) {
    Items<Halves> tag{};
    Items<Value> value{};  // or else the compiler copies each as it arrives, and so waits for it
    const InFlight tile{at, bucket.bins, itemsAt(at), Ranker(arena, bucket.bins), tileAt(at), key, value, tag};
    rankKeys(sort, tile);
    const u32 own = ownBin(opaque(tile.bins));
    planBursts(sort, tile.ranker, own);

    const bool pairs = sizeOf(sort, Values) > 0;
    auto write = [&](Side side) { burstOf(sort, side, own).write(stage(side), after(tile) == count); };
    if constexpr (overlaid) {  // each column's writes overlap the loads of the next
      stageKeys(sort, tile, own);
      if (!pairs) return loadKeys(sort, after(tile), key), write(Keys);
      withValue(sort, [&](auto zero) { unrolled<batches>([&](int b) { loadValues(sort, tile, b, zero); }); });
      write(Keys);
      stageValues(sort, tile, own);
      loadKeys(sort, after(tile), key), write(Values);
    } else {
      stageBoth(sort, tile, own, pairs);
      write(Keys);
      if (pairs) write(Values);
    }
  }

  // rankKeys finds each key's bin and its rank there. A solo block starts to load the
  // values, and prefetches the next keys: lines fetched any earlier would be evicted.
  PTXSORT_DEVICE void rankKeys(const Sort& sort, const InFlight& tile) {
    if (overlaid) awaitBulkReads(), __syncthreads();
    if (stable) tile.ranker.clear(tile.bins);
    // A warp that waits for one load waits for all that it has started, so this must come before the values'.
    if (solo && stable) unrolled<batches>([&](int b) { awaitValue(tile.key[b][batchItems - 1]); });
    const Classifier classifier{stable ? sort.order : sort.order.injective<Key>(), bucket, lookup};
    tile.eachBatch([&](int b) {
      const Batch batch = tile.first.batch(b).fresh();
      u32 bin[batchItems];
      classifier.each(tile.key[b], [&](int i, u32 found) { bin[i] = batch.has(i) ? found : tile.bins; });
      if (solo) withValue(sort, [&](auto zero) { loadValues(sort, tile, b, zero); });
      tile.ranker.rank(bin, tile.tag[b]);
      batch.each([&](int i) { tile.tag[b][i].bits = opaque(tile.tag[b][i].bits); });  // keeps them packed
    });
    if (solo) prefetch(keysAt(sort, after(tile)), lengthAt(after(tile)));
    __syncthreads();
  }

  // stageKeys overwrites the ranker, and stageValues the keys.
  PTXSORT_DEVICE void stageKeys(const Sort& sort, const InFlight& tile, u32 own) {
    __syncthreads();
    tile.eachBatch([&](int b) { tile.locate(b); });
    __syncthreads();
    burstOf(sort, Keys, own).carryIn(stage(Keys));
    tile.eachBatch([&](int b) { stageBatch<Key>(Keys, tile.key[b], tile.tag[b], tile.first.batch(b)); });
    fenceForBulkStores(), __syncthreads();
  }

  PTXSORT_DEVICE void stageValues(const Sort& sort, const InFlight& tile, u32 own) {
    awaitBulkReads(), __syncthreads();
    burstOf(sort, Values, own).carryIn(stage(Values));
    withValue(sort, [&](auto zero) {
      unrolled<batches>([&](int b) { stageBatch<decltype(zero)>(Values, tile.value[b], tile.tag[b], tile.first.batch(b)); });
    });
    fenceForBulkStores(), __syncthreads();
  }

  // stageBoth also loads the next tile's keys, as each batch frees its registers.
  PTXSORT_DEVICE void stageBoth(const Sort& sort, const InFlight& tile, u32 own, bool pairs) {
    awaitBulkReads();
    // A warp that waits for one load waits for all that it has started. This barrier reads
    // a value, so that the wait for the values comes before the next keys' loads begin.
    if (stable) __syncthreads_or(pairs && tile.value[0][0] == 0);
    else __syncthreads();
    burstOf(sort, Keys, own).carryIn(stage(Keys));
    if (pairs) burstOf(sort, Values, own).carryIn(stage(Values));
    const Batch nextTile = tileAt(after(tile));
    const Key* nextKeys = keysAt(sort, after(tile));
    unrolled<batches>([&](int b) {
      if (tile.inUse(b)) {
        tile.locate(b);
        stageBatch<Key>(Keys, tile.key[b], tile.tag[b], tile.first.batch(b));
        withValue(sort, [&](auto zero) { stageBatch<decltype(zero)>(Values, tile.value[b], tile.tag[b], tile.first.batch(b)); });
      }
      nextTile.batch(b).load(tile.key[b], nextKeys);
    });
    fenceForBulkStores(), __syncthreads();
  }
};

using UnstableScatter = Scatter<false, false>;
using StableScatter = Scatter<true, false>;
using WideScatter = Scatter<true, true>;  // for values of 8 bytes, which leave registers for fewer items

}  // namespace ptxsort::radix
