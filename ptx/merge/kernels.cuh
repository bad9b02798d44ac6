// The merge kernels for ptxsort::merge::Order, which the includer has defined.
#pragma once
#include "../common/export.cuh"
#include "agent.cuh"

namespace ptxsort::merge {
using Merging = MergeShape<sizeof(Order::Element)>;
using Merger = Agent<Order, Merging>;
}  // namespace ptxsort::merge

PTXSORT_CONSTANT(format, ptxsort::merge::formatVersion);
PTXSORT_CONSTANT(element_bytes, sizeof(ptxsort::merge::Order::Element));
PTXSORT_CONSTANT(merge_tile, ptxsort::merge::Merging::tile);
PTXSORT_CONSTANT(merge_tile_with_values, ptxsort::merge::Merging::indirectTile);
PTXSORT_CONSTANT(merge_tiles_shared, sizeof(ptxsort::merge::Merger));

extern "C" __global__ void __launch_bounds__(ptxsort::merge::searchThreads)
find_splits(const __grid_constant__ ptxsort::merge::Pass pass) {
  ptxsort::merge::findSplits<ptxsort::merge::Order>(pass);
}

extern "C" __global__ void __launch_bounds__(ptxsort::merge::Merging::nt, ptxsort::merge::Merging::residentBlocks)
merge_tiles(const __grid_constant__ ptxsort::merge::Pass pass) {
  ptxsort::shared<ptxsort::merge::Merger>().mergeTile(pass);
}
