// The kernels on sorted keys of KEY_BITS bits, which internal/gpu/sorted launches.
#include "common/export.cuh"
#include "sorted/groups.cuh"
#include "sorted/join.cuh"
#include "sorted/search.cuh"
#include "sorted/sets.cuh"

using namespace ptxsort;
using namespace ptxsort::sorted;

#define KERNEL(name, sharedBytes, ...)          \
  PTXSORT_CONSTANT(name##_shared, sharedBytes); \
  extern "C" __global__ void __launch_bounds__(__VA_ARGS__) name

KERNEL(find_groups, sizeof(NeighbourTile), groupsThreads, groupsResident)(const __grid_constant__ Groups groups) { findGroups(groups); }
KERNEL(find_descent, sizeof(NeighbourTile), groupsThreads, groupsResident)(Input input, Order order, void* until) {
  findDescent(input, order, static_cast<u64*>(until));
}

KERNEL(split_sets, 0, splitThreads)(const __grid_constant__ Sets sets) { splitSets(sets); }
KERNEL(combine_sets, sizeof(SetsTile), setsThreads, setsResident)(const __grid_constant__ Sets sets) { combineSets(sets); }

KERNEL(split_needles, 0, splitThreads)(const __grid_constant__ Search search) { splitNeedles(search); }
KERNEL(search_tiles, sizeof(SearchTile), searchThreads)(const __grid_constant__ Search search) { searchTiles(search); }
KERNEL(build_tree, 0, searchThreads)(const __grid_constant__ Search search) { buildTree(search); }
KERNEL(search_scattered, 0, searchThreads)(const __grid_constant__ Search search) { searchScattered(search); }

KERNEL(count_pairs, sizeof(ChainedScan<u64>), joinThreads)(const __grid_constant__ Join join) { countPairs(join); }
KERNEL(expand_pairs, sizeof(JoinTile), joinThreads)(const __grid_constant__ Join join) { expandPairs(join); }

// What the planner needs to know.
PTXSORT_CONSTANT(groups_tile, groupsTile);
PTXSORT_CONSTANT(sets_tile, setsTile);
PTXSORT_CONSTANT(search_tile, searchTile);
PTXSORT_CONSTANT(warp_needles, 32 * searchBatch);
PTXSORT_CONSTANT(tree_ways, Tree::ways);
PTXSORT_CONSTANT(count_tile, joinThreads * joinRows);
PTXSORT_CONSTANT(expand_tile, joinTile);
