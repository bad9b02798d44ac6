// The kernels that a segmented sort adds to the radix sort's, built once for each
// width of ordinals. segments/batch.cuh says how they work together.
#include "common/dependent.cuh"
#include "segments/check.cuh"
#include "segments/short.cuh"

using namespace ptxsort;
using namespace ptxsort::segments;

extern "C" __global__ void __launch_bounds__(checkThreads) check(const __grid_constant__ Batch batch) {
  followEarlierKernel();
  checkBatch(batch);
}

extern "C" __global__ void __launch_bounds__(listThreads) list(const __grid_constant__ Sort sort, const __grid_constant__ Batch batch) {
  followEarlierKernel();
  listFew(sort, batch);
}

// The grid has a block for each tile.
#define SHORT(name, stable)                                                      \
  PTXSORT_CONSTANT(name##_shared, sizeof(ShortSort<stable>));                    \
  extern "C" __global__ void __launch_bounds__(tileThreads, tileBlocks(stable))  \
  name(const __grid_constant__ Sort sort, const __grid_constant__ Batch batch) { \
    followEarlierKernel();                                                       \
    if (stable) numberOutside(sort, batch, *batch.refused);                      \
    shared<ShortSort<stable>>().run(sort, batch);                                \
  }

SHORT(short_stable, true)
SHORT(short_unstable, false)

// What the planner needs to know.
PTXSORT_CONSTANT(check_items, checkItems);
PTXSORT_CONSTANT(extent_bytes, sizeof(TileExtent));
PTXSORT_CONSTANT(tile_steps, tileSteps);
PTXSORT_CONSTANT(short_length, shortLength);
