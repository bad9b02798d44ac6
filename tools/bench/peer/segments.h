// CUB's two segmented sorts.
#pragma once
#include "peer.h"

#ifdef __cplusplus
extern "C" {
#endif

// Sorts each segment of the keys and values in place, given segments+1 offsets of type int, by
// DeviceSegmentedRadixSort if radix is set, and else by DeviceSegmentedSort. It takes PEER_U32,
// PEER_U64 and PEER_F32 keys, and the integers also with 4-byte values.
PEER_API int peer_segmented_sort(peer_job* job, uint64_t offsets, int segments, int radix);

#ifdef __cplusplus
}
#endif
