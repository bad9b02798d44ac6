// The shapes of top-k's blocks.
#pragma once
#include "../keys/order.cuh"

namespace ptxsort::topk {

using Ordinal = Unsigned<KEY_BITS / 8>;  // also holds any key of this instance

constexpr int nt = 256;  // threads in a block, and groups in a sample
constexpr int residentBlocks = PTXSORT_LARGE_SHARED ? (KEY_BITS < 64 ? 4 : 3) : 2;
constexpr u32 blockRoom = PTXSORT_LARGE_SHARED ? 4096 : 2048;  // the entries that a block can sort
constexpr u32 unsampled = 2 * nt;                              // a block keeps so many without a sample
constexpr u32 leastBucket = 16;                                // the smallest mean size of the buckets in which candidates are ranked

// A thread has so many loads under way: in the filter, of 16 bytes each, and in a
// sample, of single keys.
constexpr int tileVectors = 4;
constexpr int drawsAtOnce = 4;

// A block that reads a segment alone prefetches so far ahead.
constexpr int tilesAhead = 2;

// A single block that draws a bad threshold loses little, so it takes a narrower margin.
constexpr float blockMarginRatio = 0.6f;

constexpr u32 tileWords = nt * tileVectors * 16 / sizeof(Ordinal);

}  // namespace ptxsort::topk
