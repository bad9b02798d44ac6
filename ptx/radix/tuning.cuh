// The key width of this instance, and the shapes of its blocks.
#pragma once
#include "../keys/digit.cuh"
#include "../keys/order.cuh"

namespace ptxsort::radix {

using Key = Unsigned<KEY_BITS / 8>;
using Ordinal = OrdinalOf<Key>;
using Digit = ptxsort::Digit<Ordinal>;

// The large-shared figures were the fastest for 2^28 uniform keys on an H100; the
// portable ones only have to fit 64 KiB.
constexpr int byTuning(int largeShared, int portable) { return PTXSORT_LARGE_SHARED ? largeShared : portable; }

// The passes of a level give one thread to each bin.
constexpr int partitionThreads = 512;
constexpr int partitionBlocks = byTuning(2, 1);  // resident on a multiprocessor
constexpr int maxBins = byTuning(512, 256);
constexpr int minBins = 16;

constexpr int surveyItems = 4;    // samples that judge whether keys are even
constexpr int splitterItems = 8;  // samples that a thread holds, when splitters are chosen
constexpr int placedKeys = 32;    // of the input's sample, by each block that sorts it
constexpr int curveItems = 16;    // samples that a curve is fitted to

// A histogram in a launch of its own has one block on each multiprocessor, as the scatter does.
constexpr int soloHistogramThreads = byTuning(1024, 512);
constexpr u32 censusCells = byTuning(220, 56) * 1024;  // a byte of shared memory each

// These are the most that 64 registers hold. With 1 KiB more,
// two blocks of the scatter no longer fit a multiprocessor.
constexpr int histogramItems = 16;
constexpr int wideScatterItems = byTuning(12, 8);  // with keys or values of 8 bytes
constexpr int scatterItems = KEY_BITS < 64 ? byTuning(16, 12) : wideScatterItems;
constexpr int itemGroup = 4;  // keys that are classified together
constexpr int histogramGroup = KEY_BITS < 64 ? 2 * itemGroup : itemGroup;
constexpr u32 scatterBytes = byTuning(108, 60) * 1024;

// A solo scatter has a multiprocessor to itself. The L2 cache can hold the half-written
// lines of one block on each multiprocessor, but not those of two.
constexpr u32 soloScatterBytes = 222 * 1024;
constexpr int soloScatterItems = KEY_BITS < 64 ? 32 : 24;
constexpr int soloUnstableItems = 32;
constexpr int soloWideItems = 20;

// Small blocks finish faster, because more of them overlap their phases. Large
// and huge ones can save a level. The portable tuning has no room for huge ones.
constexpr int finishItems = 15;
constexpr int partItems = 4;  // those in flight, when a job has parts
constexpr int smallFinishThreads = byTuning(256, 128);
constexpr int largeFinishThreads = byTuning(512, 256);
constexpr int hugeFinishThreads = byTuning(1024, 256);

// finishBlocks is how many blocks of nt threads the registers must allow.
constexpr int finishBlocks(int nt, bool stable) { return byTuning(stable || KEY_BITS == 64 ? 1024 : 1280, 256) / nt; }

// Up to this many jobs' worth of keys are sorted apart, then interleaved.
constexpr int maxRuns = 16;
constexpr int runsPerWarp = 4;

}  // namespace ptxsort::radix
