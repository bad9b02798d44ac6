// Arrays whose element size is known only at run time: 1, 2, 4 or 8 bytes.
#pragma once
#include "base.cuh"

namespace ptxsort {

// withElement calls body with a zero of the unsigned type of the given size.
// Wrapping a loop in it keeps the choice out of the loop.
template <int largest = 8, class Body>
PTXSORT_DEVICE void withElement(u32 size, Body body) {
  if (size == 1) body(u8());
  else if (size == 2) body(u16());
  else if (size == 4 || largest == 4) body(u32());
  else body(Unsigned<largest>());
}

// Integers is such an array of unsigned integers.
struct Integers {
  void* at;
  u32 size;

  PTXSORT_DEVICE u64 operator[](u64 i) const {
    u64 value;
    withElement(size, [&](auto zero) { value = static_cast<const decltype(zero)*>(at)[i]; });
    return value;
  }

  PTXSORT_DEVICE void set(u64 i, u64 value) const {
    withElement(size, [&](auto zero) { static_cast<decltype(zero)*>(at)[i] = value; });
  }
};

}  // namespace ptxsort
