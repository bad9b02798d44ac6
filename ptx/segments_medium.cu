// More sizes of block for whole segments. A block costs nearly the same however few keys it
// has, so these fill the gaps between those of the radix sort's finish. They are
// built only for keys of up to 32 bits, which keeps the images small.
#define KEY_BITS 32
#include "block/bucket_sort.cuh"
#include "common/dependent.cuh"
#include "segments/rows.cuh"

using namespace ptxsort;
using namespace ptxsort::segments;

// sortJobs has the blocks of any grid take a list of whole segments.
template <int nt, bool stable>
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

#define JOBS(name, nt, stable)                                                       \
  PTXSORT_CONSTANT(name##_shared, sizeof(BucketSort<Key, nt, finishItems, stable>)); \
  extern "C" __global__ void __launch_bounds__(nt, mediumBlocks(nt))                 \
  name(const __grid_constant__ Sort sort, const Job* jobs, const u32* count) {       \
    followEarlierKernel();                                                           \
    sortJobs<nt, stable>(sort, jobs, *count);                                        \
  }

// Kernels are named for their threads. The planner takes none that is larger than the
// finish's largest, so in the portable tuning those only have to fit.
#define SIZE(threads)                                              \
  JOBS(stable##threads, lesser(threads, hugeFinishThreads), true)  \
  JOBS(unstable##threads, lesser(threads, hugeFinishThreads), false)

SIZE(96)
SIZE(160)
SIZE(384)
SIZE(576)
