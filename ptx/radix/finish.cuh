// The finish: a block sorts one job's keys in shared memory, and writes them and
// their values in that order. A block that has one part of a job sorts that, and
// leaves gaps for the other parts' keys, so it waits for no other block.
#pragma once
#include "bucket.cuh"

namespace ptxsort::radix {

// runLength is the keys in each run but the last, of a sort that has runs.
PTXSORT_DEVICE u32 runLength(const Sort& sort) { return divideUp(u32(sort.count), sort.runs); }

// partLength is the keys in each part but the last, of a job that has parts.
PTXSORT_DEVICE u32 partLength(u32 count, u32 jobLimit) { return divideUp(count, divideUp(count, jobLimit)); }

template <int nt, bool stable>
struct Finish {
  static constexpr int vt = finishItems;
  static constexpr u32 stride = stable ? 32 : nt;  // as BucketSort prefers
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
      const u32 length = oversize || job.count <= sort.jobLimit ? u32(job.count) : partLength(job.count, sort.jobLimit);
      const u32 earlier = job.part * length, count = lesser(length, u32(job.count) - earlier);
      const Finish finish{sort, job.begin + earlier, striped<stride, vt>(count), Place(job.place), sort.runs > 1 ? Spare : Output};
      if (!job.settled) finish.sortKeys();
      if (count == job.count) finish.write(!job.settled);
      else finish.writePart(earlier, job.count - count);
      __syncthreads();
    }
  }

  const Sort& sort;
  u64 begin;
  Tile<vt, stride> tile;
  Place from, to;

  PTXSORT_DEVICE void sortKeys() const {
    const Key* keys = sort.keysAt(from) + begin;
    Ordinal items[vt];
    tile.template load<Ordinal>(items, keys, keys[0]);
    withOrdinal(stable ? sort.order : sort.order.injective(),
                [&](auto ordinal) { tile.each([&](int i) { items[i] = ordinal(Key(items[i])); }); });
    shared<Shared>().sort(items, tile);
  }

  // write writes the keys and values, in the order that sortKeys left if it ran.
  PTXSORT_DEVICE void write(bool sorted) const {
    const bool keepKeys = !stable || sort.keepKeys || to != Output;
    // Keys that their ordinals determine need not be read again.
    if (keepKeys && sorted && (!stable || sort.injective)) {
      Key key[vt];
      withOrdinal(sort.order.injective(),
                  [&](auto ordinal) { tile.each([&](int i) { key[i] = ordinal.key(shared<Shared>().ordinal[tile.position(i)]); }); });
      tile.store(sort.keysAt(to) + begin, key);
    } else if (keepKeys) {
      move<Key>(sort.keys, stable && sorted);
    }
    if (stable && sort.values.size > 0) withElement(sort.values.size, [&](auto zero) { move<decltype(zero)>(sort.values, sorted); });
  }

  // move moves the job's stretch of a column. To permute it, by the sources that the
  // bucket sort left, takes barriers.
  template <class T>
  PTXSORT_DEVICE void move(const Column& column, bool permute) const {
    T element[vt];
    loadColumn(element, column, from, begin, tile.anew());
    if (permute) {
      auto& bucket = shared<Shared>();
      T* stage = reinterpret_cast<T*>(bucket.stage);
      __syncthreads();
      tile.each([&](int i) { stage[tile.position(i)] = element[i]; });
      __syncthreads();
      tile.each([&](int i) { element[i] = stage[bucket.source[tile.position(i)]]; });
    }
    tile.store(static_cast<T*>(column.at[to]) + begin, element);
  }

  // writePart writes one part of a job, given how many keys the parts before it
  // have, and all the others together. It holds barriers.
  PTXSORT_DEVICE void writePart(u32 earlier, u32 others) const {
    auto& bucket = shared<Shared>();
    countOthers(earlier, others);
    auto spread = [&](auto* output, auto elementAt) {
#pragma unroll 1
      for (u32 first = threadIdx.x; first < tile.count; first += partItems * nt) {
        decltype(elementAt(0)) element[partItems];
        auto at = [&](int i) { return lesser(first + i * nt, tile.count - 1); };
        unrolled<partItems>([&](int i) { element[i] = elementAt(at(i)); });
        unrolled<partItems>([&](int i) {
          if (first + i * nt < tile.count) output[at(i) + bucket.bin[at(i) + 1]] = element[i];
        });
      }
    };
    if constexpr (stable) {
#pragma unroll 1
      for (int keys = 0; keys < 2; keys++) {
        const Column& column = keys ? sort.keys : sort.values;
        if (keys ? !sort.keepKeys : column.size == 0) continue;
        withElement(column.size, [&](auto zero) {
          using T = decltype(zero);
          const T* input = static_cast<const T*>(column.at[Spare]) + begin;
          spread(static_cast<T*>(column.at[Output]) + begin - earlier, [&](u32 at) { return input[bucket.source[at]]; });
        });
      }
    } else {
      spread(sort.keysAt(Output) + begin - earlier, [&](u32 at) {
        Key key;
        withOrdinal(sort.order.injective(), [&](auto ordinal) { key = ordinal.key(bucket.ordinal[at]); });
        return key;
      });
    }
  }

  // countOthers looks up each key of the other parts among this one's. It leaves in
  // bin[at + 1] how many go before the entry at a position, and ends with a barrier.
  PTXSORT_DEVICE void countOthers(u32 earlier, u32 others) const {
    auto& bucket = shared<Shared>();
    const Key* keys = sort.keysAt(Spare) + begin - earlier;
    tile.each([&](int i) { bucket.bin[tile.position(i)] = 0; });
    __syncthreads();
#pragma unroll 1
    for (u32 first = threadIdx.x; first < others; first += partItems * nt) {
      Ordinal theirs[partItems];
      u32 before[partItems] = {};
      unrolled<partItems>([&](int i) {
        const u32 other = lesser(first + i * nt, others - 1);
        theirs[i] = keys[other < earlier ? other : other + tile.count];
      });
      withOrdinal(sort.order, [&](auto ordinal) { unrolled<partItems>([&](int i) { theirs[i] = ordinal(Key(theirs[i])); }); });
#pragma unroll 1
      for (u32 places = tile.count + 1; places > 1; places -= places / 2)
        unrolled<partItems>([&](int i) {
          const Ordinal mine = bucket.ordinal[before[i] + places / 2 - 1];
          if ((mine < theirs[i]) | ((mine == theirs[i]) & (first + i * nt >= earlier))) before[i] += places / 2;
        });
      unrolled<partItems>([&](int i) {
        if (first + i * nt < others && before[i] < tile.count) atomicAdd(&bucket.bin[before[i]], 1u);
      });
    }
    __syncthreads();
    bucket.accumulate();
    __syncthreads();
  }
};

}  // namespace ptxsort::radix
