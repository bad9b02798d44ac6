// The lengths at which segments change method, and the shapes of the blocks.
#pragma once
#include "../radix/tuning.cuh"

namespace ptxsort::segments {

using namespace radix;

constexpr int checkThreads = 256;
constexpr int checkItems = 4;

// A short segment is sorted in the registers of one lane, or of a group of them.
constexpr int laneItems = 16;
constexpr int shortLength = 32 * laneItems;

// A lane that sorts alone takes more, if they need only a register each. Two lanes
// would be nearly half empty, and take 30% longer on an H100.
__host__ PTXSORT_DEVICE constexpr int singleItems(bool stable) { return stable || KEY_BITS == 64 ? laneItems : 20; }

// A tile is the segments that begin within so many steps, of which each key and
// each segment is one. That bounds both in a tile, whatever the lengths.
constexpr int tileThreads = 256;
constexpr int tileSteps = tileThreads * laneItems;
constexpr int tileItems = (tileSteps + shortLength) / tileThreads;

// Blocks for medium segments. In the large tuning they hold 1,024 keys and 8,192.
constexpr int narrowThreads = 96;
constexpr int wideThreads = choose(576, 288);

// These are how many blocks the registers must allow.
constexpr int tileBlocks(bool stable) { return choose(stable && KEY_BITS == 64 ? 3 : stable || KEY_BITS == 64 ? 4 : 6, 1); }
constexpr int mediumBlocks(int nt) { return choose(2 * wideThreads / nt, 1); }

}  // namespace ptxsort::segments
