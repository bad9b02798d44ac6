// The shapes of the segmented reductions.
#pragma once
#include "../common/base.cuh"

namespace ptxsort::reduce {

using Word = Unsigned<VALUE_BITS / 8>;

// These three decide the order in which floats are added, which sorted.Sum promises.
// Narrow values are integers, whose order is free.
constexpr u32 serialBelow = 32;  // a shorter list is added from left to right
constexpr u32 columns = 8;       // a longer one in this many interleaved sums
constexpr u32 chunk = 1024 * greater<u32>(4 / sizeof(Word), 1);  // and a yet longer one in chunks

// Tuned on an H200, with the sum cases of tools/bench.
constexpr int nt = 256, residentBlocks = PTXSORT_LARGE_SHARED ? 6 : 1;
constexpr u32 stageBytes = 32768, chunkBytes = chunk * sizeof(Word);
constexpr u32 tileBytes = stageBytes - chunkBytes;  // of values and offsets; a tile's last chunk may overhang
constexpr int splitThreads = 64, finishThreads = 1024;

}  // namespace ptxsort::reduce
