// The merge kernels for numbers of KEY_BITS bits, in the order of Go's cmp.Compare.
#include "keys/compare.cuh"

namespace ptxsort::merge {

struct Order {
  using Element = Unsigned<KEY_BITS / 8>;

  template <class F>
  PTXSORT_DEVICE static auto visit(KeyKind kind, F f) { return withLess<Element>(kind, f); }
};

}  // namespace ptxsort::merge

#include "merge/kernels.cuh"
