// The key width of this instance, and the shapes of its blocks. Throughout, nt
// is the number of threads in a block and vt the number of keys that each holds.
#pragma once
#include "../common/base.cuh"

namespace ptxsort::radix {

using Key = Unsigned<KEY_BITS / 8>;
using Ordinal = Unsigned<KEY_BITS <= 32 ? 4 : 8>;  // a key's place in the order

// choose picks by tuning. The large-shared figures were the fastest for 2^28
// uniform keys on an H100; the portable ones only have to fit 64 KiB.
constexpr int choose(int largeShared, int portable) { return PTXSORT_LARGE_SHARED ? largeShared : portable; }

// The passes of a level give one thread to each bin.
constexpr int partitionThreads = 512;
constexpr int partitionBlocks = choose(2, 1);  // resident on a multiprocessor
constexpr int maxBins = choose(512, 256);
constexpr int minBins = 16;

constexpr int surveyItems = 4;    // samples that judge whether keys are even
constexpr int splitterItems = 8;  // samples that a thread holds, when splitters are chosen
constexpr int curveItems = 16;    // samples that a curve is fitted to

constexpr u32 censusCells = choose(106, 56) * 1024;  // a byte of shared memory each

// These are the most that 64 registers hold without spilling. With 1 KiB more,
// two blocks of the scatter no longer fit a multiprocessor.
constexpr int histogramItems = 16;
constexpr int wideScatterItems = choose(12, 8);  // with keys or values of 8 bytes
constexpr int scatterItems = KEY_BITS < 64 ? choose(16, 12) : wideScatterItems;
constexpr int itemGroup = 4;
constexpr u32 scatterBytes = choose(108, 60) * 1024;

// A scatter in a kernel of its own takes a whole multiprocessor. The L2 cache
// holds the lines that one block on each has half written, but not those of two.
constexpr u32 roomyScatterBytes = 222 * 1024;
constexpr int roomyScatterItems = KEY_BITS < 64 ? 32 : 24;
constexpr int roomyUnstableItems = 32;
constexpr int roomyWideItems = KEY_BITS < 64 ? 24 : 20;

// Small blocks finish faster, because more of them overlap their phases. Large
// ones can save a level.
constexpr int finishItems = 15;
constexpr int partItems = 4;  // those in flight, when a job has parts
constexpr int smallFinishThreads = choose(256, 128);
constexpr int largeFinishThreads = choose(512, 256);

// finishBlocks is how many blocks of nt threads the registers must allow.
constexpr int finishBlocks(int nt, bool stable) { return choose(stable || KEY_BITS == 64 ? 1024 : 1280, 256) / nt; }

// Up to this many jobs' worth of keys are sorted apart, then interleaved.
constexpr int maxRuns = 16;
constexpr int runsPerWarp = 4;

}  // namespace ptxsort::radix
