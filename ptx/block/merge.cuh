// Merging and sorting in shared memory, by nt threads with vt items each.
#pragma once
#include "../common/merge_path.cuh"
#include "../common/network.cuh"
#include "../warp/scan.cuh"

namespace ptxsort {

// Span is `count` items from byte `at` of a BlockMerge's memory.
struct Span {
  u32 at, count;
};

// BlockMerge holds up to nt * (vt - 1) items; the spare ones let every merge
// start with a thread of its own. An odd vt keeps the threads' stores in
// different banks.
//
// Every run must be followed by `padding` copies of a real item, because a merge
// compares past the ends, and less must see nothing but real items.
//
// All threads make each call together, after a barrier; order ends with one too, and
// leaves its result at byte 0. If it returns false in any thread, less was
// inconsistent, and memory may now hold some items twice.
template <class Item, int nt, int vt>
struct BlockMerge {
  static_assert(nt >= 2 * vt);
  static constexpr u32 size = sizeof(Item), padding = vt + 1;
  static constexpr u32 maxRuns = 4, roomToAlign = 32;

  alignas(16) u8 memory[greater(nt * vt * size, nt * (vt - 1) * size + maxRuns * (padding * size + roomToAlign))];
  u32 start[nt];  // where each thread began in the first run of its merge

  PTXSORT_DEVICE Item* items(u32 at = 0) { return reinterpret_cast<Item*>(memory + at); }

  // order merges two or four runs, or sorts one span that starts at byte 0.
  template <class Less>
  PTXSORT_DEVICE bool order(const Span (&runs)[2], Less less) { return step(runs[0], runs[1], threadIdx.x, less); }

  template <class Less>
  PTXSORT_DEVICE bool order(const Span (&runs)[4], Less less) {
    u32 low = runs[0].count + runs[1].count, high = runs[2].count + runs[3].count;
    u32 lowThreads = divideUp<u32>(low, vt);
    bool isHigh = threadIdx.x >= lowThreads, consistent = true;
    Span a = isHigh ? runs[2] : runs[0], b = isHigh ? runs[3] : runs[1];
    u32 thread = threadIdx.x - (isHigh ? lowThreads : 0);
#pragma unroll 1
    for (int steps = 2; steps > 0; steps--) {
      consistent &= step(a, b, thread, less);
      a = {0, low}, b = {lowThreads * vt * size, high}, thread = threadIdx.x;
    }
    return consistent;
  }

  template <class Less>
  PTXSORT_DEVICE bool order(const Span (&unsorted)[1], Less less) {
    u32 count = unsorted[0].count;
    auto span = [&](u32 thread, u32 threads) {
      u32 first = lesser(thread * vt, count);
      return Span{first * size, lesser(threads * vt, count - first)};
    };
    Item mine[vt];
    unrolled<vt>([&](int k) { mine[k] = items()[threadIdx.x * vt + k]; });
    if ((warpIndex() + 1) * 32 * vt <= count) transpositionSort(mine, vt, less);  // a constant count folds the bounds away
    else transpositionSort(mine, span(threadIdx.x, 1).count, less);
    put(mine);
    __syncthreads();

    bool consistent = true;
#pragma unroll 1
    for (u32 threads = 1; threads * vt < count; threads *= 2) {
      u32 first = threadIdx.x & ~(2 * threads - 1);
      consistent &= step(span(first, threads), span(first + threads, threads), threadIdx.x - first, less);
    }
    return consistent;
  }

  // reverse turns a span around. It holds no barrier.
  PTXSORT_DEVICE void reverse(Span span) {
    Item* item = items(span.at);
#pragma unroll 1
    for (u32 i = threadIdx.x; i < span.count / 2; i += nt) {
      Item x = item[i];
      item[i] = item[span.count - 1 - i];
      item[span.count - 1 - i] = x;
    }
  }

 private:
  PTXSORT_DEVICE void put(const Item (&mine)[vt]) {
    unrolled<vt>([&](int k) { items()[threadIdx.x * vt + k] = mine[k]; });
  }

  // step makes the caller the given thread of a merge of a and b, and puts its
  // vt items at threadIdx.x * vt. Every item is taken exactly once if each thread
  // stops where the next one started.
  template <class Less>
  PTXSORT_DEVICE bool step(Span a, Span b, u32 thread, Less less) {
    u32 count = a.count + b.count, rank = lesser(thread * vt, count);
    u32 taken = mergePath(items(a.at), a.count, items(b.at), b.count, rank, less);
    u32 aAt = sharedAddress(memory) + a.at, bAt = sharedAddress(memory) + b.at;
    start[threadIdx.x] = aAt + taken * size;
    Item mine[vt];
    u32 stop = serialMerge(mine, aAt + taken * size, aAt + a.count * size,
                           bAt + (rank - taken) * size, bAt + b.count * size, less);
    __syncthreads();
    put(mine);
    bool consistent = rank + vt >= count || stop == start[threadIdx.x + 1];
    __syncthreads();
    return consistent;
  }
};

}  // namespace ptxsort
