// Sorting one bucket in shared memory. A counting pass, with as many bins as
// keys, brings nearly every key within a few places of its own. Sorting networks
// over two sets of overlapping windows then put it there. Where keys crowd, their
// bins are divided and counted again. Merging repairs what is left out of order,
// and only that.
#pragma once
#include "../common/halves.cuh"
#include "../common/merge_path.cuh"
#include "../keys/entry.cuh"
#include "../keys/order.cuh"
#include "scan.cuh"
#include "tile.cuh"

namespace ptxsort {

__host__ PTXSORT_DEVICE constexpr int bitsFor(u32 x) { return x > 0 ? 1 + bitsFor(x / 2) : 0; }

template <class Key, int nt, int vt, bool stable>
struct BucketSort {
  static_assert(vt % 2 == 1, "windows of odd length are free of bank conflicts");
  static constexpr u32 capacity = nt * vt;
  static constexpr int lowerHalf = (vt + 1) / 2;
  static constexpr u32 slots = capacity + lowerHalf;  // the last shifted window overhangs
  static constexpr u32 stride = stable ? 32 : nt;  // of its tiles: with a range for each warp, ties can be kept in order
  using Ordinal = OrdinalOf<Key>;
  using Digit = ptxsort::Digit<Ordinal>;
  template <bool sourced> using Entry = ptxsort::Entry<Ordinal, sourced>;
  using Window = Entry<stable>[vt];

  union {
    struct {
      Ordinal ordinal[slots];
      u32 bin[slots];
    };
    u64 stage[capacity];  // for the caller, once it is done with the ordinals
  };
  u16 source[stable ? slots : 1];
  BlockRange<Ordinal, nt> range;
  BlockScan<u32> scan;
  Range<Ordinal> all;  // of the items; here it takes no registers

  // sort takes a striped tile of ordinals, whose padding repeats one of them,
  // and leaves them sorted in ordinal and source, with the padding last. The
  // storage must be free on entry. It ends with a barrier.
  PTXSORT_DEVICE void sort(const Ordinal (&items)[vt], Tile<vt, stride> tile) {
    Range<Ordinal> mine;
    tile.each([&](int i) { mine.include(items[i]), bin[tile.position(i)] = 0; });
    if (threadIdx.x < lowerHalf) put(capacity + threadIdx.x, Entry<stable>{~Ordinal(0), capacity});
    u32 slot[vt];
    assignSlots(items, tile, Digit::over(range.unite(mine), tile.count), slot);

    const Range<Ordinal> all = this->all;
    bool sorted;
    if (stable && (sizeof(Key) <= 2 || all.width() <= ~Ordinal(0) >> sourceBits)) {
      // There is room for the source in the ordinal's word, which halves the work.
      tile = tile.fresh();
      tile.each([&](int i) { ordinal[slot[i]] = (tile.has(i) ? items[i] - all.lo : all.width()) << sourceBits | tile.position(i); });
      __syncthreads();
      sorted = sortWindows<false>([&](Entry<false> word) {
        return Entry<stable>{all.lo + (word.ordinal >> sourceBits), u32(word.ordinal) % (1 << sourceBits)};
      });
    } else {
      tile = tile.fresh();
      tile.each([&](int i) { put(slot[i], Entry<stable>{tile.has(i) ? items[i] : ~Ordinal(0), tile.position(i)}); });
      __syncthreads();
      sorted = (!stable && all.width() < tile.count) || sortWindows<stable>([](auto same) { return same; });
    }
    if (!sorted) merge(tile.count);
  }

  // accumulate moves the count in each bin to its high half, and puts the sum of the counts
  // before it in the low half. It returns the greatest that this thread saw, and holds a barrier.
  PTXSORT_DEVICE u32 accumulate() {
    u32 *own = bin + threadIdx.x * vt, total = 0, most = 0;
    unrolled<vt>([&](int i) { total += own[i], most = greater(most, own[i]); });
    u32 start = scan.exclusiveSum(total);
    unrolled<vt>([&](int i) {
      const u32 count = own[i];
      own[i] = Halves::of(start, count).bits, start += count;
    });
    return most;
  }

 private:
  static constexpr int sourceBits = bitsFor(capacity - 1);

  template <bool sourced = stable>
  PTXSORT_DEVICE Entry<sourced> get(u32 at) const { return {ordinal[at], sourced ? source[at] : 0u}; }

  template <bool sourced>
  PTXSORT_DEVICE void put(u32 at, Entry<sourced> entry) {
    ordinal[at] = entry.ordinal;
    if constexpr (sourced) source[at] = u16(entry.source);
  }

  // get and put, of the first n entries of the window that starts at first.
  template <int n = vt, bool sourced>
  PTXSORT_DEVICE void get(u32 first, Entry<sourced> (&window)[vt]) const {
    unrolled<n>([&](int i) { window[i] = get<sourced>(first + i); });
  }

  template <int n = vt, bool sourced>
  PTXSORT_DEVICE void put(u32 first, const Entry<sourced> (&window)[vt]) {
    unrolled<n>([&](int i) { put(first + i, window[i]); });
  }

  // A Point is an item's bin, and in its lower bits how far into the bin the item lies.
  using Point = u32;
  static constexpr int fractionBits = 32 - sourceBits;

  PTXSORT_DEVICE u32& binAt(Point point) { return bin[point >> fractionBits]; }

  // assignSlots gives each item a slot among those of its bin. It takes bins of zero, and
  // holds barriers.
  PTXSORT_DEVICE void assignSlots(const Ordinal (&items)[vt], Tile<vt, stride> tile, Digit digit, u32 (&slot)[vt]) {
    if (threadIdx.x == 0) all = digit.range;
    // Padding has the bins past the keys' to itself, and so stays where it is.
    tile = tile.fresh();
    Point (&point)[vt] = slot;
    tile.each([&](int i) { point[i] = opaque(tile.has(i) ? Point(digit.position(items[i]) >> sourceBits) : tile.position(i) << fractionBits); });
    const bool crowded = count(point, stable ? lowerHalf : vt);
    if (crowded && all.width() >= tile.count) subdivide(tile.fresh(), point);
    // Ties that take their slots in input order need no merging, so warps go one
    // after another, item by item. Within one atomic, lanes go in order on an H100.
    // Where they do not, sortWindows reports it, and merge repairs it.
    if (stable && crowded) {
#pragma unroll 1
      for (u32 turn = 0; turn < nt / 32; turn++) {
        if (turn == warpIndex()) tile.each([&](int i) { slot[i] = atomicAdd(&binAt(point[i]), 1u), __syncwarp(); });
        __syncthreads();
      }
    } else {
      tile.each([&](int i) { slot[i] = atomicAdd(&binAt(opaque(point[i])), 1u); });
    }
    tile.each([&](int i) { slot[i] = Halves{slot[i]}.low(); });
  }

  // count takes bins of zero, and accumulates them. It reports whether any has
  // more items than a limit, and ends with a barrier.
  PTXSORT_DEVICE bool count(const Point (&point)[vt], u32 limit) {
    unrolled<vt>([&](int i) { atomicAdd(&binAt(point[i]), 1u); });
    __syncthreads();
    return __syncthreads_or(accumulate() > limit);
  }

  // subdivide cuts each bin into as many as it has keys, and counts again. Equal
  // keys still share a bin, but seldom with others. It ends with a barrier.
  PTXSORT_DEVICE void subdivide(Tile<vt, stride> tile, Point (&point)[vt]) {
    // A second round pays if a bin is still large, and bins are wide enough to hold distinct ordinals.
    constexpr u32 largeBin = 2 * vt, wideBin = 3 * vt;
    int rounds = all.width() < wideBin * tile.count ? 1 : 2;
#pragma unroll 1
    do {
      tile.each([&](int i) {
        const Halves keys{binAt(opaque(point[i]))};
        point[i] = (keys.low() << fractionBits) + point[i] % (1 << fractionBits) * keys.high();
      });
      __syncthreads();
      tile.each([&](int i) { bin[tile.position(i)] = 0; });
      __syncthreads();
    } while (count(point, largeBin) && --rounds > 0);
  }

  // sortWindows sorts each thread's window, then the windows half a length further on, and
  // leaves the entries that unpack makes of them. That orders any bin of up to lowerHalf
  // entries. It reports whether all are in order now, and ends with a barrier.
  template <bool sourced, class Unpack>
  PTXSORT_DEVICE bool sortWindows(Unpack unpack) {
    const u32 first = threadIdx.x * vt, shiftedFirst = first + lowerHalf;
    Entry<sourced> window[vt], shifted[vt];
    get(first, window);
    sortNetwork(window);
    put<lowerHalf>(first, window);
    __syncthreads();

    // The network merges a longer run with a shorter one, so the next thread's half goes first.
    get<lowerHalf>(first + vt, shifted);
#pragma unroll
    for (int i = lowerHalf; i < vt; i++) shifted[i] = window[i];
    mergeNetwork<lowerHalf>(shifted);
    unrolled<vt>([&](int i) { put(shiftedFirst + i, unpack(shifted[i])); });
    if (sourced != stable && threadIdx.x < lowerHalf) put(threadIdx.x, unpack(get<sourced>(threadIdx.x)));  // no shifted window has these
    __syncthreads();
    return !__syncthreads_or(unpack(shifted[0]) < get(shiftedFirst - 1));
  }

  // merge is a merge sort of the first count entries, as sortWindows left them. A thread
  // sits out every round that would not change its window. It ends with a barrier.
  PTXSORT_DEVICE void merge(u32 count) {
    const u32 first = threadIdx.x * vt;
    Window window;
    get(first, window);
    mergeNetwork<lowerHalf>(window);
    put(first, window);
    __syncthreads();
#pragma unroll 1
    for (u32 threads = 1; threads * vt < count; threads *= 2) {
      const u32 left = (threadIdx.x & ~(2 * threads - 1)) * vt, right = left + threads * vt;
      const bool changes = right < count && (first < right ? get(right) < window[vt - 1] : window[0] < get(right - 1));
      if (changes) mergeWindow(window, left, right, lesser(2 * right - left, u32(capacity)), first - left);
      __syncthreads();
      if (changes) put(first, window);
      __syncthreads();
    }
  }

  // mergeWindow gives the window that starts skip entries into the merge of the
  // runs [left, right) and [right, end).
  PTXSORT_DEVICE void mergeWindow(Window& window, u32 left, u32 right, u32 end, u32 skip) const {
    struct Run {
      const BucketSort* sorter;
      u32 first;
      PTXSORT_DEVICE Entry<stable> operator[](u32 i) const { return sorter->get(first + i); }
    };
    const u32 taken = mergePath(Run{this, left}, right - left, Run{this, right}, end - right, skip, [](auto x, auto y) { return x < y; });
    u32 a = left + taken, b = right + skip - taken;
    Entry<stable> x = get(a), y = get(b);
#pragma unroll
    for (int i = 0; i < vt; i++) {  // serialMerge, which has no branches, would make the finish spill registers
      bool fromRight = b < end && (a == right || y < x);
      window[i] = fromRight ? y : x;
      Entry<stable> following = get(fromRight ? ++b : ++a);
      if (fromRight) y = following;
      else x = following;
    }
  }
};

}  // namespace ptxsort
