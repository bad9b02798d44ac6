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
  PTXSORT_DEVICE static auto visit(KeyKind, F f) { return f([](const Element& a, const Element& b) { return order::less(a, b); }); }
};

}  // namespace ptxsort::merge

#include "kernels.cuh"

namespace ptxsort::merge {

using Sorting = SortShape<sizeof(Order::Element)>;
using Sorter = TileSort<Order, Sorting>;

PTXSORT_CONSTANT(sort_tile, Sorting::tile);
PTXSORT_CONSTANT(sort_tile_with_values, Sorting::indirectTile);
PTXSORT_CONSTANT(sort_tiles_shared, sizeof(Sorter));

extern "C" __global__ void __launch_bounds__(Sorting::nt, Sorting::residentBlocks)
sort_tiles(const __grid_constant__ Pair pair) { shared<Sorter>().run(pair); }

}  // namespace ptxsort::merge
