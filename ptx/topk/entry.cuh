// Entries are keys with their positions. No two of them tie, so sorted and equal
// keys are no different from random ones.
#pragma once
#include "../common/memory.cuh"
#include "tuning.cuh"

namespace ptxsort::topk {

struct Entry {
  Ordinal ordinal;
  u64 position;

  PTXSORT_DEVICE static Entry last() { return {~Ordinal(0), ~0ull}; }

  PTXSORT_DEVICE bool operator<(Entry other) const {
    return (ordinal < other.ordinal) | ((ordinal == other.ordinal) & (position < other.position));
  }
};

// Input is where entries are read from: part of the caller's keys, or a list.
struct Input {
  const u8* keys;
  u32 narrowing;  // a key has sizeof(Ordinal) >> narrowing bytes
  u64 count;
  Order order;
  u64 begin;             // the position of the first key
  const u64* positions;  // those of all keys, if they are not consecutive

  PTXSORT_DEVICE Ordinal key(u64 i) const {
    if (narrowing == 0) return reinterpret_cast<const Ordinal*>(keys)[i];
    return narrowing == 1 ? reinterpret_cast<const u16*>(keys)[i] : keys[i];
  }

  PTXSORT_DEVICE u64 position(u64 i) const { return positions ? positions[i] : begin + i; }

  // get reads several keys and their positions. No branch lies between the loads, so they overlap.
  template <int n>
  PTXSORT_DEVICE void get(const u64 (&at)[n], Entry (&entry)[n]) const {
    auto read = [&](auto zero) { unrolled<n>([&](int i) { entry[i] = {reinterpret_cast<const decltype(zero)*>(keys)[at[i]], begin + at[i]}; }); };
    if (narrowing == 0) read(Ordinal());
    else if (narrowing == 1) read(u16());
    else read(u8());
    if (positions) unrolled<n>([&](int i) { entry[i].position = positions[at[i]]; });
  }
};

// List has room for entries, in shared or in global memory.
struct List {
  Ordinal* ordinals;
  u64* positions;
  u32 room;

  PTXSORT_DEVICE Entry get(u32 at) const { return {ordinals[at], positions[at]}; }

  // put drops an entry for which there is no room.
  PTXSORT_DEVICE void put(u32 at, Entry entry) const {
    if (at < room) ordinals[at] = entry.ordinal, positions[at] = entry.position;
  }

  PTXSORT_DEVICE Input first(u32 count) const {
    Order unchanged{};
    unchanged.mask = ~Ordinal(0);
    return {reinterpret_cast<const u8*>(ordinals), 0, count, unchanged, 0, positions};
  }
};

// Shared is a block's memory.
struct Shared {
  alignas(16) u64 positions[blockRoom];
  Ordinal ordinals[blockRoom];
  u32 count, start, pivot;
};

PTXSORT_DEVICE List blockList() { return {shared<Shared>().ordinals, shared<Shared>().positions, blockRoom}; }

// foldLeast gives each thread t below `threads`, a power of two, the least entry of the
// threads t, t + threads, t + 2 * threads and so on. It holds barriers. The block's
// list must be free, and is free again after a further barrier.
PTXSORT_DEVICE Entry foldLeast(Entry least, u32 threads) {
#pragma unroll 1
  for (u32 half = nt / 2; half >= threads; half /= 2) {
    if (half <= threadIdx.x && threadIdx.x < 2 * half) blockList().put(threadIdx.x, least);
    __syncthreads();
    if (threadIdx.x < half) least = lesser(least, blockList().get(threadIdx.x + half));
  }
  return least;
}

}  // namespace ptxsort::topk
