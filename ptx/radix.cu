// The kernels of the radix sort, built once for each KEY_BITS. radix/sort.cuh
// says how they work together, and internal/gpu/radix launches them.
#include "common/dependent.cuh"
#include "radix/drain.cuh"
#include "radix/finish.cuh"
#include "radix/interleave.cuh"

using namespace ptxsort;
using namespace ptxsort::radix;

// Only the device knows how long a work list is, so a pass takes any grid.
#define PASS(name, Shared)                                                                             \
  PTXSORT_CONSTANT(name##_shared, sizeof(Shared));                                                     \
  PTXSORT_DEVICE void name##Pass(const Sort& sort, u32 level);                                         \
  extern "C" __global__ void __launch_bounds__(partitionThreads, partitionBlocks)                      \
  name(const __grid_constant__ Sort sort, u32 level) { followEarlierKernel(), name##Pass(sort, level); } \
  PTXSORT_DEVICE void name##Pass(const Sort& sort, u32 level)

union SampleOrAdopt {
  SampleShared sample;
  AdoptionShared adoption;
};

// The first level's sample takes one block, and starts the sort.
PASS(sample, SampleOrAdopt) {
  if (level == 0) return sampleInput(sort);
  strideOver(sort.state->level[level].buckets, [&](u32 item) {
    if (level > 1 || sort.censusLimit == 0 || !adoptCensus(sort, item)) sampleBucket(sort, level, item, sort.bucket(level, item));
  });
}

PASS(histogram, HistogramShared) {
  strideOver(sort.state->level[level].chunks, [&](u32 item) { countChunk<false>(sort, level, item); });
}

PASS(census, CensusShared) {
  strideOver(sort.state->level[level].chunks, [&](u32 item) { countChunk<true>(sort, level, item); });
}

PASS(scan, ScanShared) {
  strideOver(sort.state->level[level].buckets, [&](u32 item) { scanBucket(sort, level, item); });
}

#define SCATTER(name, Scatter)                                                                \
  PTXSORT_CONSTANT(name##_shared, sizeof(Scatter));                                           \
  extern "C" __global__ void __launch_bounds__(partitionThreads, 1)                           \
  name(const __grid_constant__ Sort sort, u32 level) {                                        \
    followEarlierKernel();                                                                    \
    const u32 chunks = sort.state->level[level].chunks;                                       \
    strideOver(chunks, [&](u32 item) { shared<Scatter>().move(sort, {sort, level, item}); }); \
  }

SCATTER(scatter_unstable, UnstableScatter::Solo)
SCATTER(scatter_stable, StableScatter::Solo)
SCATTER(scatter_wide, WideScatter::Solo)

PASS(drain, DrainShared) { drainLevels(sort, level); }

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

PTXSORT_CONSTANT(interleave_shared, sizeof(InterleaveShared));
extern "C" __global__ void __launch_bounds__(32 * interleaveWarps) interleave(const __grid_constant__ Sort sort) {
  followEarlierKernel();
  interleaveRuns(sort);
}

// What the planner needs to know.
PTXSORT_CONSTANT(partition_blocks, partitionBlocks);
PTXSORT_CONSTANT(scatter_tile, partitionThreads * scatterItems);
PTXSORT_CONSTANT(wide_scatter_tile, partitionThreads * wideScatterItems);
PTXSORT_CONSTANT(small_job, smallFinishThreads * finishItems);
PTXSORT_CONSTANT(large_job, largeFinishThreads * finishItems);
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
PTXSORT_CONSTANT(census_cells, censusCells);
PTXSORT_CONSTANT(job_bytes, sizeof(Job));
