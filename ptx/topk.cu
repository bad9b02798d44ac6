// The kernels of top-k, built for keys of up to 32 bits and for those of 64.
// topk/selection.cuh says how they work together, and internal/gpu/topk launches them.
#include "common/dependent.cuh"
#include "topk/finish.cuh"
#include "topk/offsets.cuh"
#include "topk/whole.cuh"

using namespace ptxsort;
using namespace ptxsort::topk;

#define KERNEL(name, sharedBytes, body)                             \
  PTXSORT_CONSTANT(name##_shared, sharedBytes);                     \
  extern "C" __global__ void __launch_bounds__(nt, residentBlocks)  \
  name(const __grid_constant__ Selection selection) { followEarlierKernel(), body(selection); }

KERNEL(measure, sizeof(BlockScan<u64>), measureResults)
KERNEL(place, sizeof(BlockScan<u64>), placeResults)
KERNEL(sample, sizeof(Shared), sampleChunk)
KERNEL(filter, sizeof(Shared), filterChunk)
KERNEL(settle, sizeof(Shared), settleCandidates)
KERNEL(finish, sizeof(Shared), finishSegments)
KERNEL(take, 0, takeSorted)

// What the planner needs to know.
PTXSORT_CONSTANT(resident_blocks, residentBlocks);
PTXSORT_CONSTANT(tile, tileWords);
PTXSORT_CONSTANT(least_bucket, leastBucket);
PTXSORT_CONSTANT(unsampled, unsampled);
PTXSORT_CONSTANT(block_room, blockRoom);
PTXSORT_CONSTANT(minima_bytes, nt * sizeof(Entry));
