// A block of THREADS for whole segments. A block costs nearly the same however few keys it
// has, so these sizes fill the gaps between those of the radix sort's finish. They are
// built only for keys of up to 32 bits, which keeps the images small.
#define KEY_BITS 32
#include "block/bucket_sort.cuh"
#include "common/dependent.cuh"
#include "segments/rows.cuh"

using namespace ptxsort;
using namespace ptxsort::segments;

// The planner takes none that is larger than the finish's largest.
constexpr int nt = lesser(THREADS, hugeFinishThreads);

// sortJobs has the blocks of any grid take a list of whole segments.
template <bool stable>
PTXSORT_DEVICE void sortJobs(const Sort& sort, const Job* jobs, u32 count) {
  constexpr int vt = finishItems;
  using Sorter = BucketSort<Key, nt, vt, stable>;
  auto& sorter = shared<Sorter>();
  strideOver(count, [&](u32 index) {
    const Job job = jobs[index];
    const Rows<Sorter::stride, vt> rows{sort, job.begin, striped<Sorter::stride, vt>(job.count)};
    Ordinal items[vt];
    rows.load(items);
    rows.toOrdinals(items);
    sorter.sort(items, rows.tile);
    rows.template store<stable>([&](int i) { return sorter.ordinal[rows.tile.position(i)]; },
                                [&](int i) { return sorter.source[rows.tile.position(i)]; }, sorter.stage);
  });
}

#define JOBS(name, isStable)                                                           \
  PTXSORT_CONSTANT(name##_shared, sizeof(BucketSort<Key, nt, finishItems, isStable>)); \
  extern "C" __global__ void __launch_bounds__(nt, mediumBlocks(nt))                   \
  name(const __grid_constant__ Sort sort, const Job* jobs, const u32* count) {         \
    followEarlierKernel();                                                             \
    sortJobs<isStable>(sort, jobs, *count);                                            \
  }

JOBS(stable, true)
JOBS(unstable, false)
