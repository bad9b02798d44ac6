// What the passes of one sort share: their arguments, and the work lists that
// each leaves in device memory for the next.
//
// A segment is a stretch of the array that holds the right keys, in the wrong
// order, and too many for one block. A level partitions all its segments, each
// into bins of its own, in four passes: sample, histogram, scan, scatter. A
// bucket that comes out small enough becomes a job for the finish, which sorts
// it in shared memory; any other becomes a segment of the next level.
#pragma once
#include "digit.cuh"
#include "order.cuh"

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

struct Segment {
  u64 begin, count;
  Range<Ordinal> bounds;  // no key lies outside them
  Place place;

  // From the sample.
  u16 bins;
  u16 depth;    // of the tree of splitters that decides the bins, or 0
  Digit digit;  // what decides them otherwise
  u32 chunks, firstChunk, chunkLength;
  u32 table;  // where its rows start in Sort::tables

  u32 unsorted;  // from the histogram: whether any key precedes a smaller one
};

struct Job {
  u64 begin : 47;
  u64 count : 14;
  u64 place : 2;
  u64 settled : 1;  // in order already, and only to be copied
};

// Tickets count a pass's items, when one kernel runs all the passes.
struct Tickets {
  u32 taken, done;
};

struct Level {
  u32 segments, chunks, tableWords;
  Tickets sample, histogram, scatter;
};

// Samples are random, so no input defeats them but by luck. The levels past
// these do without luck: each narrows a segment's bounds at least eightfold.
constexpr int sampledLevels = KEY_BITS <= 16 ? 2 : 5;
constexpr int maxLevels = sampledLevels + divideUp(KEY_BITS, 3);

struct Progress {
  u32 jobs;
  Level level[maxLevels + 1];
};

struct Sort {
  u64 count;
  Order order;
  bool injective;  // whether keys with equal ordinals have equal bits
  bool keepKeys;   // whether keys have to reach Output; an argsort has no use for them
  Place start;
  Column keys, values;

  u32 jobLimit;        // the most keys in a job
  u32 runs;            // if not 0, the input is cut into this many jobs, and there are no levels
  u32 bucket;          // the mean bucket to aim for, so that nearly all fit a job
  u32 binLimit;        // the most bins of a segment
  u32 chunkLength[2];  // the most keys in a chunk: of the first level, and of the others
  u32 seed;            // of the samples; it changes the speed, never the result

  Progress* progress;
  Segment* segments[2];  // of even and of odd levels
  u32* chunkOwner;       // each chunk's segment
  u64* tables;
  Job* jobs;

  // stable reports whether the order of ties can be seen.
  PTXSORT_DEVICE bool stable() const { return !injective || values.size > 0; }
  PTXSORT_DEVICE Segment& segment(u32 level, u32 index) const { return segments[level % 2][index]; }
  PTXSORT_DEVICE Key* keysAt(Place place) const { return static_cast<Key*>(keys.at[place]); }
};

// Chunk is one block's share of a segment, in the histogram and in the scatter.
struct Chunk {
  Segment& segment;
  u32 index;  // within the segment
  u64 begin;
  u32 count;

  PTXSORT_DEVICE Chunk(const Sort& sort, u32 level, u32 chunk)
      : segment(sort.segment(level, sort.chunkOwner[chunk])),
        index(chunk - segment.firstChunk),
        begin(segment.begin + u64(index) * segment.chunkLength),
        count(u32(lesser<u64>(segment.chunkLength, segment.begin + segment.count - begin))) {}
};

}  // namespace ptxsort::radix
