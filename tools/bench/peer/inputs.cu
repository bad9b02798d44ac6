// Makes the keys of each shape.
#include <type_traits>

#include "each.cuh"
#include "inputs.h"

namespace {

struct Source {
  peer_input input;
  u64 n, seed;
  const u8* text;
  u64 text_bytes;
};

// The stretches from each of which ptxsort's planner samples keys, to judge a distribution and
// to choose splitters.
constexpr u64 survey_stretches = 1024, splitter_stretches = 4096;

__device__ u64 splitmix(u64 x) {
  x = (x + 1) * 0x9e3779b97f4a7c15ull;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
  return x ^ (x >> 31);
}

// The i-th 64 random bits of a source.
__device__ u64 draw(const Source& s, u64 i) { return splitmix(i + (s.seed << 40)); }

// Maps 64 bits to [0, 1), keeping their order.
__device__ double unit(u64 bits) { return (bits >> 11) * 0x1p-53; }

// A standard normal variate from 64 random bits.
__device__ double normal(u64 r) { return normcdfinv(unit(r) + 0x1p-54); }

__device__ double lognormal(u64 r) { return exp(9 + 2 * normal(r)); }

// One of 1 to n, the k-th with probability near 1/(k ln n).
__device__ u64 zipf(u64 r, u64 n) { return u64(exp(unit(r) * log(double(n)))); }

// Clusters of uneven weight within clusters, three deep, each a 256th as wide as the one around it.
__device__ u64 multiscale(u64 r, int bits) {
  u64 key = 0, cluster = 0;
  for (int depth = 0; depth < 3; depth++, r = splitmix(r)) cluster = splitmix(cluster + zipf(r, 50)), key += cluster >> 8 * depth;
  return (key + (r >> 24)) >> (64 - bits);
}

// Step i of n from 0 to about top.
__device__ u64 ramp(u64 i, u64 n, u64 top) { return top >= n ? i * (top / n) : i * (top + 1) / n; }

__device__ u64 trigram(const Source& s, u64 i) {
  const u8* at = s.text + draw(s, i / PEER_EXCERPT) % (s.text_bytes - PEER_EXCERPT - 1) + i % PEER_EXCERPT;
  return at[0] << 16 | at[1] << 8 | at[2];
}

// Key i as an unsigned integer, which the caller cuts to the given number of bits.
__device__ u64 unsigned_key(const Source& s, u64 i, int bits) {
  constexpr u64 epoch = 1700000000000000ull;  // in microseconds
  const u64 n = s.n, top = ~0ull >> (64 - bits), r = draw(s, i), dice = splitmix(r);
  switch (s.input) {
    case PEER_NORMAL: return top / 2 + i64(normal(r) * (top / 32.0));
    case PEER_ZIPF: return splitmix(zipf(r, n));
    case PEER_FEW_UNIQUE: return splitmix(r & 255);
    case PEER_SORTED: return ramp(i, n, top);
    case PEER_EQUAL: return 42;
    case PEER_AND3: return r & dice & splitmix(~r);
    case PEER_NARROW: return epoch + r % 86400000000ull;

    case PEER_REVERSED: return ramp(n - 1 - i, n, top);
    case PEER_NEARLY_SORTED: return dice % 100 ? ramp(i, n, top) : r;
    case PEER_ROUGH_ORDER: return bits == 64 ? epoch + 80 * i + r % 80000 : ramp(i + r % 1000, n + 1000, top);
    case PEER_RUNS: return ramp(i % (n / 50 + 1) * 50 + r % 50, n + 50, top);
    case PEER_ORGAN_PIPE: return ramp(i < n / 2 ? 2 * i : 2 * (n - i) - 1, n + 1, top);
    case PEER_LOGNORMAL: return min(u64(lognormal(r)), top);
    case PEER_MAGNITUDES: return (r & top) >> dice % bits;
    case PEER_DENSE_IDS: return r % 100000;
    case PEER_REPEATS: return splitmix(r % (n / 16 + 1));
    case PEER_SPARSE: return dice % 10 ? 0 : r;
    case PEER_OUTLIERS: return dice % 10000 ? (r & top) >> bits * 3 / 8 : r;
    case PEER_CLUSTERS: return splitmix(dice % 7) + i64(normal(r) * (top / 16384.0));
    case PEER_TRIGRAM: return trigram(s, i);
    case PEER_CATEGORIES: return splitmix(zipf(r, 50000));
    case PEER_MULTISCALE: return multiscale(r, bits);

    case PEER_PERIODIC: return ramp(i % (n / survey_stretches + 1), n / survey_stretches + 1, top);
    case PEER_STAIRS: return draw(s, n + i * splitter_stretches / n) ^ (r & top) >> bits / 2;
    case PEER_SPIKE: return dice % 8 ? r : top / 3 + ((r & top) >> bits * 3 / 8);
    case PEER_NEEDLES: return ramp(dice % splitter_stretches, splitter_stretches, top) + (r & 15) + (r >> 54 ? 0 : (r & top) >> 12);
    case PEER_NESTED: return r & 0xfc0f0c0c0c0c0c0cull >> (64 - bits);
    default: return r;
  }
}

// Whether a shape is laid over the type's range, which starts below zero if it is signed.
__device__ bool spans_range(peer_input input) {
  return input == PEER_NORMAL || input == PEER_SORTED || input == PEER_PERIODIC || (PEER_REVERSED <= input && input <= PEER_ORGAN_PIPE);
}

// Whether a shape's keys are amounts, which a float takes as they are.
__device__ bool is_amount(peer_input input) {
  return input == PEER_EQUAL || input == PEER_NARROW || input == PEER_ROUGH_ORDER || input == PEER_MAGNITUDES || input == PEER_DENSE_IDS || input == PEER_TRIGRAM;
}

template <class K>
__device__ K key(const Source& s, u64 i) {
  if constexpr (std::is_same_v<K, bf16>) {
    return K(key<f32>(s, i));
  } else if constexpr (std::is_floating_point_v<K>) {
    if (s.input == PEER_NORMAL) return K(normal(draw(s, i)));
    if (s.input == PEER_LOGNORMAL) return K(lognormal(draw(s, i)));
    u64 bits = unsigned_key(s, i, 64);
    return is_amount(s.input) ? K(bits) : K(unit(bits));
  } else {
    constexpr int bits = 8 * sizeof(K);
    return K(unsigned_key(s, i, bits) ^ u64(std::is_signed_v<K> && spans_range(s.input)) << (bits - 1));
  }
}

template <class K>
__global__ void generate(K* keys, Source source) {
  if (u64 i = thread_index(); i < source.n) keys[i] = key<K>(source, i);
}

}  // namespace

int peer_generate(uintptr_t stream, uint64_t keys, peer_type type, int n, peer_input input, uint64_t seed, uint64_t text, size_t text_bytes) {
  return with_words(type, [&](auto word, u64 per_element) {
    using K = decltype(word);
    Source source{input, n * per_element, seed, (const u8*)text, text_bytes};
    return launch(generate<K>, stream, source.n, (K*)keys, source);
  });
}
