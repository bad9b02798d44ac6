// Sums, minima and maxima of segments, for values of VALUE_BITS bits. reduce/segments.cuh
// says how the kernels work together, and internal/gpu/sorted launches them.
#include "common/export.cuh"
#include "reduce/segments.cuh"

using namespace ptxsort;
using namespace ptxsort::reduce;

PTXSORT_CONSTANT(fold_tiles_shared, sizeof(Tile));
PTXSORT_CONSTANT(tile_bytes, tileBytes);
PTXSORT_CONSTANT(chunk, chunk);
PTXSORT_CONSTANT(finish_teams, finishThreads / columns);

extern "C" __global__ void __launch_bounds__(splitThreads)
split(const __grid_constant__ Reduction reduction) { splitSegments(reduction); }

extern "C" __global__ void __launch_bounds__(nt, residentBlocks)
fold_tiles(const __grid_constant__ Reduction reduction) { foldTile(reduction); }

extern "C" __global__ void __launch_bounds__(finishThreads)
finish(const __grid_constant__ Reduction reduction) { finishSegments(reduction); }
