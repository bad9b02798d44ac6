// Reducing one list of values. A fold has an identity, maps a value's bits in, combines
// two of what it has mapped, and maps the result out again.
#pragma once
#include "../warp/scan.cuh"
#include "tuning.cuh"

namespace ptxsort::reduce {

enum class Kind : u8 { IntegerSum, FloatSum, Least };

// Operation is a fold as the host describes it. The last four fields are for Least.
struct Operation {
  Kind kind;
  u64 nan;  // the one NaN that results hold: hardware disagrees about payloads
  u64 flip, negative, rotate, nans;
};

using Wide = Unsigned<greater<int>(sizeof(Word), 4)>;

struct IntegerSum {
  PTXSORT_DEVICE Wide identity() const { return 0; }
  PTXSORT_DEVICE Wide in(Word x) const { return x; }
  PTXSORT_DEVICE Wide operator()(Wide a, Wide b) const { return a + b; }
  PTXSORT_DEVICE Word out(Wide x) const { return Word(x); }
};

struct FloatSum {
  using Float = typename Choose<sizeof(Word) == 8, double, float>::Type;
  Word nan;

  PTXSORT_DEVICE Float identity() const { return 0; }
  PTXSORT_DEVICE Float operator()(Float a, Float b) const { return a + b; }

  PTXSORT_DEVICE Float in(Word bits) const {
    Float x;
    __builtin_memcpy(&x, &bits, sizeof bits);
    return x;
  }

  PTXSORT_DEVICE Word out(Float x) const {
    Word bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    return x == x ? bits : nan;
  }
};

// Least is a minimum or a maximum of any type, as the least of unsigned ranks. A rank is
// the value with the bits of `flip` inverted, those of `negative` too if its highest bit
// is set, and `rotate` added. That gives NaNs the ranks below `nans`, so they win.
struct Least {
  Word nan, flip, negative, rotate, nans;

  PTXSORT_DEVICE Word negativeBits(Word x) const { return Word(-(x >> (VALUE_BITS - 1))) & negative; }

  PTXSORT_DEVICE Wide identity() const { return Word(~0ull); }
  PTXSORT_DEVICE Wide in(Word x) const { return Word((x ^ flip ^ negativeBits(x)) + rotate); }
  PTXSORT_DEVICE Wide operator()(Wide a, Wide b) const { return lesser(a, b); }

  PTXSORT_DEVICE Word out(Wide rank) const {
    const Word x = Word(rank - rotate) ^ flip;
    return rank < nans ? nan : x ^ negativeBits(x);
  }
};

// withFold calls body with an operation's fold, which keeps the choice out of its loops.
template <class Body>
PTXSORT_DEVICE void withFold(const Operation& o, Body body) {
  if constexpr (sizeof(Word) >= 4)
    if (o.kind == Kind::FloatSum) return body(FloatSum{Word(o.nan)});
  if (o.kind == Kind::IntegerSum) body(IntegerSum());
  else body(Least{Word(o.nan), Word(o.flip), Word(o.negative), Word(o.rotate), Word(o.nans)});
}

// foldEvery folds values[first], values[first + step] and so on below count, from left to right.
template <u32 step, int unroll, class Fold, class List>
PTXSORT_DEVICE auto foldEvery(Fold fold, List values, u32 first, u32 count) {
  auto result = fold.identity();
#pragma unroll unroll
  for (u32 i = first; i < count; i += step) result = fold(result, fold.in(values[i]));
  return result;
}

// foldInTeam folds a list of up to a chunk by a team of neighbouring lanes, one for each
// column. All 32 lanes call it, and each gets its team's result.
template <class Fold, class List>
PTXSORT_DEVICE Word foldInTeam(Fold fold, List values, u32 count) {
  const u32 column = laneIndex() % columns;
  auto result = count < serialBelow ? foldEvery<1, 4>(fold, values, 0, column == 0 ? count : 0) : foldEvery<columns, 8>(fold, values, column, count);
  for (u32 distance = 1; distance < columns; distance *= 2) result = fold(result, __shfl_xor_sync(allLanes, result, distance));
  return fold.out(result);
}

// eachInTeams has `teams` teams, among which the block's begin at firstTeam, take the
// items of a list in turn. A team past the end calls work too, if its warp has an item.
template <class Work>
PTXSORT_DEVICE void eachInTeams(u32 items, u32 firstTeam, u32 teams, Work work) {
  constexpr u32 warpTeams = 32 / columns;
#pragma unroll 1
  for (u32 first = firstTeam + warpIndex() * warpTeams; first < items; first += teams) work(first + laneIndex() / columns);
}

PTXSORT_DEVICE bool leadsTeam() { return laneIndex() % columns == 0; }

}  // namespace ptxsort::reduce
