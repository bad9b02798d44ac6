// The kernels that a sort by columns adds to the radix sort's. columns/groups.cuh says how
// they work together. Those with blocks of tileThreads take a block for each tile, unless
// their function says otherwise.
#include "columns/numbers.cuh"
#include "columns/text.cuh"
#include "common/export.cuh"
#include "common/memory.cuh"

using namespace ptxsort;
using namespace ptxsort::columns;

#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)

using WarpSpans = Span[measureThreads / 32];

PTXSORT_CONSTANT(scan_shared, sizeof(BlockScan<Tally>));
PTXSORT_CONSTANT(measure_shared, sizeof(WarpSpans));
PTXSORT_CONSTANT(pack_text_shared, sizeof(PrefixSearch));

KERNEL(tileThreads) begin(const __grid_constant__ Groups groups) { beginGroups(groups); }
KERNEL(tileThreads) open_groups(const __grid_constant__ Groups groups, Opening opening) { openGroups(groups, opening); }
KERNEL(scanThreads) scan(const __grid_constant__ Groups groups) { scanTiles(groups, shared<BlockScan<Tally>>()); }
KERNEL(tileThreads) list(const __grid_constant__ Groups groups, const __grid_constant__ Listing to) { listGroups(groups, to); }
KERNEL(tileThreads) settle(const __grid_constant__ Groups groups) { settleGroups(groups); }

KERNEL(measureThreads) measure(const __grid_constant__ Field field, u32 count, MeasuredField* measured) {
  measureField(field, count, *measured, shared<WarpSpans>());
}

KERNEL(1) count_bits(Totals* totals, const MeasuredField* fields, u32 count) { totals->bits = bitsOf(fields, count); }

KERNEL(tileThreads) pack_numbers(const __grid_constant__ Groups groups, const MeasuredField* fields, u32 count, u32 round) {
  packNumbers(groups, fields, count, round);
}

KERNEL(tileThreads) pack_text(const __grid_constant__ Groups groups, const __grid_constant__ Text text, u32 seed) {
  packText(groups, text, seed, shared<PrefixSearch>());
}

// copy_order copies the first rows of the order to an index of another type.
KERNEL(tileThreads) copy_order(Integers index, const u32* order, u32 count) {
  unrolled<tileItems>([&](int i) {
    if (const u32 at = blockIdx.x * tilePositions + i * tileThreads + threadIdx.x; at < count) index.set(at, order[at]);
  });
}

// What the planner needs to know.
PTXSORT_CONSTANT(tile_positions, tilePositions);
PTXSORT_CONSTANT(field_bytes, sizeof(MeasuredField));
