// What the host tells the merge kernels.
//
// Users commit images of these kernels, which later libraries must still launch.
// The kernels' names, their constants and the meaning and layout of Pass are
// therefore a stored format: change any of them only together with formatVersion.
#pragma once
#include "../common/base.cuh"

namespace ptxsort::merge {

constexpr int formatVersion = 1;
constexpr int maxWays = 4;   // runs that one pass merges into one
constexpr int maxRuns = 32;  // runs that one launch can list

// searchLanes is how many threads find_splits takes for each tile.
PTXSORT_DEVICE constexpr u32 searchLanes(u32 ways) { return ways == 2 ? 4 : 32; }

// Split is a point in a merge: how many elements of each run come before it.
struct alignas(16) Split {
  u64 taken[maxWays];
};

// Kind says how the built-in kernels read a key. Generated ones ignore it.
enum class Kind : u8 { Unsigned, Signed, Float };

// Pass is one trip through memory. Each group of `ways` neighbouring runs becomes
// one run of the output, and is cut into tiles, one for each block.
struct Pass {
  void* keysOut;    // may be null, to move only the values
  void* valuesOut;
  Split* splits;    // where each tile starts; null has each block search for itself
  u32 valueBytes;   // 0 without values
  u32 tiles;        // in all groups together
  u8 tileShift;     // a tile has 1 << tileShift elements, at most the kernel's capacity
  u8 runShift;      // not 0: run 0 stands for many runs of 1 << runShift elements, a tile or more
  u8 ways;          // 2 or 4
  Kind kind;
  bool descending;
  u64 begin[maxRuns + 1];  // run i fills [begin[i], begin[i+1]) of a concatenation; spare runs are empty
  const void* keys[maxRuns];
  const void* values[maxRuns];
};

// Group is the runs that are merged into one, seen from one tile of the result.
template <class Key>
struct Group {
  const Key* keys[maxWays];
  const u8* values[maxWays];
  Split end;  // the runs' lengths
  u64 out;    // where the result starts in the output
  u32 tile, tiles;

  // The argument counts tiles from the start of the pass.
  PTXSORT_DEVICE Group(const Pass& pass, u32 tileOfPass) : tile(tileOfPass) {
    if (pass.runShift != 0) cutFromOneRun(pass);
    else pickFromList(pass);
  }

 private:
  PTXSORT_DEVICE static u32 tilesOf(const Pass& pass, u64 elements) {
    return u32((elements + (1u << pass.tileShift) - 1) >> pass.tileShift);
  }

  PTXSORT_DEVICE void cutFromOneRun(const Pass& pass) {
    u64 run = 1ull << pass.runShift, span = run * pass.ways, at = u64(tile) << pass.tileShift;
    out = at & ~(span - 1);
    tile = u32((at - out) >> pass.tileShift);
    u64 elements = lesser(span, pass.begin[1] - out);
    tiles = tilesOf(pass, elements);
#pragma unroll
    for (int q = 0; q < maxWays; q++) {
      u64 first = lesser(q * run, elements);
      keys[q] = static_cast<const Key*>(pass.keys[0]) + out + first;
      values[q] = static_cast<const u8*>(pass.values[0]) + (out + first) * pass.valueBytes;
      end.taken[q] = lesser(run, elements - first);
    }
  }

  PTXSORT_DEVICE void pickFromList(const Pass& pass) {
    u32 first = 0;
    for (;; first += pass.ways, tile -= tiles) {
      tiles = tilesOf(pass, pass.begin[first + pass.ways] - pass.begin[first]);
      if (tile < tiles) break;
    }
    out = pass.begin[first];
#pragma unroll
    for (int q = 0; q < maxWays; q++) {
      u32 run = first + (q < pass.ways ? q : 0);
      keys[q] = static_cast<const Key*>(pass.keys[run]);
      values[q] = static_cast<const u8*>(pass.values[run]);
      end.taken[q] = q < pass.ways ? pass.begin[run + 1] - pass.begin[run] : 0;
    }
  }
};

}  // namespace ptxsort::merge
