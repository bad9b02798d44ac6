// What the calls on sorted keys have in common: their inputs, and results of unknown length.
#pragma once
#include "../common/integers.cuh"
#include "../keys/length.cuh"
#include "../warp/scan.cuh"
#include "tuning.cuh"

namespace ptxsort::sorted {

struct Input {
  const void* at;
  Length length;

  PTXSORT_DEVICE const Key* keys() const { return static_cast<const Key*>(at); }
};

// withOrder is withOrdinal for an order on all of a key's bits.
template <class Body>
PTXSORT_DEVICE void withOrder(Order order, Body body) {
  order.shift = 0, order.mask = Key(~0ull);
  withOrdinal<Key>(order, body);
}

// tilesOf gives even an empty input a tile, whose block writes the result's length.
PTXSORT_DEVICE u32 tilesOf(u64 count, u32 tile) { return greater(u32(divideUp<u64>(count, tile)), 1u); }

// Count is the length of a result.
struct Count {
  u64* at;
  u64 most;        // that sorted inputs can give; what unsorted ones give beyond it is dropped
  u64 room;        // in the result's arrays, and no more than most
  u64* errorFlag;  // gets a length beyond the room; null if the host will check it

  PTXSORT_DEVICE void set(u64 length) const {
    *at = length = lesser(length, most);
    if (length > room && errorFlag) *errorFlag = length;
  }

  // roomFrom is how many of a tile's results fit, if so many come before them.
  PTXSORT_DEVICE u32 roomFrom(u64 before) const { return u32(lesser<u64>(room - lesser(before, room), ~0u)); }
};

// Results are those of one thread: a bit for each, and the rank of the first in the tile.
struct Results {
  u32 bits, rank;
};

// eachResult calls write(rank, read(thread, bit)) for each result of the warp's threads
// whose rank is below `room`, on any of its lanes. resultsOf(thread) is called by all
// lanes together. read must also take a bit that is not set, since that saves a branch.
template <int unroll = 8, class ResultsOf, class Read, class Write>
PTXSORT_DEVICE void eachResult(Results own, u32 room, ResultsOf resultsOf, Read read, Write write) {
  if (warpMax(u32(__popc(own.bits))) <= fewResults) {
#pragma unroll 1
    for (; own.bits != 0 && own.rank < room; own.bits &= own.bits - 1) write(own.rank++, read(threadIdx.x, __ffs(own.bits) - 1));
    return;
  }
  const u32 bit = 1u << laneIndex();
#pragma unroll unroll
  for (u32 thread = 32 * warpIndex(), lane = 0; lane < 32; thread++, lane++) {
    const Results theirs = resultsOf(thread);
    const u32 rank = theirs.rank + __popc(theirs.bits & (bit - 1));
    const auto result = read(thread, laneIndex());
    if (((theirs.bits & bit) != 0) & (rank < room)) write(rank, result);
  }
}

// Output is an array in global memory. Hidden from the optimiser, its address is not
// worked out again for each store.
template <class T>
struct Output {
  T* at;

  PTXSORT_DEVICE Output(void* array, u64 first) : at(static_cast<T*>(array) + first) {
#ifdef __CUDA_ARCH__
    asm("" : "+l"(at));
    __builtin_assume(__isGlobal(at));
#endif
  }

  PTXSORT_DEVICE T& operator[](u32 i) const { return at[i]; }
};

}  // namespace ptxsort::sorted
