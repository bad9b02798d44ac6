// The lengths at which segments change method, and the shapes of the blocks.
#pragma once
#include "../radix/tuning.cuh"

namespace ptxsort::segments {

using namespace radix;

constexpr int checkThreads = 256;
constexpr int checkItems = 4;

// Fewer segments than this are few: a block of the finish for each costs less than more launches.
constexpr int listThreads = 544;

// A short segment is sorted in the registers of one lane, or of a team of them.
constexpr int laneItems = 16;
constexpr int shortLength = 32 * laneItems;

// A lane that sorts a segment alone takes more items, if each needs only one register.
// Two lanes would be nearly half empty, and take 30% longer on an H100.
__host__ PTXSORT_DEVICE constexpr int singleItems(bool stable) { return stable || KEY_BITS == 64 ? laneItems : 20; }

// Each key and each segment counts as one step, and a tile is the segments that begin
// within tileSteps. That bounds both its keys and its segments, whatever the lengths.
constexpr int tileThreads = 256;
constexpr int tileSteps = tileThreads * laneItems;
constexpr int tileItems = (tileSteps + shortLength) / tileThreads;

// These are how many blocks the registers must allow.
constexpr int tileBlocks(bool stable) { return byTuning(stable && KEY_BITS == 64 ? 3 : stable || KEY_BITS == 64 ? 4 : 6, 1); }
constexpr int mediumResidentThreads = 1152;
constexpr int mediumBlocks(int nt) { return byTuning(mediumResidentThreads / nt, 1); }

}  // namespace ptxsort::segments
