// Choosing a threshold: an entry that at least k of an input's entries reach, and
// not many more.
//
// A sample is nt groups of entries, drawn at random, and only the least of each
// group is kept. The threshold is one of those minima. How many of them are among
// the first k follows a binomial law, whatever the keys, so no input defeats it
// but by luck.
#pragma once
#include "entry.cuh"

namespace ptxsort::topk {

// The odds need few digits, and exact roots and quotients take much code.
#ifdef __CUDA_ARCH__
PTXSORT_DEVICE float roughRatio(float a, float b) { return __fdividef(a, b); }
PTXSORT_DEVICE float roughRoot(float x) {
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}
#else
PTXSORT_DEVICE float roughRatio(float a, float b) { return a / b; }
PTXSORT_DEVICE float roughRoot(float x) { return sqrtf(x); }
#endif

// Aim is what a threshold is for. k is at most half of count, and of room.
struct Aim {
  float count, k;
  float room;    // for the survivors
  float margin;  // against too few and too many, in standard deviations

  // group is how many entries a group should have, with one drawn for every `spacing`.
  // The survivors are fewer than (√k + (margin+2) √spacing)², which must fit the room.
  PTXSORT_DEVICE u32 group() const {
    const float slack = roughRatio(roughRoot(room) - roughRoot(k), margin + 2);
    const float cheapest = roughRoot(count) / 8;  // balances the cost of the sample with that of surplus survivors
    const float densest = k / (nt / 2);           // a group must miss the first k more often than not
    return greater(1u, u32(roughRatio(count, greater(lesser(cheapest, slack * slack), densest) * nt)));
  }

  // rank is the threshold's place among the minima of groups of that size.
  PTXSORT_DEVICE u32 rank(u32 group) const {
    const float fraction = roughRatio(k, count);
    const float hit = roughRatio(fraction * group, 1 + fraction * (group - 1) / 2);  // at least 1 - (1 - fraction)^group
    const float expected = nt * hit;
    constexpr float skew = 0.2f;  // the binomial law's upper tail is longer than the normal one's
    return u32(expected + margin * (roughRoot(expected * (1 - hit)) + skew * margin));
  }
};

// scramble scatters neighbouring numbers.
PTXSORT_DEVICE u64 scramble(u64 x) {
  x *= 0x9e3779b97f4a7c15ull;
  x = (x ^ x >> 32) * 0xbf58476d1ce4e5b9ull;
  return (x ^ x >> 32) * 0x94d049bb133111ebull;
}

// drawMinimum returns the least of so many random entries. Each thread of each
// seed draws its own.
PTXSORT_DEVICE Entry drawMinimum(const Input& input, u32 draws, u64 seed) {
  const u64 start = scramble(seed * nt + threadIdx.x);
  Entry least = Entry::last();
#pragma unroll 1
  for (u32 done = 0; done < draws; done += drawsAtOnce) {
    u64 at[drawsAtOnce];
    Entry drawn[drawsAtOnce];
    unrolled<drawsAtOnce>([&](int i) { at[i] = __umul64hi(scramble(start + lesser(done + i, draws - 1)), input.count); });
    input.get(at, drawn);
    withOrdinal<Ordinal, true>(input.order, [&](auto ordinal) {
      unrolled<drawsAtOnce>([&](int i) { least = lesser(least, Entry{ordinal(drawn[i].ordinal), drawn[i].position}); });
    });
  }
  return least;
}

// rankMinima takes a minimum from each thread, and gives all the one of that rank,
// by quickselect. The block's list must be free. It ends with a barrier.
PTXSORT_DEVICE Entry rankMinima(Entry mine, u32 rank) {
  u32& chosen = shared<Shared>().pivot;
  mine.position = mine.position * nt + threadIdx.x;  // two groups may have drawn the same entry
  blockList().put(threadIdx.x, mine);
  if (threadIdx.x == 0) chosen = 0;
  __syncthreads();
  bool open = true;  // whether mine could still be the one
#pragma unroll 1
  for (u32 ticket = threadIdx.x;; ticket += nt) {
    if (open) atomicMax(&chosen, ticket);
    __syncthreads();
    const Entry pivot = blockList().get(chosen % nt);
    const u32 below = __syncthreads_count(mine < pivot);
    if (below == rank) return {pivot.ordinal, pivot.position / nt};
    open &= below > rank ? mine < pivot : pivot < mine;
  }
}

}  // namespace ptxsort::topk
