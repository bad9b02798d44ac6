// The merge kernels for ptxsort::merge::Order, which the includer has defined.
#pragma once
#include "../common/export.cuh"
#include "agent.cuh"

namespace ptxsort::merge {

using Merging = MergeShape<sizeof(Order::Element)>;
using TwoWayMerger = TwoWay<Order, Merging>;
using FourWayMerger = FourWay<Order, Merging>;

PTXSORT_CONSTANT(format, formatVersion);
PTXSORT_CONSTANT(element_bytes, sizeof(Order::Element));
PTXSORT_CONSTANT(merge_tile, Merging::tile);
PTXSORT_CONSTANT(merge_tile_with_values, Merging::indirectTile);
PTXSORT_CONSTANT(resident_blocks, Merging::residentBlocks);
PTXSORT_CONSTANT(split_two_tiles, pairSplitsPerBlock);
PTXSORT_CONSTANT(split_four_tiles, passSplitsPerBlock);
PTXSORT_CONSTANT(merge_two_shared, sizeof(TwoWayMerger));
PTXSORT_CONSTANT(merge_four_shared, sizeof(FourWayMerger));

extern "C" __global__ void __launch_bounds__(searchThreads)
split_two(const __grid_constant__ Pair pair) { splitPair<Order>(pair); }

extern "C" __global__ void __launch_bounds__(Merging::nt, Merging::residentBlocks)
merge_two(const __grid_constant__ Pair pair) { shared<TwoWayMerger>().run(pair); }

extern "C" __global__ void __launch_bounds__(searchThreads)
split_four(const __grid_constant__ Pass pass) { splitPass<Order>(pass); }

extern "C" __global__ void __launch_bounds__(Merging::nt, Merging::residentBlocks)
merge_four(const __grid_constant__ Pass pass) { shared<FourWayMerger>().run(pass); }

}  // namespace ptxsort::merge
