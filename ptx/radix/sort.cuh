// What the passes of one sort share: their arguments, and the work lists that
// each leaves in device memory for the next.
//
// A segment is a stretch of the input that holds the right keys, in the wrong
// order, and too many for one block. A level partitions all its segments, each
// by a digit of its own: histogram, scan, scatter. A bucket that comes out
// small enough becomes a job for the finish, which sorts it in shared memory;
// any other becomes a segment of the next level.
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
  u32 size;     // of an element: 1, 2, 4 or 8 bytes
};

constexpr int maxValueColumns = 4;

// The scatter takes a segment span by span. The histogram takes it chunk by
// chunk, a chunk being several spans, so that the scan has few rows to add up.
struct Segment {
  u64 begin, count;
  Range<Ordinal> expected;  // what the digit covers
  Range<Ordinal> found;     // from the histogram
  Digit digit;
  u32 bins;
  Place place;
  u32 spans, firstSpan;
  u32 chunks, firstChunk, spansPerChunk;
  u32 table;     // where its rows start in Sort::tables
  u32 unsorted;  // from the histogram: whether any key precedes a smaller one
  u32 moves;     // from the scan: whether the scatter has to run
};

struct Job {
  u64 begin;
  u32 count;
  Place place;
};

enum Pass : u32 { Histogram, Scan, Scatter, passes };

struct Level {
  u32 items[passes];  // chunks, segments and spans
  u32 tableWords;
  u32 taken[passes], done[passes];  // progress, when one kernel runs all the passes
};

// A scatter narrows a range at least eightfold, and of two levels in a row at
// least one scatters.
constexpr int maxScatters = KEY_BITS / 3 + 1;
constexpr int maxLevels = 2 * maxScatters + 2;

struct Progress {
  u32 jobs;
  Level level[maxLevels];
};

struct Sort {
  u64 count;
  Order order;
  Place start;
  Column keys;
  Column values[maxValueColumns];
  u32 valueColumns;
  bool keepKeys;   // whether the finish writes the keys; an argsort has no use for them
  bool injective;  // whether keys with equal ordinals have equal bits

  u32 span;       // keys in a span: one unstable tile, or whole stable ones
  u32 jobLimit;   // the most keys in a job
  u32 bucket;     // the mean bucket to aim for, so that nearly all fit a job
  u32 binLimit;   // the most bins of a digit
  u32 keysPerBin; // a segment has at least this many for each bin, which bounds the tables
  u32 chunkSpans; // spans in a chunk, below the first level

  Progress* progress;
  Segment* segments[2];  // of even and of odd levels
  u32* chunkOwner;       // each chunk's segment
  u32* spanOwner;        // each span's segment
  u64* tables;
  Job* jobs;

  // stable reports whether the order of ties can be seen.
  PTXSORT_DEVICE bool stable() const { return !injective || valueColumns > 0; }
  PTXSORT_DEVICE Segment& segment(u32 level, u32 index) const { return segments[level % 2][index]; }
  PTXSORT_DEVICE Key* keysAt(Place place) const { return static_cast<Key*>(keys.at[place]); }
};

// Table holds a segment's counts, in rows of one entry for each bin.
struct Table {
  u64* words;
  u32 bins, chunks;

  PTXSORT_DEVICE Table(const Sort& sort, const Segment& segment)
      : words(sort.tables + segment.table), bins(segment.bins), chunks(segment.chunks) {}

  PTXSORT_DEVICE static u32 wordsFor(const Segment& segment) {
    return segment.bins * (1 + segment.chunks + divideUp(segment.spans, 2u));
  }

  // Where each bin starts in the whole array.
  PTXSORT_DEVICE u64* binStart() const { return words; }
  // The keys of all earlier chunks.
  PTXSORT_DEVICE u64* beforeChunk(u32 chunk) const { return words + (1 + chunk) * bins; }
  // The keys from the start of a span's chunk to the end of the span.
  PTXSORT_DEVICE u32* throughSpan(u32 span) const {
    return reinterpret_cast<u32*>(beforeChunk(chunks)) + u64(span) * bins;
  }
};

}  // namespace ptxsort::radix
