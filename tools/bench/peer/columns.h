// How CUB and Thrust order a table, and apply the order. All write 32-bit positions, or take them.
#pragma once
#include "peer.h"

#ifdef __cplusplus
extern "C" {
#endif

// Writes to out the order of the uint64 columns keys, then values. spare_keys needs room
// for two such columns, and spare_values for the positions.
PEER_API int peer_order_columns(peer_job* job);

// Writes to out the order of the strings in keys, whose uint32 offsets are in values.
PEER_API int peer_order_text(peer_job* job);

// Sets out[i] to keys[values[i]], for uint32 keys.
PEER_API int peer_gather(peer_job* job);

#ifdef __cplusplus
}
#endif
