// Selecting the keys at given ranks, by narrowing a window of ordinals for each.
//
// A pass counts the keys in equal cells of every window, and its last block narrows each
// window to the cell that holds its rank. The first pass has one window, over the range
// of a sample. The sample also tells which cells will probably hold the ranks, and that
// pass copies their keys aside as candidates. So later passes usually read only those,
// and otherwise go back to the keys.
#pragma once
#include "../common/integers.cuh"
#include "../keys/digit.cuh"
#include "../keys/offsets.cuh"
#include "../keys/order.cuh"

namespace ptxsort::select {

using Key = Unsigned<KEY_BITS / 8>;
using Ordinal = OrdinalOf<Key>;

// Tuned on an H200, with the select cases of tools/bench.
constexpr int nt = 512, residentBlocks = PTXSORT_LARGE_SHARED ? 3 : 1;
constexpr u32 cellBits = 13, cells = 1 << cellBits, threadCells = cells / nt;
constexpr u32 maxRanks = 256;
constexpr u32 threadSamples = 32, samples = nt * threadSamples;
constexpr int threadVectors = lesser<int>(sizeof(Key), 4);  // of 16 bytes, which a thread loads at a time
constexpr u32 tile = nt * threadVectors * 16 / sizeof(Key);

// Window is a range of ordinals, cut into cells of 1 << shift.
struct Window {
  Ordinal lo, width;
  u32 shift;

  PTXSORT_DEVICE static Window over(Range<Ordinal> range, u32 bits) {
    const u32 needed = 64 - __clzll(range.width());
    return {range.lo, range.width(), needed - lesser(needed, bits)};
  }

  // cellOf puts an ordinal outside the window in the nearer of its end cells.
  PTXSORT_DEVICE u32 cellOf(Ordinal x) const { return u32(lesser<Ordinal>(greater(x, lo) - lo, width) >> shift); }

  PTXSORT_DEVICE Range<Ordinal> rangeOf(u32 cell) const {
    const Ordinal first = Ordinal(cell) << shift;
    return {lo + first, lo + lesser<Ordinal>(first + ((Ordinal(1) << shift) - 1), width)};
  }
};

// Target is a rank that is being looked for.
struct Target {
  u64 rank;    // among the keys in its window
  u32 window;  // or found
  u32 place;   // in the result

  static constexpr u32 found = ~0u;
};

// State is what one pass leaves for the next.
struct State {
  u64 counts[cells];  // the windows share them equally
  Target targets[maxRanks];  // by rising rank
  Window windows[maxRanks];  // likewise; they do not overlap
  u32 windowCount;           // 0 once all ranks are found
  u16 likely[nt];            // a bit for each cell that the first pass collects
  Range<u32> likelyCells;    // from the first of those to the last
  bool collecting;           // the next pass copies the keys in its windows aside
  bool overflowed;           // the last one ran out of room for them
  bool collected;            // the candidates hold every key in the windows
  u32 blocksDone;
};

struct Selection {
  const void* keys;
  u64 most;         // the number of keys, unless there are offsets
  Offsets offsets;  // 0 and a length that an earlier kernel has decided; at is null without one
  Order order;
  const u64* ranks;
  u64 rankCount;
  u64* errorFlag;  // gets 1 more than a rank beyond that length
  void* result;

  u32 seed;
  float margin;  // in standard deviations, by which the likely cells reach past the sample's guess
  void* state;
  void* candidates;
  u32* tallies;   // how many of them each block of a pass has
  u32 blockRoom;  // and has room for
  u32 blocks;

  // count takes a bad length as 0.
  PTXSORT_DEVICE u64 count() const {
    if (!offsets.at) return most;
    const u64 length = offsets[1];
    return offsets.check(0, length) ? length : 0;
  }

  PTXSORT_DEVICE bool checkRank(u64 rank, u64 count) const {
    if (rank >= count && errorFlag) *errorFlag = rank + 1;
    return rank < count;
  }

  PTXSORT_DEVICE State& progress() const { return *static_cast<State*>(state); }

  // withOrder calls body with the map between keys and ordinals, which is one to one.
  template <class Body>
  PTXSORT_DEVICE void withOrder(Body body) const { withOrdinal<Key>(order.injective<Key>(), body); }
};

// windowBits is log2 of the cells that each of so many windows has.
PTXSORT_DEVICE u32 windowBits(u32 windows) { return cellBits - (32 - __clz(windows - 1)); }

}  // namespace ptxsort::select
