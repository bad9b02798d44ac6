// Comparing keys as Go's cmp.Less does, for kernels that compare them in place of
// mapping them to ordinals.
#pragma once
#include "../common/base.cuh"

namespace ptxsort {

// Ascending is operator<, with NaNs first.
struct Ascending {
  template <class T>
  PTXSORT_DEVICE bool operator()(const T& a, const T& b) const { return a < b; }
  PTXSORT_DEVICE bool operator()(float a, float b) const { return !(a >= b) && b == b; }
  PTXSORT_DEVICE bool operator()(double a, double b) const { return !(a >= b) && b == b; }
};

enum class KeyKind : u8 { Unsigned, Signed, Float, BFloat };

// HalfLess is Ascending for the bits of floats of 16 bits.
struct HalfLess {
  int infinity;

  PTXSORT_DEVICE bool operator()(u16 a, u16 b) const { return rank(a) < rank(b); }

  PTXSORT_DEVICE int rank(u16 key) const {
    const int magnitude = key & 0x7fff;
    return magnitude > infinity ? -0x8000 : key >> 15 ? -magnitude : magnitude;
  }
};

// withLess calls body with the less for keys of a kind, whose bits it takes as the
// unsigned Key. Wrapping a loop in it keeps the test of the kind out of the loop.
template <class Key, class Body>
PTXSORT_DEVICE auto withLess(KeyKind kind, Body body) {
  if constexpr (sizeof(Key) == 2)
    if (kind >= KeyKind::Float) return body(HalfLess{kind == KeyKind::Float ? 0x7c00 : 0x7f80});
  if constexpr (sizeof(Key) >= 4)
    if (kind == KeyKind::Float)
      return body([](Key a, Key b) {
        typename Choose<sizeof(Key) == 4, float, double>::Type x, y;
        __builtin_memcpy(&x, &a, sizeof a), __builtin_memcpy(&y, &b, sizeof b);
        return Ascending()(x, y);
      });
  constexpr Key sign = Key(1) << (8 * sizeof(Key) - 1);
  if (kind == KeyKind::Signed) return body([](Key a, Key b) { return Key(a ^ sign) < Key(b ^ sign); });
  return body([](Key a, Key b) { return a < b; });
}

}  // namespace ptxsort
