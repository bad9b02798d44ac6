// What the host tells the merge kernels.
//
// Users commit images of these kernels, which later libraries must still launch.
// The kernels' names and constants, and the meaning and layout of these structs,
// are therefore a stored format: change them only together with formatVersion.
#pragma once
#include "../keys/compare.cuh"

namespace ptxsort::merge {

constexpr int formatVersion = 1;
constexpr int maxWays = 4;   // runs that one pass merges into one
constexpr int maxRuns = 32;  // runs that one launch can list
constexpr int maxBlockTiles = 16;

// Split is a point in a merge: how many elements of each run come before it.
struct alignas(16) Split {
  u64 taken[maxWays];
};

// Settings are what every launch is told.
struct Settings {
  void* keysOut;  // may be null, to move only the values
  void* valuesOut;
  u32 valueBytes;  // 0 without values
  u8 tileShift;    // a block holds 1 << tileShift elements at a time, at most its capacity
  KeyKind kind;    // of the built-in kernels' keys; generated ones ignore it
  bool descending;
};

// Pair is a launch on two runs, or to sort the tiles of the first.
struct Pair {
  Settings settings;
  const void* keys[2];
  const void* values[2];
  u64 length[2];
  u64* splits;     // where each tile starts in run 0, from split_two; null has each block search for itself
  u32 blockTiles;  // each block takes this many tiles in a row, up to maxBlockTiles; 1 with splits, or in a sort
};

// Pass is a launch in which each group of four neighbouring runs becomes one run
// of the output. Each group is cut into tiles, one for each block.
struct Pass {
  Settings settings;
  Split* splits;  // where each tile starts, from split_four; null has each block search for itself
  u32 tiles;      // in all groups together
  u32 runShift;   // not 0: run 0 stands for many runs of 1 << runShift elements, a tile or more
  u64 begin[maxRuns + 1];  // run i fills [begin[i], begin[i+1]) of a concatenation; spare runs are empty
  const void* keys[maxRuns];
  const void* values[maxRuns];
};

}  // namespace ptxsort::merge
