// The kernels of the radix sort, built once for each KEY_BITS. radix/sort.cuh
// says how they work together, and internal/gpu/radix launches them.
#include "common/dependent.cuh"
#include "radix/drain.cuh"
#include "radix/finish.cuh"
#include "radix/input_sample.cuh"
#include "radix/interleave.cuh"

using namespace ptxsort;
using namespace ptxsort::radix;

// Only the device knows how long a work list is, so below the first level a pass takes
// any grid. The arguments after its shared memory are its launch bounds.
#define PASS(name, Shared, ...)                    \
  PTXSORT_CONSTANT(name##_shared, sizeof(Shared)); \
  extern "C" __global__ void __launch_bounds__(__VA_ARGS__) name(const __grid_constant__ Sort sort, u32 level)

union AnySample {
  SampleShared sample;
  PlacingShared placing;
  AdoptionShared adoption;
};

// The first level's sample starts the sort.
PASS(sample, AnySample, partitionThreads, partitionBlocks) {
  awaitEarlierKernel();
  if (!sort.drainFollows) admitNextKernel();  // the drain's blocks would crowd
  if (level == 0) return sampleInput(sort);
  strideOver(sort.state->level[level].buckets(), [&](u32 item) {
    if (level > 1 || sort.censusLimit == 0 || !adoptCensus(sort, item)) sampleBucket(sort, level, item);
  });
}

template <bool census>
PTXSORT_DEVICE void countLevel(const Sort& sort, u32 level) {
  followEarlierKernel();
  strideOverChunks(sort, level, [&](const Chunk& chunk) { countChunk<soloHistogramThreads, census>(sort, chunk); });
}

PASS(histogram, HistogramShared, soloHistogramThreads, 1) { countLevel<false>(sort, level); }
PASS(census, CensusShared, soloHistogramThreads, 1) { countLevel<true>(sort, level); }

PASS(scan, ScanShared, partitionThreads, partitionBlocks) {
  followEarlierKernel();
  strideOver(sort.state->level[level].buckets(), [&](u32 item) { scanBucket(sort, level, item); });
}

// The first level's scatter takes a block for each share that it may have, and one that scans its only bucket.
template <class Scatter>
PTXSORT_DEVICE void scatterLevel(const Sort& sort, u32 level) {
  static_assert(sizeof(ScanShared) <= sizeof(Scatter));
  followEarlierKernel();
  if (level == 0 && blockIdx.x == sort.mostShares[0]) return scanBucket(sort, 0, 0);
  strideOverChunks(sort, level, [&](const Chunk& chunk) { shared<Scatter>().move(sort, chunk); });
}

PASS(scatter_unstable, UnstableScatter::Solo, partitionThreads, 1) { scatterLevel<UnstableScatter::Solo>(sort, level); }
PASS(scatter_stable, StableScatter::Solo, partitionThreads, 1) { scatterLevel<StableScatter::Solo>(sort, level); }
PASS(scatter_wide, WideScatter::Solo, partitionThreads, 1) { scatterLevel<WideScatter::Solo>(sort, level); }

PASS(drain, DrainShared, partitionThreads, partitionBlocks) {
  followEarlierKernel();
  drainLevels(sort, level);
}

#define FINISH(name, nt, stable)                                             \
  PTXSORT_CONSTANT(name##_shared, sizeof(Finish<nt, stable>::Shared));       \
  extern "C" __global__ void __launch_bounds__(nt, finishBlocks(nt, stable)) \
  name(const __grid_constant__ Sort sort, bool oversize) {                   \
    followEarlierKernel();                                                   \
    Finish<nt, stable>::all(sort, oversize);                                 \
  }

FINISH(finish_small_stable, smallFinishThreads, true)
FINISH(finish_small_unstable, smallFinishThreads, false)
FINISH(finish_large_stable, largeFinishThreads, true)
FINISH(finish_large_unstable, largeFinishThreads, false)
FINISH(finish_huge_stable, hugeFinishThreads, true)
FINISH(finish_huge_unstable, hugeFinishThreads, false)

PTXSORT_CONSTANT(interleave_shared, sizeof(InterleaveShared));
extern "C" __global__ void __launch_bounds__(32 * interleaveWarps) interleave(const __grid_constant__ Sort sort) {
  followEarlierKernel();
  interleaveRuns(sort);
}

// What the planner needs to know.
PTXSORT_CONSTANT(partition_blocks, partitionBlocks);
PTXSORT_CONSTANT(scatter_tile, partitionThreads * scatterItems);
PTXSORT_CONSTANT(wide_scatter_tile, partitionThreads * wideScatterItems);
PTXSORT_CONSTANT(job_items, finishItems);
PTXSORT_CONSTANT(small_job, smallFinishThreads * finishItems);
PTXSORT_CONSTANT(large_job, largeFinishThreads * finishItems);
PTXSORT_CONSTANT(huge_job, hugeFinishThreads * finishItems);
PTXSORT_CONSTANT(interleave_keys, interleaveKeys);
PTXSORT_CONSTANT(chunk_group, Table::group);
PTXSORT_CONSTANT(min_bins, minBins);
PTXSORT_CONSTANT(max_bins, maxBins);
PTXSORT_CONSTANT(max_levels, maxLevels);
PTXSORT_CONSTANT(max_parts, maxParts);
PTXSORT_CONSTANT(max_runs, maxRuns);
PTXSORT_CONSTANT(state_bytes, sizeof(State));
PTXSORT_CONSTANT(bucket_bytes, sizeof(Bucket));
PTXSORT_CONSTANT(extent_bytes, sizeof(Extent));
PTXSORT_CONSTANT(share_bytes, sizeof(Share));
PTXSORT_CONSTANT(placed_keys, placedKeys);
PTXSORT_CONSTANT(census_cells, censusCells);
PTXSORT_CONSTANT(job_bytes, sizeof(Job));
