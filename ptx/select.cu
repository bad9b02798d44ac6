// The kernels of radix.Select, for keys of KEY_BITS bits. select/state.cuh says how they
// work together, and internal/gpu/select launches them.
#include "common/dependent.cuh"
#include "select/pass.cuh"
#include "select/sample.cuh"

using namespace ptxsort;
using namespace ptxsort::select;

#define KERNEL(name, sharedBytes, resident, body)            \
  PTXSORT_CONSTANT(name##_shared, sharedBytes);              \
  extern "C" __global__ void __launch_bounds__(nt, resident) \
  name(const __grid_constant__ Selection selection) { followEarlierKernel(), body(selection); }

KERNEL(sample, sizeof(SampleShared), 1, sampleKeys)
KERNEL(first_pass, sizeof(PassShared), residentBlocks, runPass<true>)
KERNEL(later_pass, sizeof(PassShared), residentBlocks, runPass<false>)
KERNEL(pick, 0, 1, pickSorted)

// What the planner needs to know.
PTXSORT_CONSTANT(resident_blocks, residentBlocks);
PTXSORT_CONSTANT(tile, tile);
PTXSORT_CONSTANT(cell_bits, cellBits);
PTXSORT_CONSTANT(max_ranks, maxRanks);
PTXSORT_CONSTANT(state_bytes, sizeof(State));
