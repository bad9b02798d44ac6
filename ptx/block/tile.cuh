// How the threads of a block divide a tile of elements, and blocks a list of work.
#pragma once
#include "../common/base.cuh"

namespace ptxsort {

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

  // fresh is the same tile, but the compiler repeats bounds checks made through it. That
  // is cheaper than the registers in which it would keep the earlier results.
  PTXSORT_DEVICE Tile fresh() const { return {opaque(first), count, full}; }

  // batch is for a thread with more than vt items: the tile of its items from n*vt on.
  PTXSORT_DEVICE Tile batch(int n) const { return {position(n * vt), count, full}; }

  template <class Visit>
  PTXSORT_DEVICE void each(Visit visit) const { unrolled<vt>(visit); }

  template <class T, class Stored>
  PTXSORT_DEVICE void load(T (&items)[vt], const Stored* from, T padding = 0) const {
    const Tile tile = fresh();
    from += first;
    each([&](int i) { items[i] = tile.has(i) ? from[i * stride] : padding; });
  }

  template <class T>
  PTXSORT_DEVICE void store(T* to, const T (&items)[vt]) const {
    const Tile tile = fresh();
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

// striped gives each group of stride threads a range of its own, in which they
// alternate: positions rise with the group, then the item, then the thread.
// A group is the whole block, or at most a warp.
template <int stride, int vt>
PTXSORT_DEVICE Tile<vt, stride> striped(u32 count, bool full = false) {
  return {opaque(stride > 32 ? threadIdx.x : threadIdx.x / stride * stride * vt + threadIdx.x % stride), count, full};
}

// strideOver has the blocks of any grid take a list's items in turn, with a barrier
// after each. So the host can launch it without knowing the list's length.
template <class Work>
PTXSORT_DEVICE void strideOver(u32 items, Work work) {
  for (u32 item = blockIdx.x; item < items; item += gridDim.x) work(item), __syncthreads();
}

}  // namespace ptxsort
