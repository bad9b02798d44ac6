// How the threads of a block share out a tile of elements.
#pragma once
#include "../common/integers.cuh"
#include "../common/memory.cuh"
#include "sort.cuh"

namespace ptxsort::radix {

// Tile gives a thread the vt positions first, first+stride, ... Those from count
// on are padding. The kernels push padding through shared memory like any other
// item, ranked last, because a branch for each item would keep their accesses
// from overlapping. Only global loads and stores leave it out.
template <int vt, u32 stride>
struct Tile {
  u32 first, count;
  bool full = false;  // known, at compile time, to have no padding

  PTXSORT_DEVICE u32 position(int item) const { return first + item * stride; }
  PTXSORT_DEVICE bool has(int item) const { return full || int(item * stride) < int(count - first); }

  // anew is the same tile. Bounds checked through it are checked again, which is
  // cheaper than the registers that the compiler would keep the results in.
  PTXSORT_DEVICE Tile anew() const { return {opaque(first), count, full}; }

  // onward is the tile of this thread's items from n*vt on, as if it had more.
  PTXSORT_DEVICE Tile onward(int n) const { return {position(n * vt), count, full}; }

  template <class Visit>
  PTXSORT_DEVICE void each(Visit visit) const { unrolled<vt>(visit); }

  template <class T, class Stored>
  PTXSORT_DEVICE void load(T (&items)[vt], const Stored* from, T padding = 0) const {
    const Tile tile = anew();
    from += first;
    each([&](int i) { items[i] = tile.has(i) ? from[i * stride] : padding; });
  }

  template <class T>
  PTXSORT_DEVICE void store(T* to, const T (&items)[vt]) const {
    const Tile tile = anew();
    to += first;
    each([&](int i) {
      if (tile.has(i)) to[i * stride] = items[i];
    });
  }

  // permute replaces each item with the one that the block holds at position
  // sourceOf(item). It begins with a barrier, from which on it owns stage.
  template <class T, class SourceOf>
  PTXSORT_DEVICE void permute(T (&items)[vt], SourceOf sourceOf, void* stage) const {
    T* staged = static_cast<T*>(stage);
    __syncthreads();
    each([&](int i) { staged[position(i)] = items[i]; });
    __syncthreads();
    each([&](int i) { items[i] = staged[sourceOf(i)]; });
  }
};

// striped gives each group of stride threads a stretch of its own, and deals
// that round them: positions rise with the group, then the item, then the thread.
// A group is the whole block, or at most a warp.
template <int stride, int vt>
PTXSORT_DEVICE Tile<vt, stride> striped(u32 count, bool full = false) {
  return {opaque(stride > 32 ? threadIdx.x : threadIdx.x / stride * stride * vt + threadIdx.x % stride), count, full};
}

// loadColumn reads a tile that starts at element begin of a column, in place.
// Its elements may be of a narrower type than the registers that get them.
template <class T, int vt, u32 stride, class Stored = T>
PTXSORT_DEVICE void loadColumn(T (&element)[vt], const Column& column, Place place, u64 begin, Tile<vt, stride> tile, Stored = 0) {
  if (const Stored* from = static_cast<const Stored*>(column.at[place])) tile.load(element, from + begin);
  else tile.each([&](int i) { element[i] = T(begin + tile.position(i)); });
}

// prefetch starts to bring elements into the L2 cache, where one instruction can.
// Beside a scatter's writes they last there for only a few microseconds.
template <class T>
PTXSORT_DEVICE void prefetch([[maybe_unused]] const T* from, [[maybe_unused]] u32 count) {
#if __CUDA_ARCH__ >= 900
  const u64 lo = divideUp<u64>(u64(from), 16) * 16, hi = u64(from + count) / 16 * 16;
  if (threadIdx.x == 0 && lo < hi) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" :: "l"(lo), "r"(u32(hi - lo)));
#endif
}

}  // namespace ptxsort::radix
