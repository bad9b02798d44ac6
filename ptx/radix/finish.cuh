// The finish: a block sorts one job's keys in shared memory, and writes them and
// their values to Output.
#pragma once
#include "bucket.cuh"

namespace ptxsort::radix {

// moveColumn writes a job's part of a column to Output, in the order that the
// bucket sort left in its sources. It starts with a barrier.
template <class T>
PTXSORT_DEVICE void moveColumn(const Column& column, Job job, JobTile tile) {
  auto& bucket = shared<BucketSort<true>>();
  T *stage = reinterpret_cast<T*>(bucket.stage), *out = static_cast<T*>(column.at[Output]);
  T element[finishItems];
  loadColumn(element, column, job.place, job.begin, tile);
  __syncthreads();
  tile.each([&](int i) { stage[tile.position(i)] = element[i]; });
  __syncthreads();
  tile = tile.anew();
  tile.each([&](int i) { tile.store(out, job.begin, i, stage[bucket.source[tile.position(i)]]); });
}

// finishJob sorts one job. Shared memory is free again after a further barrier.
template <bool stable>
PTXSORT_DEVICE void finishJob(const Sort& sort, Job job) {
  auto& bucket = shared<BucketSort<stable>>();
  JobTile tile = striped<finishThreads, finishItems>(job.count);
  const Key* keys = sort.keysAt(job.place) + job.begin;

  Ordinal items[finishItems];
  tile.load<Ordinal>(items, keys, keys[0]);
  if (stable) prefetchValues<finishThreads>(sort, job.place, job.begin, job.count);
  withOrdinal(stable ? sort.order : sort.order.injective(),
              [&](auto ordinal) { tile.each([&](int i) { items[i] = ordinal(Key(items[i])); }); });
  bucket.sort(items, tile);

  // Keys that their ordinals determine need not be read again.
  if (!stable || (sort.keepKeys && sort.injective))
    withOrdinal(sort.order.injective(), [&](auto ordinal) {
      tile = tile.anew();
      tile.each([&](int i) { tile.store(sort.keysAt(Output), job.begin, i, ordinal.key(bucket.ordinal[tile.position(i)])); });
    });

  if constexpr (stable) {
    if (sort.keepKeys && !sort.injective) moveColumn<Key>(sort.keys, job, tile);
#pragma unroll 1
    for (u32 c = 0; c < sort.valueColumns; c++)
      withElement(sort.values[c].size, [&](auto zero) { moveColumn<decltype(zero)>(sort.values[c], job, tile); });
  }
}

// finishJobs has the blocks of the grid share out all the jobs. An input that
// fits one job has no work lists.
template <bool stable>
PTXSORT_DEVICE void finishJobs(const Sort& sort) {
  const bool alone = sort.count <= sort.jobLimit;
  for (u32 job = blockIdx.x, jobs = alone ? 1 : sort.progress->jobs; job < jobs; job += gridDim.x) {
#if FPF
    if (threadIdx.x < 32 && job + FPF < jobs) {
      Job later = sort.jobs[job + FPF];
      prefetch<finishThreads>(sort.keysAt(later.place) + later.begin, later.count * sizeof(Key));
    }
#endif
    finishJob<stable>(sort, alone ? Job{0, u32(sort.count), sort.start} : sort.jobs[job]);
    __syncthreads();
  }
}

}  // namespace ptxsort::radix
