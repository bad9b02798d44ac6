// CUDA C++ for a host compiler. Included ahead of a .cu file, it supplies what
// nvcc would.
#pragma once
#include "device.h"

#ifndef __global__  // the Go side defines these two, to find the kernels
#define __global__
#define __launch_bounds__(...)
#endif
#define __host__
#define __device__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __shared__ thread_local
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_assume(holds) ((holds) ? void() : standin::fail(standin::assertFailed, "false assumption: %s", #holds))

constexpr int warpSize = 32;

// Vectors, with CUDA's alignments.

#define STANDIN_VECTORS(name, T)                                            \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                        \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
STANDIN_VECTORS(char, signed char)
STANDIN_VECTORS(uchar, unsigned char)
STANDIN_VECTORS(short, short)
STANDIN_VECTORS(ushort, unsigned short)
STANDIN_VECTORS(int, int)
STANDIN_VECTORS(uint, unsigned)
STANDIN_VECTORS(longlong, long long)
STANDIN_VECTORS(ulonglong, unsigned long long)
STANDIN_VECTORS(float, float)
STANDIN_VECTORS(double, double)

namespace standin {

// Same<T> is T, but takes no part in deducing it.
template <class T> struct Identity { using Type = T; };
template <class T> using Same = typename Identity<T>::Type;

// bits reinterprets a value, padding with zeros or dropping the high bytes.
template <class To, class From>
To bits(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

// shuffle reads x from the given lane of the caller's group of width lanes. A
// lane outside the group stands for the caller.
template <class T>
T shuffle(unsigned mask, T x, unsigned source, unsigned width, Site site) {
  static_assert(sizeof(T) <= 8);
  unsigned me = lane();
  source = source < width ? (me & -width) + source : me;
  return bits<T>(collective(Collective::Shuffle, mask, bits<uint64_t>(x), source, site));
}

}  // namespace standin

#define STANDIN_SITE standin::Site site = standin::Site::here()

// Synchronisation. Only one thread runs at a time, so fences have nothing to do.

inline void __syncthreads(STANDIN_SITE) { standin::barrier(false, site); }
inline int __syncthreads_count(int yes, STANDIN_SITE) { return standin::barrier(yes, site); }
inline int __syncthreads_or(int yes, STANDIN_SITE) { return standin::barrier(yes, site) != 0; }
inline int __syncthreads_and(int yes, STANDIN_SITE) { return standin::barrier(!yes, site) == 0; }
inline void __syncwarp(unsigned mask = ~0u, STANDIN_SITE) { collective(standin::Collective::Sync, mask, 0, 0, site); }
inline void __nanosleep(unsigned, STANDIN_SITE) { standin::yield(site); }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
[[noreturn]] inline void __trap(STANDIN_SITE) { standin::fail(standin::launchFailed, "trap at %s:%d", site.file, site.line); }

// Votes, shuffles and reductions. Lanes never run in step, which CUDA allows,
// so the only active one is the caller.

inline unsigned __activemask() { return 1u << standin::lane(); }
inline unsigned __ballot_sync(unsigned mask, int yes, STANDIN_SITE) { return collective(standin::Collective::Ballot, mask, yes, 0, site); }
inline int __any_sync(unsigned mask, int yes, STANDIN_SITE) { return __ballot_sync(mask, yes, site) != 0; }
inline int __all_sync(unsigned mask, int yes, STANDIN_SITE) { return __ballot_sync(mask, !yes, site) == 0; }

template <class T>
unsigned __match_any_sync(unsigned mask, T x, STANDIN_SITE) {
  return collective(standin::Collective::Match, mask, standin::bits<uint64_t>(x), 0, site);
}

#define STANDIN_SHUFFLE(name, source)                                   \
  template <class T>                                                    \
  auto name(unsigned mask, T x, unsigned n, int width = 32, STANDIN_SITE) { \
    [[maybe_unused]] unsigned me = standin::lane() % width;             \
    return standin::shuffle(mask, +x, source, width, site);             \
  }
STANDIN_SHUFFLE(__shfl_sync, n % width)
STANDIN_SHUFFLE(__shfl_up_sync, me - n % 32)
STANDIN_SHUFFLE(__shfl_down_sync, me + n % 32)
STANDIN_SHUFFLE(__shfl_xor_sync, me ^ n % 32)

#define STANDIN_REDUCE(name, op, T) \
  inline T name(unsigned mask, T x, STANDIN_SITE) { return T(collective(standin::Collective::op, mask, int64_t(x), 0, site)); }
STANDIN_REDUCE(__reduce_add_sync, Sum, unsigned)
STANDIN_REDUCE(__reduce_add_sync, Sum, int)
STANDIN_REDUCE(__reduce_min_sync, Min, unsigned)
STANDIN_REDUCE(__reduce_min_sync, Min, int)
STANDIN_REDUCE(__reduce_max_sync, Max, unsigned)
STANDIN_REDUCE(__reduce_max_sync, Max, int)
STANDIN_REDUCE(__reduce_and_sync, And, unsigned)
STANDIN_REDUCE(__reduce_or_sync, Or, unsigned)
STANDIN_REDUCE(__reduce_xor_sync, Xor, unsigned)

// Atomics, loads and stores. No thread is interrupted between collectives, so
// plain accesses serve.

#define STANDIN_ATOMIC(name, update)        \
  template <class T>                        \
  T name(T* at, standin::Same<T> x) {       \
    T old = *at;                            \
    *at = update;                           \
    return old;                             \
  }
STANDIN_ATOMIC(atomicAdd, old + x)
STANDIN_ATOMIC(atomicSub, old - x)
STANDIN_ATOMIC(atomicExch, x)
STANDIN_ATOMIC(atomicMin, x < old ? x : old)
STANDIN_ATOMIC(atomicMax, x > old ? x : old)
STANDIN_ATOMIC(atomicAnd, old & x)
STANDIN_ATOMIC(atomicOr, old | x)
STANDIN_ATOMIC(atomicXor, old ^ x)
STANDIN_ATOMIC(atomicInc, old >= x ? 0 : old + 1)
STANDIN_ATOMIC(atomicDec, old == 0 || old > x ? x : old - 1)

template <class T>
T atomicCAS(T* at, standin::Same<T> expected, standin::Same<T> x) { return atomicExch(at, *at == expected ? x : *at); }

template <class T> T __ldg(const T* at) { return *at; }
template <class T> T __ldca(const T* at) { return *at; }
template <class T> T __ldcg(const T* at) { return *at; }
template <class T> T __ldcs(const T* at) { return *at; }
template <class T> T __ldcv(const T* at) { return *at; }
template <class T> T __ldlu(const T* at) { return *at; }
template <class T> void __stcg(T* at, standin::Same<T> x) { *at = x; }
template <class T> void __stcs(T* at, standin::Same<T> x) { *at = x; }
template <class T> void __stwb(T* at, standin::Same<T> x) { *at = x; }
template <class T> void __stwt(T* at, standin::Same<T> x) { *at = x; }

// Arithmetic.

template <class A, class B> auto min(A a, B b) -> decltype(a + b) { return b < a ? b : a; }
template <class A, class B> auto max(A a, B b) -> decltype(a + b) { return a < b ? b : a; }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return __uint128_t(a) * b >> 64; }
inline unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned n) { return (uint64_t(hi) << 32 | lo) << n % 32 >> 32; }
inline unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned n) { return (uint64_t(hi) << 32 | lo) >> n % 32; }

inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int i = 0; i < 32; i++) reversed |= (x >> i & 1) << (31 - i);
  return reversed;
}

inline unsigned __byte_perm(unsigned lo, unsigned hi, unsigned selectors) {
  unsigned picked = 0;
  for (int i = 0; i < 4; i++) picked |= unsigned((uint64_t(hi) << 32 | lo) >> 8 * (selectors >> 4 * i & 7) & 0xFF) << 8 * i;
  return picked;
}

inline unsigned __float_as_uint(float x) { return standin::bits<unsigned>(x); }
inline int __float_as_int(float x) { return standin::bits<int>(x); }
inline float __uint_as_float(unsigned x) { return standin::bits<float>(x); }
inline float __int_as_float(int x) { return standin::bits<float>(x); }
inline long long __double_as_longlong(double x) { return standin::bits<long long>(x); }
inline double __longlong_as_double(long long x) { return standin::bits<double>(x); }

// Kernels are built without contraction, so each of these rounds once.
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }

// Declared here because <math.h> takes longer to compile than most kernels.
extern "C" {
float fabsf(float) noexcept;
double fabs(double) noexcept;
float sqrtf(float) noexcept;
double sqrt(double) noexcept;
}
