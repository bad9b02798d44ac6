// The C++ types behind peer_type, and what else the peer's sources share.
#pragma once
#include <cub/version.cuh>
#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include "peer.h"

static_assert(CUB_VERSION / 100 == 3002, "the targets are set against CUB 3.2: point CCCL at its headers");

#define TRY(call)                                   \
  do {                                              \
    if (cudaError_t error = (call)) return error;   \
  } while (0)

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using f32 = float;
using f64 = double;
using bf16 = __nv_bfloat16;

struct alignas(16) Row16 {
  u64 major, minor;
  __device__ bool operator<(const Row16& o) const { return major != o.major ? major < o.major : minor < o.minor; }
};

struct Less {
  template <class T>
  __device__ bool operator()(const T& a, const T& b) const { return a < b; }
};

// Calls f with a zero of the number type that type names.
template <class F>
cudaError_t with_number(peer_type type, F f) {
  switch (type) {
    case PEER_U8: return f(u8{});
    case PEER_U16: return f(u16{});
    case PEER_U32: return f(u32{});
    case PEER_U64: return f(u64{});
    case PEER_I8: return f(i8{});
    case PEER_I16: return f(i16{});
    case PEER_I32: return f(i32{});
    case PEER_I64: return f(i64{});
    case PEER_F32: return f(f32{});
    case PEER_F64: return f(f64{});
    case PEER_BF16: return f(bf16{});
    default: return cudaErrorInvalidValue;
  }
}

// Defined in radix.cu, which is compiled once for each key type.
template <class K>
cudaError_t radix_sort(peer_job& job);
