// Shared memory that takes copies of several ranges of global memory, end to end.
#pragma once
#include "copy.cuh"

namespace ptxsort {

// Stage holds `bytes` in all, of up to two ranges. Reading one element before the
// first range, or one after the last, is harmless.
template <int nt, u32 bytes>
struct Stage {
  static constexpr u32 vector = 16;
  alignas(vector) u8 memory[divideUp(bytes, vector) * vector + 6 * vector];

  // load starts to copy a range to after the `used` bytes, adds to those, and returns
  // where it will be after awaitLoads. That is aligned like the source, so that the
  // copy moves whole vectors. All nt threads call it, with the same arguments.
  template <class T>
  PTXSORT_DEVICE const T* load(u32& used, const T* from, u32 count) {
    const u32 at = used + u32(u64(from) % vector), size = count * sizeof(T);
    Copy<nt, sizeof(T)>(memory + vector + at, from, size).load();
    used = divideUp(at + size, vector) * vector;
    return reinterpret_cast<const T*>(memory + vector + at);
  }
};

}  // namespace ptxsort
