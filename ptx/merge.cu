// The merge kernels for numbers of KEY_BITS bits, in the order of Go's cmp.Compare.
#include "merge/pass.cuh"

namespace ptxsort::merge {

struct Order {
  using Element = Unsigned<KEY_BITS / 8>;

  // Each kind gets an inner loop of its own, which a test of the kind would slow.
  template <class F>
  PTXSORT_DEVICE static auto visit(Kind kind, F f) {
#if KEY_BITS >= 32
    if (kind == Kind::Float)
      return f([](Element a, Element b) {
        Choose<KEY_BITS == 32, float, double>::Type x, y;
        __builtin_memcpy(&x, &a, sizeof a), __builtin_memcpy(&y, &b, sizeof b);
        return !(x >= y) && y == y;  // NaNs first
      });
#endif
    constexpr Element sign = Element(1) << (KEY_BITS - 1);
    if (kind == Kind::Signed) return f([](Element a, Element b) { return Element(a ^ sign) < Element(b ^ sign); });
    return f([](Element a, Element b) { return a < b; });
  }
};

}  // namespace ptxsort::merge

#include "merge/kernels.cuh"
