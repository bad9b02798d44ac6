// Which runs a block works on.
#pragma once
#include "pass.cuh"

namespace ptxsort::merge {

// Group is the runs that are merged into one, as one block sees them. The result is
// cut into chunks, of one or more tiles, and each block takes one.
template <class Key>
struct Group {
  const Key* keys[maxWays] = {};
  const u8* values[maxWays] = {};
  Split end = {};     // the runs' lengths
  u64 out = 0;        // where the result starts in the output
  u32 chunk, chunks;  // this block's, and how many the group has
  u32 chunkSize;      // the elements of each chunk but the last

  PTXSORT_DEVICE u64 rank(u32 ofChunk) const { return u64(ofChunk) * chunkSize; }

  PTXSORT_DEVICE explicit Group(const Pair& pair)
      : chunk(blockIdx.x), chunks(gridDim.x), chunkSize(pair.blockTiles << pair.settings.tileShift) {
    unrolled<2>([&](int q) {
      keys[q] = static_cast<const Key*>(pair.keys[q]);
      values[q] = static_cast<const u8*>(pair.values[q]);
      end.taken[q] = pair.length[q];
    });
  }

  // tile counts from the start of the pass.
  PTXSORT_DEVICE Group(const Pass& pass, u32 tile) : chunk(tile), chunkSize(1u << pass.settings.tileShift) {
    if (pass.runShift != 0) cutFromOneRun(pass);
    else pickFromList(pass);
  }

 private:
  PTXSORT_DEVICE u32 tilesOf(const Pass& pass, u64 elements) const { return u32((elements + chunkSize - 1) >> pass.settings.tileShift); }

  PTXSORT_DEVICE void cutFromOneRun(const Pass& pass) {
    u64 run = 1ull << pass.runShift, length = run * maxWays;
    out = rank(chunk) & ~(length - 1);
    chunk -= u32(out >> pass.settings.tileShift);
    u64 elements = lesser(length, pass.begin[1] - out);
    chunks = tilesOf(pass, elements);
    unrolled<maxWays>([&](int q) {
      u64 first = lesser(q * run, elements);
      keys[q] = static_cast<const Key*>(pass.keys[0]) + out + first;
      values[q] = static_cast<const u8*>(pass.values[0]) + (out + first) * pass.settings.valueBytes;
      end.taken[q] = lesser(run, elements - first);
    });
  }

  PTXSORT_DEVICE void pickFromList(const Pass& pass) {
    u32 first = 0;
    for (;; first += maxWays, chunk -= chunks) {
      chunks = tilesOf(pass, pass.begin[first + maxWays] - pass.begin[first]);
      if (chunk < chunks) break;
    }
    out = pass.begin[first];
    unrolled<maxWays>([&](int q) {
      keys[q] = static_cast<const Key*>(pass.keys[first + q]);
      values[q] = static_cast<const u8*>(pass.values[first + q]);
      end.taken[q] = pass.begin[first + q + 1] - pass.begin[first + q];
    });
  }
};

}  // namespace ptxsort::merge
