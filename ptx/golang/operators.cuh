// Go's operators and library functions, for the C++ that gen-ptx -compare
// writes. Each gives Go's result for every operand, with no undefined behaviour.
#pragma once

#include <math.h>
#include <stddef.h>

#include "../common/base.cuh"

#ifdef __CUDACC__
// Sound Go may be unreachable, unused or always true in the eyes of nvcc.
#pragma nv_diag_suppress 111, 128, 177, 186, 550
#define PTXSORT_OUTLINED __device__ __noinline__
#else
#define PTXSORT_OUTLINED __attribute__((noinline))
#endif

namespace ptxsort::golang {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using f32 = float;
using f64 = double;

// Run is the state of one comparison. Where Go would panic, an operator marks
// it failed and yields a harmless value. Translated code has no side effects,
// so it may go on to its end, where the caller discards the result.
struct Run {
  static constexpr int maxTurns = 65536;

  bool failed = false;
  int turns = 0;

  // require fails the comparison unless ok, and returns ok.
  PTXSORT_DEVICE bool require(bool ok) {
    failed |= !ok;
    return ok;
  }

  // turn is asked before each turn of each loop, so that all of them end.
  PTXSORT_DEVICE bool turn() { return require(++turns <= maxTurns); }
};

// Integers wrap. C++ does so only in unsigned types that are not promoted to int.

template <class T> using Wrapping = Unsigned<sizeof(T) == 8 ? 8 : 4>;
template <class T> constexpr bool isSigned = T(-1) < T(0);

template <class T> PTXSORT_DEVICE bool negative(T a) { return isSigned<T> && i64(a) < 0; }
template <class T> PTXSORT_DEVICE T add(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); }
template <class T> PTXSORT_DEVICE T sub(T a, T b) { return T(Wrapping<T>(a) - Wrapping<T>(b)); }
template <class T> PTXSORT_DEVICE T mul(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); }
template <class T> PTXSORT_DEVICE T neg(T a) { return sub(T(0), a); }

template <class T> PTXSORT_DEVICE T quo(Run& run, T a, T b) {
  if (!run.require(b != 0)) return 0;
  return isSigned<T> && b == T(-1) ? neg(a) : T(a / b);
}

template <class T> PTXSORT_DEVICE T rem(Run& run, T a, T b) {
  if (!run.require(b != 0)) return 0;
  return isSigned<T> && b == T(-1) ? T(0) : T(a % b);
}

template <class T, class Count> PTXSORT_DEVICE T shl(Run& run, T a, Count n) {
  run.require(!negative(n));
  return u64(n) < 8 * sizeof(T) ? T(Wrapping<T>(a) << n) : T(0);
}

template <class T, class Count> PTXSORT_DEVICE T shr(Run& run, T a, Count n) {
  run.require(!negative(n));
  return u64(n) < 8 * sizeof(T) ? T(a >> n) : T(negative(a) ? -1 : 0);
}

// Floats round after every operation: neither compiler may fuse a product into a
// sum. Nor into a second product by a power of two, as ptxas would.

#ifdef __CUDACC__
PTXSORT_DEVICE f32 add(f32 a, f32 b) { return __fadd_rn(a, b); }
PTXSORT_DEVICE f64 add(f64 a, f64 b) { return __dadd_rn(a, b); }
PTXSORT_DEVICE f32 mul(f32 a, f32 b) { return __fmul_rn(a, b); }
PTXSORT_DEVICE f64 mul(f64 a, f64 b) { return __dmul_rn(a, b); }
PTXSORT_DEVICE f32 quo(Run&, f32 a, f32 b) { return __fdiv_rn(a, b); }
PTXSORT_DEVICE f64 quo(Run&, f64 a, f64 b) { return __ddiv_rn(a, b); }
#else
PTXSORT_DEVICE f32 add(volatile f32 a, volatile f32 b) { return a + b; }
PTXSORT_DEVICE f64 add(volatile f64 a, volatile f64 b) { return a + b; }
PTXSORT_DEVICE f32 mul(f32 a, f32 b) { return a * b; }
PTXSORT_DEVICE f64 mul(f64 a, f64 b) { return a * b; }
PTXSORT_DEVICE f32 quo(Run&, f32 a, f32 b) { return a / b; }
PTXSORT_DEVICE f64 quo(Run&, f64 a, f64 b) { return a / b; }
#endif
PTXSORT_DEVICE f32 sub(f32 a, f32 b) { return add(a, -b); }
PTXSORT_DEVICE f64 sub(f64 a, f64 b) { return add(a, -b); }
PTXSORT_DEVICE f32 neg(f32 a) { return -a; }
PTXSORT_DEVICE f64 neg(f64 a) { return -a; }

// Array is a Go array: a value, copied and compared whole.
template <class T, int n> struct Array { T at[n]; };

template <class T, int n> PTXSORT_DEVICE bool operator==(const Array<T, n>& a, const Array<T, n>& b) {
  bool equal = true;
  for (int i = 0; i < n; i++) equal &= a.at[i] == b.at[i];
  return equal;
}

// element is array[i].
template <class A, class Index> PTXSORT_DEVICE auto& element(Run& run, A&& array, Index i) {
  return array.at[run.require(u64(i) < sizeof array / sizeof array.at[0]) ? int(i) : 0];
}

// Bytes is a slice of a byte array. It lives only as an argument.
struct Bytes {
  const u8* at;
  int n;
};

// slice is array[lo:hi].
template <int n> PTXSORT_DEVICE Bytes slice(Run& run, const Array<u8, n>& array, u64 lo, u64 hi) {
  if (!run.require(lo <= hi && hi <= u64(n))) return {array.at, 0};
  return {array.at + lo, int(hi - lo)};
}

// The functions below are named for their Go package and name. The sign and
// payload of a NaN that they return are unspecified: no comparator can see them.

template <class T> PTXSORT_DEVICE bool mathIsNaN(T a) { return a != a; }
PTXSORT_DEVICE f64 mathInf(i64 sign) { return sign >= 0 ? __builtin_huge_val() : -__builtin_huge_val(); }
PTXSORT_DEVICE bool mathIsInf(f64 a, i64 sign) { return (sign >= 0 && a == mathInf(1)) || (sign <= 0 && a == mathInf(-1)); }
PTXSORT_DEVICE f64 mathAbs(f64 a) { return ::fabs(a); }
PTXSORT_DEVICE f64 mathSqrt(f64 a) { return ::sqrt(a); }
PTXSORT_DEVICE f64 mathFloor(f64 a) { return ::floor(a); }
PTXSORT_DEVICE f64 mathCeil(f64 a) { return ::ceil(a); }
PTXSORT_DEVICE f64 mathTrunc(f64 a) { return ::trunc(a); }

template <class T> PTXSORT_DEVICE bool cmpLess(T a, T b) { return !(a >= b) & !mathIsNaN(b); }

// Testing for the tie first lets nvcc reduce "result != 0" and "result < 0" to one comparison each.
template <class T> PTXSORT_DEVICE i64 cmpCompare(T a, T b) {
  i64 sign = cmpLess(a, b) ? -1 : 1;
  return (a == b) | (mathIsNaN(a) & mathIsNaN(b)) ? 0 : sign;
}

template <class T> PTXSORT_DEVICE T cmpOr(T a) { return a == T{} ? T{} : a; }
template <class T, class... Rest> PTXSORT_DEVICE T cmpOr(T a, Rest... rest) {
  T b = cmpOr(rest...);
  return a == T{} ? b : a;
}

PTXSORT_DEVICE i64 bytesCompare(Bytes a, Bytes b) {
  for (int i = 0; i < lesser(a.n, b.n); i++)
    if (a.at[i] != b.at[i]) return a.at[i] < b.at[i] ? -1 : 1;
  return cmpCompare(a.n, b.n);
}

PTXSORT_DEVICE bool bytesEqual(Bytes a, Bytes b) { return bytesCompare(a, b) == 0; }

// In min and max a NaN wins, and -0 is below +0.

template <class T> PTXSORT_DEVICE bool below(T a, T b) { return a < b; }
PTXSORT_DEVICE bool below(f64 a, f64 b) { return a == b ? ::copysign(1.0, a) < 0 : a < b; }
PTXSORT_DEVICE bool below(f32 a, f32 b) { return a == b ? ::copysignf(1.0f, a) < 0 : a < b; }

template <class T> PTXSORT_DEVICE T builtinMin(T a) { return a; }
template <class T, class... Rest> PTXSORT_DEVICE T builtinMin(T a, Rest... rest) {
  T b = builtinMin(rest...);
  return mathIsNaN(a) || below(a, b) ? a : b;
}

template <class T> PTXSORT_DEVICE T builtinMax(T a) { return a; }
template <class T, class... Rest> PTXSORT_DEVICE T builtinMax(T a, Rest... rest) {
  T b = builtinMax(rest...);
  return mathIsNaN(a) || below(b, a) ? a : b;
}

}  // namespace ptxsort::golang
