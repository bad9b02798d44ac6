// Which bin of its segment a key belongs to. Even keys get a digit, which takes
// a multiplication. Any others get splitters, which take a search, and make bins
// of equal count whatever the distribution.
#pragma once
#include "table.cuh"
#include "tile.cuh"

namespace ptxsort::radix {

// SplitterTree holds splitters in shared memory, in breadth-first order from
// node 1. The nodes of one depth are neighbours, which spreads them over the banks.
struct SplitterTree {
  Ordinal node[maxBins];

  // load is called by the whole block. It holds a barrier if there are splitters.
  PTXSORT_DEVICE void load(const Sort& sort, const Segment& segment) {
    if (segment.depth == 0) return;
    if (u32 t = threadIdx.x; t > 0 && t < 1u << segment.depth) {
      u32 depth = 31 - __clz(t), bin = (2 * (t - (1u << depth)) + 1) << (segment.depth - 1 - depth);
      node[t] = bin < segment.bins ? Table(sort, segment).splitters()[bin] : ~Ordinal(0);
    }
    __syncthreads();
  }
};

struct Classifier {
  Order order;
  Digit digit;
  u32 depth, lastBin;
  const SplitterTree& tree;

  PTXSORT_DEVICE Classifier(Order order, const Segment& segment, const SplitterTree& tree)
      : order(order), digit(segment.digit), depth(segment.depth), lastBin(segment.bins - 1), tree(tree) {}

  // each calls visit(item, bin) for every key.
  template <int vt, class Visit>
  PTXSORT_DEVICE void each(const Key (&key)[vt], Visit visit) const {
    inGroups<vt>([&](int g) {
      Ordinal x[itemGroup];
      u32 bin[itemGroup];
      withOrdinal(order, [&](auto ordinal) { unrolled<itemGroup>([&](int i) { x[i] = ordinal(key[g + i]); }); });
      if (depth == 0) unrolled<itemGroup>([&](int i) { bin[i] = digit(digit.clamp(x[i])); });
      else search(x, bin);
      unrolled<itemGroup>([&](int i) { visit(g + i, bin[i]); });
    });
  }

 private:
  template <int n>
  PTXSORT_DEVICE void search(const Ordinal (&x)[n], u32 (&bin)[n]) const {
    // Nodes go by their offset in bytes, which saves an instruction a step.
    constexpr u32 size = sizeof(Ordinal);
    const u8* nodes = reinterpret_cast<const u8*>(tree.node);
    unrolled<n>([&](int i) { bin[i] = size; });
#pragma unroll 1
    for (u32 d = 0; d < depth; d++)
      unrolled<n>([&](int i) { bin[i] = 2 * bin[i] + (x[i] < *reinterpret_cast<const Ordinal*>(nodes + bin[i]) ? 0 : size); });
    unrolled<n>([&](int i) { bin[i] = lesser(bin[i] / size - (1u << depth), lastBin); });
  }
};

// binBounds is what is known of the ordinals in a bin that is not empty.
PTXSORT_DEVICE Range<Ordinal> binBounds(const Sort& sort, const Segment& segment, u32 bin) {
  const Digit digit = segment.digit;
  const Ordinal* splitters = Table(sort, segment).splitters();
  auto first = [&](u32 b) { return segment.depth > 0 ? splitters[b] : digit.first(b); };
  Range<Ordinal> bounds = segment.bounds;
  if (bin > 0) bounds.lo = first(bin);
  if (bin < (segment.depth > 0 ? segment.bins - 1 : digit(digit.range.hi))) bounds.hi = first(bin + 1) - 1;
  return bounds;
}

}  // namespace ptxsort::radix
