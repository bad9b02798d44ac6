// The kernels of radix.Select, for keys of KEY_BITS bits. select/state.cuh says how they
// work together, and internal/gpu/select launches them.
#include "common/export.cuh"
#include "select/pass.cuh"
#include "select/sample.cuh"

using namespace ptxsort;
using namespace ptxsort::select;

#define KERNEL(name, sharedBytes, resident)                  \
  PTXSORT_CONSTANT(name##_shared, sharedBytes);              \
  extern "C" __global__ void __launch_bounds__(nt, resident) \
  name(const __grid_constant__ Selection selection)

KERNEL(sample, sizeof(SampleShared), 1) { sampleKeys(selection); }
KERNEL(first_pass, sizeof(PassShared), residentBlocks) { runPass<true>(selection); }
KERNEL(later_pass, sizeof(PassShared), residentBlocks) { runPass<false>(selection); }
KERNEL(pick, 0, 1) { pickSorted(selection); }

// What the planner needs to know.
PTXSORT_CONSTANT(resident_blocks, residentBlocks);
PTXSORT_CONSTANT(tile, tile);
PTXSORT_CONSTANT(cell_bits, cellBits);
PTXSORT_CONSTANT(max_ranks, maxRanks);
PTXSORT_CONSTANT(state_bytes, sizeof(State));
