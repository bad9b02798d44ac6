// The key width of this instance, and the shapes of its blocks. Throughout, nt
// is the number of threads in a block and vt the number of keys that each holds.
#pragma once
#include "../common/base.cuh"

namespace ptxsort::radix {

using Key = Unsigned<KEY_BITS / 8>;
using Ordinal = Unsigned<KEY_BITS <= 32 ? 4 : 8>;  // a key's place in the order

// choose picks by tuning. The large-shared figures are the fastest that
// tools/bench found on an H100; the portable ones only have to fit 64 KiB.
constexpr int choose(int largeShared, int portable) { return PTXSORT_LARGE_SHARED ? largeShared : portable; }

// The histogram, scan and scatter passes give one thread to each bin.
constexpr int partitionThreads = 512;
constexpr int partitionBlocks = choose(2, 1);  // resident on a multiprocessor
constexpr int maxBins = choose(512, 256);
constexpr int minBins = 16;

constexpr int histogramItems = choose(16, 12);
constexpr int stableItems = choose(16, 12);
constexpr int unstableItems = choose(128, 96) / sizeof(Ordinal);

constexpr int finishThreads = choose(512, 256);
constexpr int finishItems = 15;
constexpr int finishBlocks = choose(2, 1);
constexpr int finishUnstableBlocks = choose(2, 1);

}  // namespace ptxsort::radix
