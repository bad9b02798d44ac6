// The C face of the peer: CUB's operations, and the kernels that number and compare their data.
//
// Addresses are device addresses. Every function that takes a stream only enqueues on it, unless
// it says otherwise, and every int result is a cudaError_t.
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Weak, so that the Go code links, and can be vetted and tested, without the objects from nvcc.
#define PEER_API __attribute__((weak))

typedef enum {
  PEER_U8, PEER_U16, PEER_U32, PEER_U64,
  PEER_I8, PEER_I16, PEER_I32, PEER_I64,
  PEER_F32, PEER_F64, PEER_BF16,
  PEER_ROW16,  // two uint64 words, ordered by the first and then by the second
} peer_type;

// The operands of one CUB operation. As in CUB, a call with no temp only sets temp_bytes.
typedef struct {
  uintptr_t stream;
  peer_type type;
  int n;
  int value_bytes;  // radix sort: 0, 4 or 8
  int runs;         // merge: a power of two; run r starts at n*r/runs
  uint64_t keys, values, out;
  uint64_t spare_keys, spare_values;
  uint64_t temp;
  size_t temp_bytes;
  int lo_bit, hi_bit;  // radix sort
  int descending;      // radix sort of PEER_U32, PEER_U64 or PEER_F32
  int argsort;         // radix sort: the keys are only read, and values gets their order
} peer_job;

// Binds the calling thread to the first GPU's primary context, and describes the GPU and CUB.
PEER_API int peer_open(char* description, size_t size);
PEER_API const char* peer_error(int code);

PEER_API int peer_radix_sort(peer_job* job);  // keys and values, in place
PEER_API int peer_merge_sort(peer_job* job);  // keys, in place; PEER_U32 or PEER_ROW16
PEER_API int peer_merge(peer_job* job);       // the runs in keys, to out

PEER_API int peer_iota(uintptr_t stream, uint64_t values, peer_type type, int n);
PEER_API int peer_copy(uintptr_t stream, uint64_t dst, uint64_t src, size_t bytes);

// Waits for the stream, and sets *first to the first index at which a and b differ, or to n.
PEER_API int peer_compare(uintptr_t stream, uint64_t a, uint64_t b, peer_type type, int n, int* first);

#ifdef __cplusplus
}
#endif
