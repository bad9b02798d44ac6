// A small input is cut into runs, which the finish sorts into Spare. Each key
// then finds its place by searching all the runs. That is more work than a
// level, but it takes one launch rather than five.
#pragma once
#include "finish.cuh"

namespace ptxsort::radix {

PTXSORT_DEVICE void interleaveElement(const Sort& sort, u32 at) {
  const Key* keys = sort.keysAt(Spare);
  const u32 count = u32(sort.count), length = runLength(sort);
  const Key key = keys[at];

  // Ties go by position, so the key's own run is searched like the others. All
  // the searches advance together, which overlaps their loads.
  u32 cut[maxRuns];  // the keys of each run before this position go first
  unrolled<maxRuns>([&](int r) { cut[r] = r * length; });
  withOrdinal(sort.order, [&](auto ordinal) {
    const Ordinal mine = ordinal(key);
#pragma unroll 1
    for (u32 step = 1u << (31 - __clz(length)); step > 0; step /= 2)
      unrolled<maxRuns>([&](int r) {
        const u32 probe = cut[r] + step - 1;
        const bool inside = probe < lesser((r + 1) * length, count);
        const Ordinal theirs = ordinal(keys[inside ? probe : at]);
        if (inside & ((theirs < mine) | ((theirs == mine) & (probe < at)))) cut[r] += step;
      });
  });
  u32 to = 0;
  unrolled<maxRuns>([&](int r) { to += cut[r] - r * length; });

  if (sort.keepKeys) sort.keysAt(Output)[to] = key;
  for (u32 c = 0; c < sort.valueColumns; c++)
    withElement(sort.values[c].size, [&](auto zero) {
      using T = decltype(zero);
      static_cast<T*>(sort.values[c].at[Output])[to] = static_cast<const T*>(sort.values[c].at[Spare])[at];
    });
}

}  // namespace ptxsort::radix
