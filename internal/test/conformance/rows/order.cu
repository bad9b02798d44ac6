// The merge kernels for rows of ROW_BYTES bytes. Unlike a translated comparator,
// this one can trap when it is shown something that is no row.
#include "rows.cuh"

namespace ptxsort::order {
using Element = Row<ROW_BYTES>;
PTXSORT_DEVICE bool less(const Element& a, const Element& b) { return a < b; }
}  // namespace ptxsort::order

#include <ptxsort/merge/order.cuh>
