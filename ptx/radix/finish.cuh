// The finish: a block sorts one job's keys in shared memory, and writes them and
// their values in that order. A block that has one part of a job sorts that, and
// leaves gaps for the other parts' keys, so it waits for no other block.
#pragma once
#include "../block/bucket_sort.cuh"
#include "sort.cuh"

namespace ptxsort::radix {

// runLength is the keys in each run but the last, of a sort that has runs.
PTXSORT_DEVICE u32 runLength(const Sort& sort) { return divideUp(u32(sort.count), sort.runs); }

template <int nt, bool stable>
struct Finish {
  static constexpr int vt = finishItems;
  using Shared = BucketSort<Key, nt, vt, stable>;
  static constexpr u32 stride = Shared::stride;

  // all has the blocks of the grid take a list of jobs, or the runs.
  PTXSORT_DEVICE static void all(const Sort& sort, bool oversize) {
    const Job* list = oversize ? sort.oversizeJobs : sort.jobs;
    const u32 jobs = sort.runs > 0 ? sort.runs : oversize ? sort.state->oversizeJobs : sort.state->jobs;
    strideOver(jobs, [&](u32 index) {
      const Finish finish = sort.runs > 0 ? ofRun(sort, index) : ofJob(sort, list[index], oversize ? sort.oversizeLimit : sort.jobLimit);
      if (!finish.sorted) finish.sortKeys();
      if (finish.others == 0) finish.write();
      else finish.writePart();
    });
  }

  const Sort& sort;
  u64 begin;
  Tile<vt, stride> tile;
  Place from, to;
  bool sorted;
  u32 earlier, others;  // the keys of the job's parts before this one, and of all but this one

  PTXSORT_DEVICE static Finish ofRun(const Sort& sort, u32 index) {
    const u32 begin = index * runLength(sort), count = lesser(runLength(sort), u32(sort.count) - begin);
    return {sort, begin, striped<stride, vt>(count), sort.start, sort.runs > 1 ? Spare : Output};
  }

  PTXSORT_DEVICE static Finish ofJob(const Sort& sort, Job job, u32 limit) {
    const u32 all = job.count, length = all <= limit ? all : divideUp(all, divideUp(all, limit));
    const u32 earlier = job.part * length, count = lesser(length, all - earlier);
    return {sort, job.begin + earlier, striped<stride, vt>(count), Place(job.place), Output, bool(job.sorted), earlier, all - count};
  }

  PTXSORT_DEVICE void sortKeys() const {
    const Key* keys = sort.keysAt(from) + begin;
    Ordinal items[vt];
    tile.template load<Ordinal>(items, keys, keys[0]);
    withOrdinal<Key>(stable ? sort.order : sort.order.injective<Key>(),
                [&](auto ordinal) { tile.each([&](int i) { items[i] = ordinal(Key(items[i])); }); });
    shared<Shared>().sort(items, tile);
  }

  // write writes the keys and values, in the order that sortKeys left if it ran.
  PTXSORT_DEVICE void write() const {
    const bool keepKeys = !stable || sort.keepKeys || to != Output;
    // Keys that their ordinals determine need not be read again.
    if (keepKeys && !sorted && (!stable || sort.injective)) {
      Key key[vt];
      withOrdinal<Key>(sort.order.injective<Key>(),
                  [&](auto ordinal) { tile.each([&](int i) { key[i] = ordinal.key(shared<Shared>().ordinal[tile.position(i)]); }); });
      tile.store(sort.keysAt(to) + begin, key);
    } else if (keepKeys) {
      move<Key>(sort.keys, stable && !sorted);
    }
    if (stable && sort.values.size > 0) withElement(sort.values.size, [&](auto zero) { move<decltype(zero)>(sort.values, !sorted); });
  }

  // move moves the job's range of a column. To permute it, by the sources that the
  // bucket sort left, takes barriers.
  template <class T>
  PTXSORT_DEVICE void move(const Column& column, bool permute) const {
    T element[vt];
    loadColumn(element, column, from, begin, tile.fresh());
    auto& sorter = shared<Shared>();
    if (permute) tile.permute(element, [&](int i) { return sorter.source[tile.position(i)]; }, sorter.stage);
    tile.store(static_cast<T*>(column.at[to]) + begin, element);
  }

  // writePart writes them for one part of a job. It holds barriers.
  PTXSORT_DEVICE void writePart() const {
    auto& sorter = shared<Shared>();
    countOthers();
    auto spread = [&](auto* output, auto elementAt) {
#pragma unroll 1
      for (u32 first = threadIdx.x; first < tile.count; first += partItems * nt) {
        decltype(elementAt(0)) element[partItems];
        auto at = [&](int i) { return lesser(first + i * nt, tile.count - 1); };
        unrolled<partItems>([&](int i) { element[i] = elementAt(at(i)); });
        unrolled<partItems>([&](int i) {
          const Halves between{sorter.bin[at(i)]};
          if (first + i * nt < tile.count) output[at(i) + between.low() + between.high()] = element[i];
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
          spread(static_cast<T*>(column.at[Output]) + begin - earlier, [&](u32 at) { return input[sorter.source[at]]; });
        });
      }
    } else {
      spread(sort.keysAt(Output) + begin - earlier, [&](u32 at) {
        Key key;
        withOrdinal<Key>(sort.order.injective<Key>(), [&](auto ordinal) { key = ordinal.key(sorter.ordinal[at]); });
        return key;
      });
    }
  }

  // countOthers looks up each key of the other parts among this one's. The halves of a bin
  // then add up to how many go before the entry at its position. It ends with a barrier.
  PTXSORT_DEVICE void countOthers() const {
    auto& sorter = shared<Shared>();
    const Key* keys = sort.keysAt(Spare) + begin - earlier;
    tile.each([&](int i) { sorter.bin[tile.position(i)] = 0; });
    __syncthreads();
#pragma unroll 1
    for (u32 first = threadIdx.x; first < others; first += partItems * nt) {
      Ordinal theirs[partItems];
      u32 before[partItems] = {};
      unrolled<partItems>([&](int i) {
        const u32 other = lesser(first + i * nt, others - 1);
        theirs[i] = keys[other < earlier ? other : other + tile.count];
      });
      withOrdinal<Key>(sort.order, [&](auto ordinal) { unrolled<partItems>([&](int i) { theirs[i] = ordinal(Key(theirs[i])); }); });
#pragma unroll 1
      for (u32 places = tile.count + 1; places > 1; places -= places / 2)
        unrolled<partItems>([&](int i) {
          const Ordinal mine = sorter.ordinal[before[i] + places / 2 - 1];
          if ((mine < theirs[i]) | ((mine == theirs[i]) & (first + i * nt >= earlier))) before[i] += places / 2;
        });
      unrolled<partItems>([&](int i) {
        if (first + i * nt < others && before[i] < tile.count) atomicAdd(&sorter.bin[before[i]], 1u);
      });
    }
    __syncthreads();
    sorter.accumulate();
    __syncthreads();
  }
};

}  // namespace ptxsort::radix
