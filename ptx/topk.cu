// The kernels of top-k, built for keys of up to 32 bits and for those of 64.
// topk/selection.cuh says how they work together, and internal/gpu/topk launches them.
#include "common/export.cuh"
#include "topk/finish.cuh"
#include "topk/offsets.cuh"
#include "topk/whole.cuh"

using namespace ptxsort;
using namespace ptxsort::topk;

#define KERNEL(name, sharedBytes)                                   \
  PTXSORT_CONSTANT(name##_shared, sharedBytes);                     \
  extern "C" __global__ void __launch_bounds__(nt, residentBlocks)  \
  name(const __grid_constant__ Selection selection)

KERNEL(measure, sizeof(BlockScan<u64>)) { measureResults(selection); }
KERNEL(place, sizeof(BlockScan<u64>)) { placeResults(selection); }
KERNEL(sample, sizeof(Shared)) { sampleChunk(selection); }
KERNEL(filter, sizeof(Shared)) { filterChunk(selection); }
KERNEL(settle, sizeof(Shared)) { settleCandidates(selection); }
KERNEL(finish, sizeof(Shared)) { finishSegments(selection); }
KERNEL(take, 0) { takeSorted(selection); }

// What the planner needs to know.
PTXSORT_CONSTANT(resident_blocks, residentBlocks);
PTXSORT_CONSTANT(tile, tileWords);
PTXSORT_CONSTANT(least_bucket, leastBucket);
PTXSORT_CONSTANT(unsampled, unsampled);
PTXSORT_CONSTANT(block_room, blockRoom);
PTXSORT_CONSTANT(minima_bytes, nt * sizeof(Entry));
