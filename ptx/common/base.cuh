// Types and annotations that every kernel shares. Throughout, nt is the threads of a
// block, and vt the items that each of them holds.
#pragma once

// Device functions are always inlined: an outlined one would put a
// directory-dependent name into the image.
#define PTXSORT_DEVICE __device__ __forceinline__

namespace ptxsort {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;

template <bool first, class A, class B> struct Choose { using Type = A; };
template <class A, class B> struct Choose<false, A, B> { using Type = B; };

// Unsigned is the unsigned integer of the given size.
template <int bytes>
using Unsigned = typename Choose<bytes == 1, u8,
                 typename Choose<bytes == 2, u16,
                 typename Choose<bytes == 4, u32, u64>::Type>::Type>::Type;

template <class T> __host__ PTXSORT_DEVICE constexpr T lesser(T a, T b) { return b < a ? b : a; }
template <class T> __host__ PTXSORT_DEVICE constexpr T greater(T a, T b) { return a < b ? b : a; }
template <class T> __host__ PTXSORT_DEVICE constexpr T divideUp(T a, T b) { return (a + b - 1) / b; }

// unrolled calls visit(0) to visit(n-1), in straight-line code: an array that it
// indexes stays in registers.
template <int n, class Visit>
PTXSORT_DEVICE void unrolled(Visit visit) {
#pragma unroll
  for (int i = 0; i < n; i++) visit(i);
}

// opaque returns x, hidden from the optimiser, which can then neither fold what is
// computed from it nor keep an earlier result in a register.
PTXSORT_DEVICE u32 opaque(u32 x) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(x));
#endif
  return x;
}

}  // namespace ptxsort
