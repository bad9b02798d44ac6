// Two numbers below 2^16, in one register or one word of shared memory.
#pragma once
#include "base.cuh"

namespace ptxsort {

struct Halves {
  u32 bits;

  PTXSORT_DEVICE static Halves of(u32 low, u32 high) { return {low + (high << 16)}; }
  PTXSORT_DEVICE u32 low() const { return bits & 0xffff; }
  PTXSORT_DEVICE u32 high() const { return bits >> 16; }
};

}  // namespace ptxsort
