// Sorting one bucket in shared memory. A counting pass, with as many bins as
// keys, brings nearly every key within a few places of its own. Sorting networks
// over two sets of overlapping windows then put it there. Where bins are too
// crowded for that, merging repairs those stretches alone.
#pragma once
#include "network.cuh"
#include "tile.cuh"

namespace ptxsort::radix {

// Entry is what gets sorted for a key. A stable one also knows where in the job
// it came from, which breaks ties.
template <bool stable>
struct Entry {
  Ordinal ordinal;
  u32 source;

  PTXSORT_DEVICE bool operator<(Entry other) const {
    using Wide = typename Choose<sizeof(Ordinal) == 4, u64, unsigned __int128>::Type;
    if constexpr (stable) return (Wide(ordinal) << 32 | source) < (Wide(other.ordinal) << 32 | other.source);
    else return ordinal < other.ordinal;
  }
};

template <int nt, int vt, bool stable>
struct BucketSort {
  static_assert(vt % 2 == 1, "windows of odd length are free of bank conflicts");
  static constexpr u32 capacity = nt * vt;
  static constexpr int lowerHalf = (vt + 1) / 2;
  static constexpr u32 slots = capacity + lowerHalf;  // the last shifted window overhangs
  using Window = Entry<stable>[vt];

  union {
    struct {
      Ordinal ordinal[slots];
      u32 bin[capacity];
    };
    u64 stage[capacity];  // for the caller, once it is done with the ordinals
  };
  u16 source[stable ? slots : 1];
  BlockRange<Ordinal, nt> range;
  BlockScan<u32> scan;

  // sort takes a striped tile of ordinals, whose padding repeats one of them,
  // and leaves them sorted in ordinal and source, with the padding last. The
  // storage must be free on entry. It ends with a barrier.
  PTXSORT_DEVICE void sort(const Ordinal (&items)[vt], Tile<vt, nt> tile) {
    place(items, tile);
    if (!tidy()) merge(tile.count);
  }

 private:
  PTXSORT_DEVICE Entry<stable> get(u32 at) const { return {ordinal[at], stable ? source[at] : 0u}; }

  PTXSORT_DEVICE void put(u32 at, Entry<stable> entry) {
    ordinal[at] = entry.ordinal;
    if constexpr (stable) source[at] = u16(entry.source);
  }

  // get and put, of entries [from, to) of the window that starts at first.
  template <int from = 0, int to = vt>
  PTXSORT_DEVICE void get(u32 first, Window& window) const {
#pragma unroll
    for (int i = from; i < to; i++) window[i] = get(first + i);
  }

  template <int from = 0, int to = vt>
  PTXSORT_DEVICE void put(u32 first, const Window& window) {
#pragma unroll
    for (int i = from; i < to; i++) put(first + i, window[i]);
  }

  // place groups the entries by bin. It ends with a barrier.
  PTXSORT_DEVICE void place(const Ordinal (&items)[vt], Tile<vt, nt> tile) {
    Range<Ordinal> mine;
    tile.each([&](int i) { mine.include(items[i]), bin[tile.position(i)] = 0; });
    if (threadIdx.x < lowerHalf) put(capacity + threadIdx.x, {~Ordinal(0), capacity});
    const Digit digit = Digit::over(range.unite(mine), tile.count);

    // Padding has the bins past the keys' to itself, and so stays where it is.
    u32* counter[vt];
    tile = tile.anew();
    tile.each([&](int i) {
      counter[i] = &bin[tile.has(i) ? digit(items[i]) : tile.position(i)];
      atomicAdd(counter[i], 1u);
    });
    __syncthreads();

    u32 *own = bin + threadIdx.x * vt, total = 0;
    tile.each([&](int i) { total += own[i]; });
    u32 start = scan.exclusiveSum(total);
    tile.each([&](int i) {
      u32 count = own[i];
      own[i] = start, start += count;
    });
    __syncthreads();

    tile = tile.anew();
    tile.each([&](int i) { put(atomicAdd(counter[i], 1u), {tile.has(i) ? items[i] : ~Ordinal(0), tile.position(i)}); });
    __syncthreads();
  }

  // tidy sorts each thread's window, then the windows half a length further on.
  // That orders any bin of up to lowerHalf entries. It reports whether all are
  // in order now, and ends with a barrier.
  PTXSORT_DEVICE bool tidy() {
    const u32 first = threadIdx.x * vt, shiftedFirst = first + lowerHalf;
    Window window, shifted;
    get(first, window);
    sortNetwork(window);
    put<0, lowerHalf>(first, window);
    __syncthreads();

    // The network merges a longer run with a shorter one, so the next thread's half goes first.
    get<0, lowerHalf>(first + vt, shifted);
#pragma unroll
    for (int i = lowerHalf; i < vt; i++) shifted[i] = window[i];
    mergeNetwork<lowerHalf>(shifted);
    put(shiftedFirst, shifted);
    __syncthreads();
    return !__syncthreads_or(shifted[0] < get(shiftedFirst - 1));
  }

  // merge is a merge sort of the first count entries, in which a thread sits out
  // every round that would not change its window. It ends with a barrier.
  PTXSORT_DEVICE void merge(u32 count) {
    const u32 first = threadIdx.x * vt;
    Window window;
    get(first, window);
    sortNetwork(window);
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
    u32 lo = skip - lesser(skip, end - right), hi = lesser(skip, right - left);  // how many skipped come from the left
    while (lo < hi) {
      u32 middle = (lo + hi) / 2;
      if (get(right + skip - 1 - middle) < get(left + middle)) hi = middle;
      else lo = middle + 1;
    }
    u32 a = left + lo, b = right + skip - lo;
    Entry<stable> x = get(a), y = get(b);
#pragma unroll
    for (int i = 0; i < vt; i++) {
      bool fromRight = b < end && (a == right || y < x);
      window[i] = fromRight ? y : x;
      Entry<stable> following = get(fromRight ? ++b : ++a);
      if (fromRight) y = following;
      else x = following;
    }
  }
};

}  // namespace ptxsort::radix
