// Copies from shared to global memory, one for each lane. All 32 lanes make each call
// together. Shared memory is read until awaitBulkReads.
#pragma once
#include "../common/async.cuh"
#include "scan.cuh"

namespace ptxsort {

constexpr u32 vectorBytes = sizeof(uint4);

// storeBytes copies bytes [lo, hi) of a shared array, the same in all lanes, to the
// same offsets from to, which is aligned like it. It takes as few writes as it can.
PTXSORT_DEVICE void storeBytes(u8* to, const u8* array, u32 lo, u32 hi) {
  if ((lo | hi) % vectorBytes != 0) {  // trim both ends to whole vectors, by words of rising size
    auto eachWord = [](auto visit) { visit(u8()), visit(u16()), visit(u32()), visit(u64()); };
    auto copy = [&](auto word, u32 at) { *reinterpret_cast<decltype(word)*>(to + at) = *reinterpret_cast<const decltype(word)*>(array + at); };
    eachWord([&](auto word) {
      if (lo & sizeof word && lo + u32(sizeof word) <= hi) copy(word, lo), lo += sizeof word;
    });
    eachWord([&](auto word) {
      if (hi & sizeof word && lo + u32(sizeof word) <= hi) copy(word, hi -= sizeof word);
    });
  }
  const u32 bytes = lo < hi ? hi - lo : 0;
#if __CUDA_ARCH__ >= 900
  startBulkStore(to + lo, array + lo, bytes);
#else
  eachLaneWhere(bytes > 0, [&](int lane) {
    uint4* target = reinterpret_cast<uint4*>(__shfl_sync(allLanes, u64(to + lo), lane));
    const uint4* source = reinterpret_cast<const uint4*>(array + __shfl_sync(allLanes, lo, lane));
    for (u32 i = laneIndex(), vectors = __shfl_sync(allLanes, bytes, lane) / vectorBytes; i < vectors; i += 32) target[i] = source[i];
  });
#endif
}

}  // namespace ptxsort
