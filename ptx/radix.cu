// The kernels of the radix sort, built once for each KEY_BITS. radix/sort.cuh
// says how they work together, and package radix launches them.
//
// Only the device knows how long a work list is, so a kernel takes any grid and
// strides over its list.
#include "common/export.cuh"
#include "radix/drain.cuh"
#include "radix/finish.cuh"
#include "radix/interleave.cuh"

using namespace ptxsort;
using namespace ptxsort::radix;

template <class Work>
PTXSORT_DEVICE void strideOver(const Sort& sort, u32 level, Pass pass, Work work) {
  for (u32 item = blockIdx.x, items = sort.progress->level[level].items(pass); item < items; item += gridDim.x) {
    work(item);
    __syncthreads();
  }
}

// The first level's sample takes one block, and starts the sort.
extern "C" __global__ void __launch_bounds__(partitionThreads, partitionBlocks)
sample(const __grid_constant__ Sort sort, u32 level) {
  if (level == 0) sampleInput(sort);
  else strideOver(sort, level, Sample, [&](u32 segment) { sampleSegment(sort, level, segment, sort.segment(level, segment)); });
}

extern "C" __global__ void __launch_bounds__(partitionThreads, partitionBlocks)
histogram(const __grid_constant__ Sort sort, u32 level) {
  strideOver(sort, level, Histogram, [&](u32 chunk) { countChunk(sort, level, chunk); });
}

extern "C" __global__ void __launch_bounds__(partitionThreads, partitionBlocks)
scan(const __grid_constant__ Sort sort, u32 level) {
  strideOver(sort, level, Scan, [&](u32 segment) { scanSegment(sort, level, segment); });
}

extern "C" __global__ void __launch_bounds__(partitionThreads, partitionBlocks)
scatter_stable(const __grid_constant__ Sort sort, u32 level) {
  strideOver(sort, level, Scatter, [&](u32 span) { scatterSpan<true>(sort, level, span); });
}

extern "C" __global__ void __launch_bounds__(partitionThreads, partitionBlocks)
scatter_unstable(const __grid_constant__ Sort sort, u32 level) {
  strideOver(sort, level, Scatter, [&](u32 span) { scatterSpan<false>(sort, level, span); });
}

extern "C" __global__ void __launch_bounds__(partitionThreads, partitionBlocks)
drain(const __grid_constant__ Sort sort, u32 level) {
  drainLevels(sort, level);
}

extern "C" __global__ void __launch_bounds__(finishThreads, finishStableBlocks)
finish_stable(const __grid_constant__ Sort sort) {
  finishJobs<true>(sort);
}

extern "C" __global__ void __launch_bounds__(finishThreads, finishUnstableBlocks)
finish_unstable(const __grid_constant__ Sort sort) {
  finishJobs<false>(sort);
}

extern "C" __global__ void __launch_bounds__(interleaveThreads)
interleave(const __grid_constant__ Sort sort) {
  if (u32 at = blockIdx.x * interleaveThreads + threadIdx.x; at < sort.count) interleaveElement(sort, at);
}

PTXSORT_CONSTANT(sample_shared, sizeof(SampleShared));
PTXSORT_CONSTANT(histogram_shared, sizeof(HistogramShared));
PTXSORT_CONSTANT(scan_shared, sizeof(ScanShared));
PTXSORT_CONSTANT(scatter_stable_shared, sizeof(StableShared));
PTXSORT_CONSTANT(scatter_unstable_shared, sizeof(UnstableShared));
PTXSORT_CONSTANT(drain_shared, sizeof(DrainShared));
PTXSORT_CONSTANT(finish_stable_shared, sizeof(FinishShared<true>));
PTXSORT_CONSTANT(finish_unstable_shared, sizeof(FinishShared<false>));

PTXSORT_CONSTANT(partition_blocks, partitionBlocks);
PTXSORT_CONSTANT(stable_tile, stableTile);
PTXSORT_CONSTANT(unstable_tile, unstableTile);
PTXSORT_CONSTANT(job_capacity, jobCapacity);
PTXSORT_CONSTANT(min_bins, minBins);
PTXSORT_CONSTANT(max_bins, maxBins);
PTXSORT_CONSTANT(max_levels, maxLevels);
PTXSORT_CONSTANT(max_runs, maxRuns);
PTXSORT_CONSTANT(progress_bytes, sizeof(Progress));
PTXSORT_CONSTANT(segment_bytes, sizeof(Segment));
PTXSORT_CONSTANT(job_bytes, sizeof(Job));
