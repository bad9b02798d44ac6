// CUB's and Thrust's calls on sorted uint32 keys.
#pragma once
#include "peer.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  PEER_UNIQUE,       // of a
  PEER_RUN_LENGTHS,  // of a, to second
  PEER_RUN_OFFSETS,  // turns a's first a_count run lengths, and one more element, into offsets
  PEER_SUM_BY_KEY,   // of the floats in b, to second
  PEER_LOWER_BOUND,  // of the needles in b
  PEER_INTERSECTION, PEER_UNION, PEER_DIFFERENCE,
  PEER_JOIN,         // the positions in a go to first, and those in b to second
} peer_call;

typedef struct {
  uintptr_t stream;
  uint64_t a, b;
  int a_count, b_count;
  uint64_t first, second;  // the results
  int room;                // in each
  uint64_t count;          // an int on the device, which gets the length of a result of CUB's
  int thrust_count;        // that of one of Thrust's, which waits for it
  uint64_t temp;
  size_t temp_bytes;
} peer_sorted_job;

PEER_API int peer_sorted(peer_call call, peer_sorted_job* job);

// Scales uniform uint32 keys down to those below bound, which it may store as floats.
PEER_API int peer_scale(uintptr_t stream, uint64_t keys, int n, uint32_t bound, int as_floats);

#ifdef __cplusplus
}
#endif
