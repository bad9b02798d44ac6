// The shapes of the kernels on sorted keys. Tuned on an H200, with the cases of tools/bench.
#pragma once
#include "../keys/order.cuh"

namespace ptxsort::sorted {

using Key = Unsigned<KEY_BITS / 8>;
using Ordinal = OrdinalOf<Key>;

// A thread of groups or sets takes vt neighbouring keys, and has a bit of a word for
// each. An odd vt keeps the threads in different banks.
constexpr int vt = KEY_BITS == 64 ? 15 : 31;
constexpr int groupsThreads = 256, groupsResident = PTXSORT_LARGE_SHARED ? 6 : 2;
constexpr int setsThreads = 256, setsResident = PTXSORT_LARGE_SHARED ? 6 : 2;
constexpr u32 groupsTile = groupsThreads * vt, setsTile = setsThreads * vt;

// A block that waits for the tiles before it has no loads in flight. So each block has
// the L2 cache fetch the tile that lies this far ahead.
constexpr u32 prefetchBytes = 8 << 20;

// Up to this many results in each thread, a thread writes its own. With more, the warp
// writes them together, to fill whole sectors.
constexpr u32 fewResults = 10;

constexpr int splitThreads = 64;  // of the kernels that only search

constexpr int searchThreads = 256, searchBatch = 4;  // needles that a thread seeks at once
constexpr u32 searchTile = 32768 / sizeof(Ordinal);  // needles, and the keys among which they lie

constexpr int joinThreads = 256, joinRows = 8;  // for each thread of the scan
constexpr u32 joinTile = 4096;                  // rows and pairs of the expansion

}  // namespace ptxsort::sorted
