// Keys from a column of strings. Each is ranked against a pivot, drawn at random from its
// group: by where it parts from the pivot and to which side, and then by as many of its
// next bytes as fit. So a shared prefix of any length is passed in one round, and as in
// quicksort, any n strings are settled in about log n rounds.
#pragma once
#include "groups.cuh"

namespace ptxsort::columns {

// A thread compares so many bytes alone. The whole block goes on from there.
constexpr u64 loneBytes = 1024;

struct String {
  u64 begin, length;
};

struct Text {
  const u8* bytes;
  u64 size;
  Integers offsets;  // null if all strings have one width
  u64 width;
  const u8* valid;  // may be null
  u64 flip;         // all ones if descending
  u64 nullKey;      // before the flip: 0, or all ones but the lowest

  // A null is empty, and so is a string with bad offsets, which another kernel reports.
  PTXSORT_DEVICE String operator[](u32 row) const {
    const u64 begin = offsets.at ? offsets[row] : row * width, end = offsets.at ? offsets[row + u64(1)] : begin + width;
    return {begin, isNull(valid, row) || end < begin || end > size ? 0 : end - begin};
  }

  // wordAt returns 8 bytes as a little-endian number, with zeros past the end of the column.
  PTXSORT_DEVICE u64 wordAt(u64 at) const {
    const u32 skipped = (reinterpret_cast<u64>(bytes) + at) % 8;
    if (at >= skipped && at - skipped + 16 <= size) {
      const u64* aligned = reinterpret_cast<const u64*>(bytes + (at - skipped));
      return aligned[0] >> 8 * skipped | aligned[1] << (63 - 8 * skipped) << 1;
    }
    u64 word = 0;
#pragma unroll 1
    for (u32 i = 0; i < 8 && at + i < size; i++) word |= u64(bytes[at + i]) << 8 * i;
    return word;
  }

  // equalBytes returns how many of the 8 bytes at a and at b agree, before the first that differs.
  PTXSORT_DEVICE u32 equalBytes(u64 a, u64 b) const {
    const u64 differences = wordAt(a) ^ wordAt(b);
    return differences ? (__ffsll(differences) - 1) / 8 : 8;
  }
};

// PrefixSearch finds how many leading bytes each thread's two strings share.
struct PrefixSearch {
  struct Pair {
    u64 a, b, limit, common;
  };
  Pair pairs[tileThreads];  // those that share more than loneBytes
  u32 count;

  // All threads call common together.
  PTXSORT_DEVICE u64 common(const Text& text, String a, String b) {
    const u64 limit = lesser(a.length, b.length);
    u64 at = a.begin == b.begin ? limit : 0;
    u32 equal = 8;
    while (equal == 8 && at < lesser(limit, loneBytes)) at += equal = text.equalBytes(a.begin + at, b.begin + at);
    const bool isLong = equal == 8 && at < limit;
    if (!__syncthreads_or(isLong)) return lesser(at, limit);

    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    const u32 own = isLong ? atomicAdd(&count, 1u) : 0;
    if (isLong) pairs[own] = {a.begin, b.begin, limit, limit};
    __syncthreads();
    for (u32 i = 0; i < count; i++) finish(text, pairs[i]);
    return isLong ? pairs[own].common : lesser(at, limit);
  }

  PTXSORT_DEVICE static void finish(const Text& text, Pair& pair) {
    constexpr int vt = 8;
    const u64 a = pair.a, b = pair.b, limit = pair.limit;
    for (u64 base = loneBytes; base < limit; base += 8 * tileThreads * vt) {
      u64 first = limit;
      unrolled<vt>([&](int i) {
        const u64 at = lesser(base + 8 * (i * tileThreads + threadIdx.x), limit);
        if (const u32 equal = text.equalBytes(a + at, b + at); equal < 8) first = lesser(first, at + equal);
      });
      if (first < limit) atomicMin(&pair.common, first);
      if (__syncthreads_or(first < limit)) break;
    }
  }
};

// rankString returns an ascending key, which is neither of a null's. Its lowest bit is 0 if it
// spells out the whole string. That one is the least of those whose other bits are the same.
PTXSORT_DEVICE u64 rankString(const Text& text, String s, String pivot, u64 common) {
  const u64 rest = s.length - common;
  const u32 spelt = lesser<u64>(rest, 8);
  const u64 little = spelt ? text.wordAt(s.begin + common) & ~u64(0) >> (64 - 8 * spelt) : 0;
  const u64 big = u64(__byte_perm(u32(little), 0, 0x0123)) << 32 | __byte_perm(u32(little >> 32), 0, 0x0123);

  // Places run through the lower strings by rising common prefix, the pivot's equals,
  // and the higher strings by falling common prefix.
  const bool higher = rest > 0 && (common == pivot.length || u8(little) > text.bytes[pivot.begin + common]);
  const u64 last = 2 * pivot.length + 2, place = higher ? last - common : common + 1;
  const int placeBits = 64 - __clzll(last);
  const bool whole = rest == 0 || (rest <= 8 && little >> 8 * (spelt - 1) != 0 && big << (63 - placeBits) == 0);
  return place << (64 - placeBits) | big >> (placeBits + 1) << 1 | !whole;
}

// pivotOf returns a position in an open member's group: the same for all its members.
PTXSORT_DEVICE u32 pivotOf(const Groups& g, const Member& m, u32 seed) {
  const u32 first = g.offsets[m.group], size = g.offsets[m.group + 1] - first;
  return m.position - (m.slot - first) + __umulhi((first ^ seed) * 0x9E3779B1u, size);
}

PTXSORT_DEVICE void packText(const Groups& g, const Text& text, u32 seed, PrefixSearch& search) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *g.again = text.flip ? Again::Even : Again::Odd;
  const Tile tile(g);
  if (!tile.anyOpen()) return;
#pragma unroll 1
  for (int i = 0; i < tileItems; i++) {
    const Member m = tile.member(i);
    u32 row = 0;
    String s{}, pivot{};
    if (m.open) row = g.rowAt(m.position), s = text[row], pivot = text[g.rowAt(pivotOf(g, m, seed))];
    const u64 common = search.common(text, s, pivot);
    if (m.open) g.put(m.slot, (isNull(text.valid, row) ? text.nullKey : rankString(text, s, pivot, common)) ^ text.flip, row);
  }
}

}  // namespace ptxsort::columns
