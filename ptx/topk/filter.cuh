// Collecting the entries that reach a threshold, in one read.
#pragma once
#include "../common/async.cuh"
#include "sieve.cuh"
#include "threshold.cuh"

namespace ptxsort::topk {

// Vector is the words of one load. A word holds one key, or several narrow ones.
struct alignas(16) Vector {
  static constexpr u32 words = 16 / sizeof(Ordinal);
  Ordinal word[words];
};

// eachWord calls visit with each word of a thread's vectors, and its number.
template <class Visit>
PTXSORT_DEVICE void eachWord(Vector (&vector)[tileVectors], Visit visit) {
  unrolled<tileVectors * Vector::words>([&](int i) { visit(vector[i / Vector::words].word[i % Vector::words], i); });
}

// pickWord returns word number wanted. An index would move them out of the registers.
PTXSORT_DEVICE Ordinal pickWord(Vector (&vector)[tileVectors], u32 wanted) {
  const u32 mask = opaque(1u << wanted);
  Ordinal picked = 0;
  eachWord(vector, [&](Ordinal word, int i) {
    if (mask >> i & 1) picked |= word;
  });
  return picked;
}

// filterInput calls keep with each entry up to the threshold, on any thread and
// in any order. The caller is one of `blocks` blocks, which take the input's tiles
// in turn, so that neighbouring survivors do not all fall to one. It holds no barrier.
template <class Keep>
PTXSORT_DEVICE void filterInput(const Input& input, Entry threshold, u32 block, u32 blocks, Keep keep) {
  const u32 perWord = 1 << input.narrowing, perVector = Vector::words * perWord;
  const u64 head = lesser(input.count, -u64(input.keys) % 16 * perWord / sizeof(Ordinal));
  const u64 vectors = (input.count - head) / Vector::words >> input.narrowing;
  const Vector* aligned = reinterpret_cast<const Vector*>(input.keys + -u64(input.keys) % 16);
  auto offer = [&](Ordinal key, u64 i) {
    Entry entry{0, input.position(i)};
    withOrdinal<Ordinal, true>(input.order, [&](auto ordinal) { entry.ordinal = ordinal(key); });
    if (!(threshold < entry)) keep(entry);
  };
  const u64 unaligned = threadIdx.x < head ? threadIdx.x : threadIdx.x + vectors * perVector;
  if (block == 0 && unaligned < input.count) offer(input.key(unaligned), unaligned);

  const Sieve withTies(input.order, threshold.ordinal), withoutTies(input.order, threshold.ordinal - 1);
#pragma unroll 1
  for (u64 first = u64(block) * nt * tileVectors + threadIdx.x; first < vectors; first += u64(blocks) * nt * tileVectors) {
    // Past the threshold's position, keys that tie with it are out.
    const u64 start = head + first * perVector;
    const bool past = !input.positions && input.begin + start > threshold.position;
    if (past && threshold.ordinal == 0) break;
    const Sieve sieve = past ? withoutTies : withTies;
    if (const u64 ahead = first + tilesAhead * nt * tileVectors; tilesAhead > 0 && blocks == 1 && ahead < vectors)
      prefetch(aligned + ahead, u32(lesser<u64>(vectors - ahead, nt * tileVectors)));

    const u32 mine = divideUp<u32>(u32(lesser<u64>(vectors - first, nt * tileVectors)), nt);
    Vector vector[tileVectors];
    unrolled<tileVectors>([&](int v) { vector[v] = aligned[first + (v < mine ? v * nt : 0)]; });

    // The narrow keys of a word take turns.
#pragma unroll 1
    for (u32 turn = 0; turn < perWord; turn++) {
      const u32 skip = turn * KEY_BITS >> input.narrowing;
      u32 hits = 0;
      eachWord(vector, [&](Ordinal word, int i) {
        if (sieve.passes(word, skip)) hits |= 1u << i;
      });
#pragma unroll 1
      for (hits &= (1u << mine * Vector::words) - 1; hits != 0; hits &= hits - 1) {
        const u32 hit = __ffs(hits) - 1;
        offer(pickWord(vector, hit) >> skip, start + (hit / Vector::words * nt * perVector + hit % Vector::words * perWord + turn));
      }
    }
  }
}

// selectInBlock has one block fill a list with at least the first k entries of an input,
// in any order, and returns how many. It draws thresholds until one has neither
// too few survivors nor too many. The list has room for 2k, and for
// unsampled. It may be the block's, which must be free. It ends with a barrier.
PTXSORT_DEVICE u32 selectInBlock(const Input& input, u32 k, List list, float margin, u64 seed) {
  u32& count = shared<Shared>().count;
  const Aim aim{float(input.count), float(k), float(list.room), margin};
#pragma unroll 1
  for (;; seed++) {
    Entry threshold = Entry::last();
    if (input.count > greater(2 * k, unsampled)) {
      const u32 group = aim.group();
      threshold = rankMinima(drawMinimum(input, group, seed), aim.rank(group));
    }
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    filterInput(input, threshold, 0, 1, [&](Entry entry) { list.put(atomicAdd(&count, 1u), entry); });
    __syncthreads();
    if (const u32 found = count; k <= found && found <= list.room) return found;
  }
}

}  // namespace ptxsort::topk
