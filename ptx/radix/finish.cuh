// The finish: a block sorts one job's keys in shared memory, and writes them and
// their values in that order.
#pragma once
#include "bucket.cuh"

namespace ptxsort::radix {

template <bool stable>
using FinishShared = BucketSort<finishThreads, finishItems, stable>;
using JobTile = Tile<finishItems, finishThreads>;

constexpr u32 jobCapacity = finishThreads * finishItems;

// A Move is a job as a block carries it out.
struct Move {
  u64 begin;
  JobTile tile;
  Place from, to;
};

// moveColumn moves a job's part of a column. Unless the job is settled, it goes
// by the sources that the bucket sort left, and holds barriers.
template <class T, bool settled>
PTXSORT_DEVICE void moveColumn(const Column& column, const Move& move) {
  T element[finishItems];
  loadColumn(element, column, move.from, move.begin, move.tile.anew());
  const JobTile tile = move.tile.anew();
  if constexpr (!settled) {
    auto& bucket = shared<FinishShared<true>>();
    T* stage = reinterpret_cast<T*>(bucket.stage);
    __syncthreads();
    tile.each([&](int i) { stage[tile.position(i)] = element[i]; });
    __syncthreads();
    tile.each([&](int i) { element[i] = stage[bucket.source[tile.position(i)]]; });
  }
  T* out = static_cast<T*>(column.at[move.to]);
  tile.each([&](int i) { tile.store(out, move.begin, i, element[i]); });
}

template <bool settled>
PTXSORT_DEVICE void moveValues(const Sort& sort, const Move& move) {
#pragma unroll 1
  for (u32 c = 0; c < sort.valueColumns; c++)
    withElement(sort.values[c].size, [&](auto zero) { moveColumn<decltype(zero), settled>(sort.values[c], move); });
}

// finishJob leaves a job in order, in the place to. Shared memory is free again
// after a further barrier.
template <bool stable>
PTXSORT_DEVICE void finishJob(const Sort& sort, Job job, Place to) {
  auto& bucket = shared<FinishShared<stable>>();
  const Move move{job.begin, striped<finishThreads, finishItems>(job.count), Place(job.place), to};
  const bool keepKeys = sort.keepKeys || to != Output;
  if (job.settled) {
    if (keepKeys) moveColumn<Key, true>(sort.keys, move);
    if (stable) moveValues<true>(sort, move);
    return;
  }

  const Key* keys = sort.keysAt(move.from) + move.begin;
  Ordinal items[finishItems];
  move.tile.load<Ordinal>(items, keys, keys[0]);
  if (stable) prefetchValues<finishThreads>(sort, move.from, move.begin, job.count);
  withOrdinal(stable ? sort.order : sort.order.injective(),
              [&](auto ordinal) { move.tile.each([&](int i) { items[i] = ordinal(Key(items[i])); }); });
  bucket.sort(items, move.tile);

  // Keys that their ordinals determine need not be read again.
  if (!stable || (keepKeys && sort.injective)) {
    withOrdinal(sort.order.injective(), [&](auto ordinal) {
      const JobTile tile = move.tile.anew();
      tile.each([&](int i) { tile.store(sort.keysAt(to), move.begin, i, ordinal.key(bucket.ordinal[tile.position(i)])); });
    });
  } else if (keepKeys) {
    moveColumn<Key, false>(sort.keys, move);
  }
  if (stable) moveValues<false>(sort, move);
}

// runLength is the keys in each run but the last, of a sort that has runs.
PTXSORT_DEVICE u32 runLength(const Sort& sort) { return divideUp(u32(sort.count), sort.runs); }

// finishJobs has the blocks of the grid share out the list of jobs, or the runs.
template <bool stable>
PTXSORT_DEVICE void finishJobs(const Sort& sort) {
  auto run = [&](u32 index) {
    u32 begin = index * runLength(sort);
    return Job{begin, lesser(runLength(sort), u32(sort.count) - begin), sort.start, false};
  };
  for (u32 index = blockIdx.x, jobs = sort.runs > 0 ? sort.runs : sort.progress->jobs; index < jobs; index += gridDim.x) {
    finishJob<stable>(sort, sort.runs > 0 ? run(index) : sort.jobs[index], sort.runs > 1 ? Spare : Output);
    __syncthreads();
  }
}

}  // namespace ptxsort::radix
