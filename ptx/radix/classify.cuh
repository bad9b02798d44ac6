// Which bin of its bucket a key belongs to. A digit takes a multiplication, and a
// curve two lookups. Splitters take a search, and make bins of equal count whatever
// the distribution.
#pragma once
#include "table.cuh"

namespace ptxsort::radix {

// treeDepth is that of a tree of splitters with so many leaves.
PTXSORT_DEVICE u32 treeDepth(u32 bins) { return 32 - __clz(bins - 1); }

// splitterOf takes splitters at equal steps through a sorted sample, whose keys it gets
// by rank. A key that spans a whole step gets a bin to itself.
template <class KeyAt>
PTXSORT_DEVICE Ordinal splitterOf(const Bucket& bucket, u32 bin, u32 samples, KeyAt keyAt) {
  const Ordinal x = keyAt(bin * samples / bucket.bins), previous = keyAt((greater(bin, 1u) - 1) * samples / bucket.bins);
  return x + (bin > 1 && x == previous && x < bucket.bounds.hi);
}

// leastOf is the least ordinal of a bin, bar the first.
PTXSORT_DEVICE Ordinal leastOf(const Sort& sort, const Bucket& bucket, u32 bin) {
  if (bucket.rule == ByDigit) return bucket.digit.first(bin);
  if (bucket.rule == ByCurve || !bucket.isInput) return Table(sort, bucket).splitters()[bin];
  return splitterOf(bucket, bin, sort.sampleCount, [&](u32 rank) { return static_cast<const Ordinal*>(sort.sample)[rank]; });
}

// Lookup holds what a bucket's rule looks up, in shared memory.
union Lookup {
  Curve curve;
  // Splitters, in breadth-first order from node 1. The nodes of one depth are
  // neighbours, which spreads them over the banks.
  alignas(16) Ordinal node[maxBins];

  // load is called by the whole block. It holds a barrier, unless a digit is the rule.
  PTXSORT_DEVICE void load(const Sort& sort, const Bucket& bucket) {
    if (bucket.rule == ByDigit) return;
    const u32 t = threadIdx.x, leaves = treeDepth(bucket.bins);
    if (bucket.rule == ByCurve) {
      curve.copy(sort.state->curve);
    } else if (t > 0 && t < 1u << leaves) {
      const u32 depth = 31 - __clz(t), bin = (2 * (t - (1u << depth)) + 1) << (leaves - 1 - depth);
      node[t] = bin < bucket.bins ? leastOf(sort, bucket, bin) : ~Ordinal(0);
    }
    __syncthreads();
  }
};

struct Classifier {
  Order order;
  const Bucket& bucket;
  const Lookup& lookup;

  // each calls visit(item, bin) for every key.
  template <int group = itemGroup, int vt, class Visit>
  PTXSORT_DEVICE void each(const Key (&key)[vt], Visit visit) const {
    const Digit digit = bucket.digit;
    const u32 rule = sampledLevels > 0 ? bucket.rule : ByDigit;
    // Groups are large enough to overlap their accesses, and small enough to spare the registers.
    constexpr int n = vt == 2 * itemGroup ? vt : group;
    static_assert(vt % n == 0);
    unrolled<vt / n>([&](int g) {
      Ordinal x[n];
      u32 bin[n];
      withOrdinal<Key>(order, [&](auto ordinal) { unrolled<n>([&](int i) { x[i] = ordinal(key[g * n + i]); }); });
      if (rule == BySplitters) {
        search(x, bin);
      } else {
        u64 position[n];
        unrolled<n>([&](int i) { position[i] = digit.position(digit.clamp(x[i])), bin[i] = u32(position[i] >> 32); });
        if (rule == ByCurve) unrolled<n>([&](int i) { bin[i] = lookup.curve.bin(position[i], bucket.bins); });
      }
      unrolled<n>([&](int i) { visit(g * n + i, bin[i]); });
    });
  }

 private:
  template <int n>
  PTXSORT_DEVICE void search(const Ordinal (&x)[n], u32 (&bin)[n]) const {
    // Nodes go by their offset in bytes, which saves an instruction a step.
    constexpr u32 size = sizeof(Ordinal);
    const u8* nodes = reinterpret_cast<const u8*>(lookup.node);
    const u32 bins = bucket.bins, depth = treeDepth(bins);
    // Shared memory bounds the search, so the keys take their first two steps in registers.
    const Ordinal root = lookup.node[1], left = lookup.node[2], right = lookup.node[3];
    unrolled<n>([&](int i) { bin[i] = x[i] < root ? (x[i] < left ? 4 : 5) * size : (x[i] < right ? 6 : 7) * size; });
#pragma unroll 1
    for (u32 d = 2; d < depth; d++)
      unrolled<n>([&](int i) { bin[i] = 2 * bin[i] + (x[i] < *reinterpret_cast<const Ordinal*>(nodes + bin[i]) ? 0 : size); });
    unrolled<n>([&](int i) { bin[i] = lesser(bin[i] / size - (1u << depth), bins - 1); });
  }
};

// binBounds is what is known of the ordinals in a bin that is not empty.
PTXSORT_DEVICE Range<Ordinal> binBounds(const Sort& sort, const Bucket& bucket, u32 bin) {
  const Digit digit = bucket.digit;
  u32 last = bucket.bins - 1;  // the bin of the greatest ordinal
  if (bucket.rule == ByDigit) last = digit(digit.range.hi);
  if (bucket.rule == ByCurve) last = sort.state->curve.bin(digit.position(digit.range.hi), bucket.bins);
  Range<Ordinal> bounds = bucket.bounds;
  if (bin > 0) bounds.lo = leastOf(sort, bucket, bin);
  if (bin < last) bounds.hi = leastOf(sort, bucket, bin + 1) - 1;
  return bounds;
}

}  // namespace ptxsort::radix
