// The finish: a block sorts one job's keys in shared memory, and writes them and
// their values in that order.
#pragma once
#include "bucket.cuh"

namespace ptxsort::radix {

// runLength is the keys in each run but the last, of a sort that has runs.
PTXSORT_DEVICE u32 runLength(const Sort& sort) { return divideUp(u32(sort.count), sort.runs); }

template <int nt, bool stable>
struct Finish {
  static constexpr int vt = finishItems;
  using Shared = BucketSort<nt, vt, stable>;

  // all has the blocks of the grid share out a list of jobs, or the runs.
  PTXSORT_DEVICE static void all(const Sort& sort, bool oversize) {
    auto run = [&](u32 index) {
      u32 begin = index * runLength(sort);
      return Job{begin, lesser(runLength(sort), u32(sort.count) - begin), sort.start, false};
    };
    const Job* list = oversize ? sort.oversizeJobs : sort.jobs;
    const u32 jobs = sort.runs > 0 ? sort.runs : oversize ? sort.progress->oversizeJobs : sort.progress->jobs;
    for (u32 index = blockIdx.x; index < jobs; index += gridDim.x) {
      const Job job = sort.runs > 0 ? run(index) : list[index];
      const Finish finish{sort, job.begin, striped<nt, vt>(job.count), Place(job.place), sort.runs > 1 ? Spare : Output};
      if (job.settled) finish.copy();
      else finish.sortAndMove();
      __syncthreads();
    }
  }

  const Sort& sort;
  u64 begin;
  Tile<vt, nt> tile;
  Place from, to;

  PTXSORT_DEVICE bool keepKeys() const { return !stable || sort.keepKeys || to != Output; }

  PTXSORT_DEVICE void copy() const {
    if (keepKeys()) move<Key, false>(sort.keys);
    moveValues<false>();
  }

  PTXSORT_DEVICE void sortAndMove() const {
    auto& bucket = shared<Shared>();
    const Key* keys = sort.keysAt(from) + begin;
    Ordinal items[vt];
    tile.template load<Ordinal>(items, keys, keys[0]);
    withOrdinal(stable ? sort.order : sort.order.injective(),
                [&](auto ordinal) { tile.each([&](int i) { items[i] = ordinal(Key(items[i])); }); });
    bucket.sort(items, tile);

    // Keys that their ordinals determine need not be read again.
    if (keepKeys() && (!stable || sort.injective)) {
      Key key[vt];
      withOrdinal(sort.order.injective(),
                  [&](auto ordinal) { tile.each([&](int i) { key[i] = ordinal.key(bucket.ordinal[tile.position(i)]); }); });
      tile.store(sort.keysAt(to) + begin, key);
    } else if (keepKeys()) {
      move<Key, true>(sort.keys);
    }
    moveValues<true>();
  }

  template <bool permute>
  PTXSORT_DEVICE void moveValues() const {
    if (!stable || sort.values.size == 0) return;
    withElement(sort.values.size, [&](auto zero) { move<decltype(zero), permute>(sort.values); });
  }

  // move moves the job's part of a column. To permute it, by the sources that the
  // bucket sort left, takes barriers.
  template <class T, bool permute>
  PTXSORT_DEVICE void move(const Column& column) const {
    T element[vt];
    loadColumn(element, column, from, begin, tile.anew());
    if constexpr (permute) {
      auto& bucket = shared<Shared>();
      T* stage = reinterpret_cast<T*>(bucket.stage);
      __syncthreads();
      tile.each([&](int i) { stage[tile.position(i)] = element[i]; });
      __syncthreads();
      tile.each([&](int i) { element[i] = stage[bucket.source[tile.position(i)]]; });
    }
    tile.store(static_cast<T*>(column.at[to]) + begin, element);
  }
};

}  // namespace ptxsort::radix
