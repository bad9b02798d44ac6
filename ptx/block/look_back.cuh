// A prefix sum across the tiles of one launch, by decoupled look-back (Merrill and
// Garland, 2016). Each tile publishes its own sum, adds up those before it until it
// meets a running total, and then publishes its own running total.
#pragma once
#include "scan.cuh"

namespace ptxsort {

// Chain is what the tiles share. All of it must be zero at the launch.
struct Chain {
  u32* tickets;  // deal the tiles, so that a block waits only for blocks that are running
  u64* sums;     // one for each tile

  // A sum and its state share a word, so neither needs a fence.
  static constexpr u64 ownSum = 1ull << 62, runningTotal = 2ull << 62;
  static constexpr u64 saturated = 1ull << 61;  // stands for any greater total

  PTXSORT_DEVICE void publish(u32 tile, u64 word) const {
    if (laneIndex() == 0) static_cast<volatile u64*>(sums)[tile] = word;
  }

  // sumBefore waits for the tiles before the given one, and adds them up. One warp calls it.
  PTXSORT_DEVICE u64 sumBefore(u32 tile) const {
    constexpr u32 pause = 100;  // nanoseconds, which keep the polls from crowding the cache
    for (u64 sum = 0;;) {
      const u64 word = laneIndex() < tile ? u64(static_cast<volatile u64*>(sums)[tile - 1 - laneIndex()]) : runningTotal;
      const u32 totals = __ballot_sync(allLanes, word >= runningTotal);
      const bool needed = (totals & ((1u << laneIndex()) - 1)) == 0;  // no nearer tile has a running total
      if (__any_sync(allLanes, needed && word == 0)) {
        __nanosleep(pause);
        continue;
      }
      sum = lesser(sum + warpSum(needed ? word % ownSum : 0), saturated);
      if (totals != 0) return sum;
      tile -= 32;
    }
  }
};

// ChainedScan is a block's part in it. All threads make each call together, once.
template <class T>
struct ChainedScan {
  BlockScan<T> block;
  u32 ticket;
  u64 before, through;  // the totals without this tile, and with it

  // drawTile holds a barrier.
  PTXSORT_DEVICE u32 drawTile(const Chain& chain) {
    if (threadIdx.x == 0) ticket = atomicAdd(chain.tickets, 1u);
    __syncthreads();
    return ticket;
  }

  // exclusiveSum gives each thread the sum over the block's threads below it, and sets
  // before and through. It ends with a barrier.
  PTXSORT_DEVICE T exclusiveSum(const Chain& chain, T x) {
    const T below = block.exclusiveSum(x);
    if (warpIndex() == 0) {
      const u64 own = block.sumOfWarps(blockDim.x / 32);
      chain.publish(ticket, Chain::ownSum | own);
      const u64 earlier = chain.sumBefore(ticket), total = lesser(earlier + own, Chain::saturated);
      chain.publish(ticket, Chain::runningTotal | total);
      if (laneIndex() == 0) before = earlier, through = total;
    }
    __syncthreads();
    return below;
  }

  // total is for a block that drew a ticket past the last tile. It holds a barrier.
  PTXSORT_DEVICE u64 total(const Chain& chain, u32 tiles) {
    if (warpIndex() == 0) {
      const u64 all = chain.sumBefore(tiles);
      if (laneIndex() == 0) through = all;
    }
    __syncthreads();
    return through;
  }
};

}  // namespace ptxsort
