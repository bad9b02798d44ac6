// CUB's top-k.
#pragma once
#include "peer.h"

#ifdef __cplusplus
extern "C" {
#endif

// Writes the k greatest keys to out, in any order. It takes PEER_U32, PEER_U64 and PEER_F32.
PEER_API int peer_top_k(peer_job* job, int k);

#ifdef __cplusplus
}
#endif
