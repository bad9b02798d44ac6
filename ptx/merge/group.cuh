// Which runs a block works on.
#pragma once
#include "pass.cuh"

namespace ptxsort::merge {

// Group is the runs that are merged into one, seen from one block's share of the result.
template <class Key>
struct Group {
  const Key* keys[maxWays] = {};
  const u8* values[maxWays] = {};
  Split end = {};     // the runs' lengths
  u64 out = 0;        // where the result starts in the output
  u32 share, shares;  // this block's number in the group, and how many blocks that has
  u32 shareSize;      // the elements of each share but the last

  PTXSORT_DEVICE u64 rank(u32 ofShare) const { return u64(ofShare) * shareSize; }

  PTXSORT_DEVICE explicit Group(const Pair& pair)
      : share(blockIdx.x), shares(gridDim.x), shareSize(pair.blockTiles << pair.job.tileShift) {
#pragma unroll
    for (int q = 0; q < 2; q++) {
      keys[q] = static_cast<const Key*>(pair.keys[q]);
      values[q] = static_cast<const u8*>(pair.values[q]);
      end.taken[q] = pair.length[q];
    }
  }

  // tile counts from the start of the pass.
  PTXSORT_DEVICE Group(const Pass& pass, u32 tile) : share(tile), shareSize(1u << pass.job.tileShift) {
    if (pass.runShift != 0) cutFromOneRun(pass);
    else pickFromList(pass);
  }

 private:
  PTXSORT_DEVICE u32 tilesOf(const Pass& pass, u64 elements) const {
    return u32((elements + shareSize - 1) >> pass.job.tileShift);
  }

  PTXSORT_DEVICE void cutFromOneRun(const Pass& pass) {
    u64 run = 1ull << pass.runShift, span = run * maxWays;
    out = rank(share) & ~(span - 1);
    share -= u32(out >> pass.job.tileShift);
    u64 elements = lesser(span, pass.begin[1] - out);
    shares = tilesOf(pass, elements);
#pragma unroll
    for (int q = 0; q < maxWays; q++) {
      u64 first = lesser(q * run, elements);
      keys[q] = static_cast<const Key*>(pass.keys[0]) + out + first;
      values[q] = static_cast<const u8*>(pass.values[0]) + (out + first) * pass.job.valueBytes;
      end.taken[q] = lesser(run, elements - first);
    }
  }

  PTXSORT_DEVICE void pickFromList(const Pass& pass) {
    u32 first = 0;
    for (;; first += maxWays, share -= shares) {
      shares = tilesOf(pass, pass.begin[first + maxWays] - pass.begin[first]);
      if (share < shares) break;
    }
    out = pass.begin[first];
#pragma unroll
    for (int q = 0; q < maxWays; q++) {
      keys[q] = static_cast<const Key*>(pass.keys[first + q]);
      values[q] = static_cast<const u8*>(pass.values[first + q]);
      end.taken[q] = pass.begin[first + q + 1] - pass.begin[first + q];
    }
  }
};

}  // namespace ptxsort::merge
