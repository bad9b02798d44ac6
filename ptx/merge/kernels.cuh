// The merge kernels for ptxsort::merge::Order, which the includer has defined.
#pragma once
#include "../common/export.cuh"
#include "agent.cuh"

namespace ptxsort::merge {
using Merging = MergeShape<sizeof(Order::Element)>;
using TwoWayMerger = TwoWay<Order, Merging>;
using FourWayMerger = FourWay<Order, Merging>;
}  // namespace ptxsort::merge

PTXSORT_CONSTANT(format, ptxsort::merge::formatVersion);
PTXSORT_CONSTANT(element_bytes, sizeof(ptxsort::merge::Order::Element));
PTXSORT_CONSTANT(merge_tile, ptxsort::merge::Merging::tile);
PTXSORT_CONSTANT(merge_tile_with_values, ptxsort::merge::Merging::indirectTile);
PTXSORT_CONSTANT(resident_blocks, ptxsort::merge::Merging::residentBlocks);
PTXSORT_CONSTANT(split_two_tiles, ptxsort::merge::pairSplitsPerBlock);
PTXSORT_CONSTANT(split_four_tiles, ptxsort::merge::passSplitsPerBlock);
PTXSORT_CONSTANT(merge_two_shared, sizeof(ptxsort::merge::TwoWayMerger));
PTXSORT_CONSTANT(merge_four_shared, sizeof(ptxsort::merge::FourWayMerger));

extern "C" __global__ void __launch_bounds__(ptxsort::merge::searchThreads)
split_two(const __grid_constant__ ptxsort::merge::Pair pair) {
  ptxsort::merge::splitPair<ptxsort::merge::Order>(pair);
}

extern "C" __global__ void __launch_bounds__(ptxsort::merge::Merging::nt, ptxsort::merge::Merging::residentBlocks)
merge_two(const __grid_constant__ ptxsort::merge::Pair pair) {
  ptxsort::shared<ptxsort::merge::TwoWayMerger>().run(pair);
}

extern "C" __global__ void __launch_bounds__(ptxsort::merge::searchThreads)
split_four(const __grid_constant__ ptxsort::merge::Pass pass) {
  ptxsort::merge::splitPass<ptxsort::merge::Order>(pass);
}

extern "C" __global__ void __launch_bounds__(ptxsort::merge::Merging::nt, ptxsort::merge::Merging::residentBlocks)
merge_four(const __grid_constant__ ptxsort::merge::Pass pass) {
  ptxsort::shared<ptxsort::merge::FourWayMerger>().run(pass);
}
