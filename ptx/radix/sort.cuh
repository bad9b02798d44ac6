// What the passes of one sort share: their arguments, and the work lists that
// each leaves in device memory for the next.
//
// A bucket is a range of the array that holds the right keys in the wrong order; the
// first is the whole input. A level partitions all its buckets, each by bins of its
// own, in four passes: sample, histogram, scan, scatter. Each bin's keys are then a
// smaller bucket. One that fits a block becomes a job for the finish, which sorts it in
// shared memory; any other is listed for the next level.
#pragma once
#include "../block/tile.cuh"
#include "../common/integers.cuh"
#include "../common/memory.cuh"
#include "curve.cuh"

namespace ptxsort::radix {

// Each array exists in three places. Elements start in Output when sorted in
// place, otherwise in Input; a scatter moves them to the next place; and the
// finish moves them to Output.
enum Place : u32 { Input, Spare, Output };

PTXSORT_DEVICE Place next(Place place) { return place == Spare ? Output : Spare; }

// Column is one array, of keys or of values.
struct Column {
  void* at[3];  // by Place; a null Input stands for 0, 1, 2, ...
  u32 size;     // of an element: 1, 2, 4 or 8 bytes; 0 if there is no such array
};

// loadColumn reads the tile that starts at element begin of a column, in one of its
// places. Its elements may be of a narrower type than the registers that get them.
template <class T, int vt, u32 stride, class Stored = T>
PTXSORT_DEVICE void loadColumn(T (&element)[vt], const Column& column, Place place, u64 begin, Tile<vt, stride> tile, Stored = 0) {
  if (const Stored* from = static_cast<const Stored*>(column.at[place])) tile.load(element, from + begin);
  else tile.each([&](int i) { element[i] = T(begin + tile.position(i)); });
}

// Rule is what decides a key's bin. Each costs more than the one before, and suits more inputs.
enum Rule : u16 {
  ByDigit,      // for even keys
  ByCurve,      // for smoothly uneven ones, at the first level
  BySplitters,  // for any
};

struct Bucket {
  u64 begin, count;
  Range<Ordinal> bounds;  // no key lies outside them
  Place place;
  u32 firstUnit;  // where it lies among its level's buckets: see share.cuh

  // From the sample.
  u16 bins;
  Rule rule;
  Digit digit;
  u32 chunks, firstChunk;
  u32 table;     // where its rows start in Sort::tables
  u16 slices;    // how many the census cuts each bin into, or 0
  bool counted;  // whether the census has filled in its table
  bool isInput;  // whether it is the first level's

  u32 unsorted;  // from the histogram: whether any key may precede a smaller one

  // With a bin for each ordinal, the scatter leaves nothing more to do.
  PTXSORT_DEVICE bool binsAreOrdinals() const { return rule == ByDigit && digit.scale == Digit::unitScale && digit.range.width() == bounds.width(); }
};

// Extent is where a chunk lies.
struct Extent {
  u64 begin;
  u32 count;
  u32 bucket;  // its index in the level's list
};

// Share is the chunks that one block takes.
struct Share {
  u32 firstChunk, endChunk;
};

// A bucket in Spare that is only a few times too large for a block needs no further
// level. Its job is listed once for each of its parts, which as many blocks finish.
constexpr u32 maxParts = 4;

struct Job {
  u64 begin : 43;
  u64 count : 16;
  u64 place : 2;
  u64 sorted : 1;  // in order already, and only to be copied
  u64 part : 2;
};
static_assert(maxParts * hugeFinishThreads * finishItems < 1 << 16);

// Tickets number the work items of all the passes that the drain runs, consecutively.
struct Tickets {
  u32 taken, done;
};

struct Level {
  u64 listed;  // two numbers in one word, so that one atomic gives a bucket both its index and its first unit
  u32 tableWords;

  PTXSORT_DEVICE u32 buckets() const { return u32(listed); }
  PTXSORT_DEVICE u32 units() const { return u32(listed >> 32); }
};

// The first levels choose bins from random samples, and so may make little progress.
// Each later one narrows a bucket's bounds at least eightfold, which limits the depth.
// Keys of one byte need no samples, since a level has a bin for each value. They too
// count one level more, because a segmented sort's buckets start at level 1.
constexpr int sampledLevels = KEY_BITS == 8 ? 0 : KEY_BITS == 16 ? 2 : 5;
constexpr int maxLevels = (sampledLevels > 0 ? sampledLevels : 1) + divideUp(KEY_BITS, 3);

// State holds the lengths of the work lists, and the first level's curve.
struct State {
  u32 jobs, oversizeJobs;
  bool alike;  // whether the second level's buckets are about equally long: see share.cuh
  Tickets tickets;
  Level level[maxLevels + 1];
  Curve curve;

  // clear empties the lists, bar the first level's. The whole block calls it.
  PTXSORT_DEVICE void clear(Level first = {}) {
    if (threadIdx.x <= maxLevels) level[threadIdx.x] = {threadIdx.x == 0 ? first.listed : 0};
    if (threadIdx.x == 0) jobs = oversizeJobs = 0, alike = false, tickets = {};
  }
};

struct Sort {
  u64 count;
  Order order;
  bool injective;     // whether keys with equal ordinals have equal bits
  bool keepKeys;      // whether keys have to reach Output; an argsort has no use for them
  bool drainFollows;  // whether the drain runs the first level
  Place start;
  Column keys, values;

  u32 jobLimit;       // the most keys in a job
  u32 oversizeLimit;  // the same for a second list: a larger block costs far less than another level
  u32 parts;          // the most that a job may be cut into, or 0
  u32 runs;           // if not 0, the input is cut into this many jobs, and there are no levels
  u32 meanBucket;     // the size to aim for, so that nearly all fit a job
  u32 binLimit;       // the most bins of a bucket
  u32 blocks;         // that work on a level at once
  u32 mostShares[2];  // of the first level, and of any other
  u32 leastShare;     // in keys
  u32 sampleCount;    // the keys in sample: a power of two from 256, or 0 if there will be no splitters
  u32 censusLimit;    // the most slices that the census may count, or 0 for no census
  u32 seed;           // of the samples; it changes the speed, never the result

  State* state;
  Bucket* buckets[2];  // of even and of odd levels
  Extent* extents;     // by chunk
  Share* shares;
  void* sample;  // ordinals of the input, in order
  u64* tables;
  u8* census;
  Job *jobs, *oversizeJobs;

  // stable reports whether the order of ties can be seen.
  PTXSORT_DEVICE bool stable() const { return !injective || values.size > 0; }
  PTXSORT_DEVICE Bucket& bucket(u32 level, u32 index) const { return buckets[level % 2][index]; }
  // Below the first level, small buckets may be many, so they get few bins, which bounds the tables.
  PTXSORT_DEVICE u64 affordableBins(const Bucket& bucket) const { return bucket.count / oversizeLimit * minBins; }
  PTXSORT_DEVICE Key* keysAt(Place place) const { return static_cast<Key*>(keys.at[place]); }
};

}  // namespace ptxsort::radix
