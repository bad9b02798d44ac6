// The kernels of a generated order: merging and sorting. The includer has defined
//
//   namespace ptxsort::order {
//   using Element = ...;  // trivially copyable
//   __device__ bool less(const Element&, const Element&);  // a pure function
//   }
#pragma once
#include "pass.cuh"

namespace ptxsort::merge {

struct Order {
  using Element = order::Element;

  template <class F>
  PTXSORT_DEVICE static auto visit(Kind, F f) {
    return f([](const Element& a, const Element& b) { return order::less(a, b); });
  }
};

}  // namespace ptxsort::merge

#include "kernels.cuh"

namespace ptxsort::merge {
using Sorting = SortShape<sizeof(Order::Element)>;
using Sorter = TileSort<Order, Sorting>;
}  // namespace ptxsort::merge

PTXSORT_CONSTANT(sort_tile, ptxsort::merge::Sorting::tile);
PTXSORT_CONSTANT(sort_tile_with_values, ptxsort::merge::Sorting::indirectTile);
PTXSORT_CONSTANT(sort_tiles_shared, sizeof(ptxsort::merge::Sorter));

extern "C" __global__ void __launch_bounds__(ptxsort::merge::Sorting::nt, ptxsort::merge::Sorting::residentBlocks)
sort_tiles(const __grid_constant__ ptxsort::merge::Pair pair) {
  ptxsort::shared<ptxsort::merge::Sorter>().run(pair);
}
