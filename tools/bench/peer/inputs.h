// The shapes of input. README.md describes them, and inputs.cu defines them.
#pragma once
#include "peer.h"

#ifdef __cplusplus
extern "C" {
#endif

// Each shape's name in a case, in the order of peer_input.
#define PEER_INPUT_NAMES                                                        \
  "uniform normal zipf few-unique sorted equal and3 narrow "                    \
  "reversed nearly-sorted rough-order runs organ-pipe lognormal magnitudes "    \
  "dense-ids repeats sparse outliers clusters trigram categories multiscale "   \
  "periodic stairs spike needles nested"

typedef enum {
  PEER_UNIFORM, PEER_NORMAL, PEER_ZIPF, PEER_FEW_UNIQUE, PEER_SORTED, PEER_EQUAL, PEER_AND3, PEER_NARROW,
  PEER_REVERSED, PEER_NEARLY_SORTED, PEER_ROUGH_ORDER, PEER_RUNS, PEER_ORGAN_PIPE, PEER_LOGNORMAL, PEER_MAGNITUDES,
  PEER_DENSE_IDS, PEER_REPEATS, PEER_SPARSE, PEER_OUTLIERS, PEER_CLUSTERS, PEER_TRIGRAM, PEER_CATEGORIES, PEER_MULTISCALE,
  PEER_PERIODIC, PEER_STAIRS, PEER_SPIKE, PEER_NEEDLES, PEER_NESTED,
} peer_input;

// PEER_TRIGRAM takes excerpts of this many bytes from the text, which must be longer by two.
#define PEER_EXCERPT 256

// Fills keys on the device, so that big data never crosses the bus. Only PEER_TRIGRAM reads text.
PEER_API int peer_generate(uintptr_t stream, uint64_t keys, peer_type type, int n, peer_input input, uint64_t seed, uint64_t text, size_t text_bytes);

#ifdef __cplusplus
}
#endif
