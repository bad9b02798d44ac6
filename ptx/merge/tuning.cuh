// The shapes of the merge kernels, by element size. Tuned on an H200 with the
// merge and mergesort cases of tools/bench.
#pragma once
#include "../common/base.cuh"

namespace ptxsort::merge {

constexpr int maxElementBytes = 1024;
constexpr int maxDirectBytes = 16;  // wider elements stay put while their positions are merged

constexpr int floorPowerOfTwo(int x) { return x < 2 ? 1 : 2 * floorPowerOfTwo(x / 2); }

// Shape is a block of nt threads, each holding about threadBytes of a tile. A
// multiprocessor should have the registers for residentThreads of them.
template <int elementBytes, int threads, int threadBytes, int residentThreads>
struct Shape {
  static constexpr int nt = threads;
  static constexpr int residentBlocks = residentThreads / nt;
  static constexpr int maxItems = 32, maxPositions = 16;  // for a thread
  static constexpr int fit = floorPowerOfTwo(nt * threadBytes / elementBytes);

  static constexpr int indirectTile = lesser(fit, nt * maxPositions);
  static constexpr int indirectVt = greater(indirectTile / nt, 2) + 1;
  // An element that is not whole words would take a register for each of its bytes.
  static constexpr bool direct = elementBytes <= maxDirectBytes && (elementBytes % 4 == 0 || elementBytes < 4);
  static constexpr int tile = direct ? lesser(fit, nt * maxItems) : indirectTile;
  static constexpr int vt = tile / nt + 1;
};

#if PTXSORT_LARGE_SHARED
// Tiles of 32 and 64 KiB. A thread's search costs the same however few elements
// it then merges, so wider elements get fewer threads.
template <int bytes>
using MergeShape = typename Choose<bytes <= 8, Shape<bytes, 256, 128, 1024>, Shape<bytes, 128, 256, 640>>::Type;
template <int bytes>
using SortShape = typename Choose<bytes <= 8, Shape<bytes, 512, 128, 1024>, Shape<bytes, 256, 256, 512>>::Type;
#else
// Tiles of 16 and 32 KiB.
template <int bytes> using MergeShape = Shape<bytes, 128, 128, 768>;
template <int bytes> using SortShape = Shape<bytes, 256, 128, 768>;
#endif

// The kernels that only search give a split four lanes for two ways, and a warp for four.
constexpr int searchThreads = 64, pairSplitsPerBlock = searchThreads / 4, passSplitsPerBlock = searchThreads / 32;

}  // namespace ptxsort::merge
