// The key width of this instance, and the shapes of its blocks. Throughout, nt
// is the number of threads in a block and vt the number of keys that each holds.
#pragma once
#include "../common/base.cuh"

namespace ptxsort::radix {

using Key = Unsigned<KEY_BITS / 8>;
using Ordinal = Unsigned<KEY_BITS <= 32 ? 4 : 8>;  // a key's place in the order

// choose picks by tuning. The large-shared figures were the fastest for 2^28
// uniform keys on Hopper; the portable ones only have to fit 64 KiB.
constexpr int choose(int largeShared, int portable) { return PTXSORT_LARGE_SHARED ? largeShared : portable; }

// The passes of a level give one thread to each bin.
constexpr int partitionThreads = 512;
constexpr int partitionBlocks = choose(2, 1);  // resident on a multiprocessor
constexpr int maxBins = KEY_BITS <= 16 ? 256 : choose(512, 256);
constexpr int minBins = 16;

constexpr int surveyItems = 4;    // samples that judge whether keys are even
constexpr int splitterItems = 7;  // samples that splitters are chosen from
constexpr int histogramItems = choose(16, 12);
constexpr int stableItems = choose(16, 12);
constexpr int unstableItems = choose(128, 96) / sizeof(Ordinal);

// Smaller blocks overlap their phases better, but need more bins before them.
constexpr int finishThreads = KEY_BITS < 64 ? 320 : choose(320, 256);
constexpr int finishItems = 15;
constexpr int finishStableBlocks = choose(3, 1);
constexpr int finishUnstableBlocks = choose(KEY_BITS < 64 ? 4 : 3, 1);

// Up to this many jobs' worth of keys are sorted apart, then interleaved.
constexpr int maxRuns = 16;
constexpr int interleaveThreads = 128;

}  // namespace ptxsort::radix
