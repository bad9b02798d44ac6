// Keys from columns of numbers. Each field is cut to the bits in which its rows really
// differ, and the fields are laid end to end. Round r takes bits 64r to 64r+63 of that.
#pragma once
#include "groups.cuh"

namespace ptxsort::columns {

constexpr int measureThreads = 256;

enum class Encoding : u32 {
  Unsigned,
  Signed,
  Float,      // NaNs tie, and so do the zeros
  FloatBits,  // the total order of IEEE 754
  BigEndian,  // of any size up to 8, at any address
  Validity,   // 1 for a row that is not null
};

// A Field is one number of each row.
struct Field {
  const u8* at;
  const u8* valid;  // null rows tie; may be null
  u64 stride;
  u64 flip;           // all ones if descending
  u64 infinity, nan;  // of a Float: the bits of +Inf, and those that stand for every NaN
  u32 size;
  Encoding encoding;

  template <int vt>
  PTXSORT_DEVICE void toOrdinals(u64 (&bits)[vt]) const {
    const u64 sign = u64(1) << (8 * size - 1);
    if (encoding == Encoding::FloatBits) unrolled<vt>([&](int i) { bits[i] ^= bits[i] & sign ? sign | (sign - 1) : sign; });
    if (encoding == Encoding::Float) {
      unrolled<vt>([&](int i) {
        const u64 x = (bits[i] & ~sign) > infinity ? nan : bits[i];
        bits[i] = x & sign ? sign - (x & ~sign) : sign + x;
      });
    }
    unrolled<vt>([&](int i) { bits[i] ^= encoding == Encoding::Signed ? flip ^ sign : flip; });
  }

  // read calls visit(i, ordinal) for each of the rows that has one.
  template <int vt, class Visit>
  PTXSORT_DEVICE void read(const u32 (&rows)[vt], Visit visit) const {
    u64 bits[vt] = {};
    u32 nulls = 0;
    if (valid) unrolled<vt>([&](int i) { nulls |= isNull(valid, rows[i]) << i; });
    if (encoding == Encoding::Validity) {
      unrolled<vt>([&](int i) { bits[i] = ~nulls >> i & 1; });
      nulls = 0;
    } else if (encoding == Encoding::BigEndian) {
      for (u32 byte = 0; byte < size; byte++) unrolled<vt>([&](int i) { bits[i] = bits[i] << 8 | at[rows[i] * stride + byte]; });
    } else {
      withElement(size, [&](auto zero) {
        unrolled<vt>([&](int i) { bits[i] = *reinterpret_cast<const decltype(zero)*>(at + rows[i] * stride); });
      });
    }
    toOrdinals(bits);
    unrolled<vt>([&](int i) {
      if (!(nulls >> i & 1)) visit(i, bits[i]);
    });
  }
};

// A Span sums up some ordinals. That of none is all zeros.
struct Span {
  u64 greatest, notLeast;
  u64 ones, zeros;  // the bits that are so in any

  PTXSORT_DEVICE void add(const Span& s) {
    greatest = greater(greatest, s.greatest), notLeast = greater(notLeast, s.notLeast), ones |= s.ones, zeros |= s.zeros;
  }

  PTXSORT_DEVICE void addAtomically(const Span& s) {
    atomicMax(&greatest, s.greatest), atomicMax(&notLeast, s.notLeast), atomicOr(&ones, s.ones), atomicOr(&zeros, s.zeros);
  }

  // Only the bits from lo up to hi of an ordinal less the least tell any two apart.
  PTXSORT_DEVICE int lo() const { return ones & zeros ? __ffsll(ones & zeros) - 1 : 0; }
  PTXSORT_DEVICE int hi() const { return ones & zeros ? 64 - __clzll(greatest - ~notLeast) : 0; }
};

struct MeasuredField {
  Field field;
  Span span;
};

// measureField needs a span of zeros, and takes any grid.
PTXSORT_DEVICE void measureField(const Field& field, u32 count, MeasuredField& measured, Span (&ofWarps)[measureThreads / 32]) {
  constexpr int vt = 8;
  Span span{};
  for (u64 first = u64(blockIdx.x) * measureThreads * vt + threadIdx.x; first < count; first += u64(gridDim.x) * measureThreads * vt) {
    u32 rows[vt];
    unrolled<vt>([&](int i) { rows[i] = lesser<u64>(first + i * measureThreads, count - 1); });
    field.read(rows, [&](int, u64 x) { span.add({x, ~x, x, ~x}); });
  }
  for (int d = 16; d > 0; d /= 2) {
    const auto other = [&](u64 x) { return __shfl_xor_sync(allLanes, x, d); };
    span.add({other(span.greatest), other(span.notLeast), other(span.ones), other(span.zeros)});
  }
  if (laneIndex() == 0) ofWarps[warpIndex()] = span;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (const Span& s : ofWarps) span.add(s);
  measured.span.addAtomically(span);
  if (blockIdx.x == 0) measured.field = field;
}

PTXSORT_DEVICE u32 bitsOf(const MeasuredField* fields, u32 count) {
  u32 bits = 0;
  for (u32 f = 0; f < count; f++) bits += fields[f].span.hi() - fields[f].span.lo();
  return bits;
}

PTXSORT_DEVICE void packNumbers(const Groups& g, const MeasuredField* fields, u32 count, u32 round) {
  const u64 first = u64(round) * 64, end = first + 64;
  if (blockIdx.x == 0 && threadIdx.x == 0) *g.again = bitsOf(fields, count) > end ? Again::All : Again::None;
  const Tile tile(g);
  if (!tile.anyOpen()) return;
  Member members[tileItems];
  u32 rows[tileItems];
  u64 keys[tileItems] = {};
  unrolled<tileItems>([&](int i) { members[i] = tile.member(i), rows[i] = members[i].open ? g.rowAt(members[i].position) : 0; });
  for (u64 f = 0, at = 0; f < count && at < end; f++) {
    const Span span = fields[f].span;
    const u64 from = greater(at, first);
    at += span.hi() - span.lo();
    const u64 to = lesser(at, end);
    if (from >= to) continue;
    const Field field = fields[f].field;
    const int below = span.lo() + (at - to), taken = to - from;
    unrolled<tileItems>([&](int i) { keys[i] = keys[i] << (taken - 1) << 1; });
    field.read(rows, [&](int i, u64 x) { keys[i] |= (x - ~span.notLeast) >> below & ~u64(0) >> (64 - taken); });
  }
  unrolled<tileItems>([&](int i) {
    if (members[i].open) g.put(members[i].slot, keys[i], rows[i]);
  });
}

}  // namespace ptxsort::columns
