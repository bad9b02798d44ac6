// Makes inputs and compares outputs on the device, so that big data never crosses the bus.
#include <type_traits>

#include "types.cuh"

namespace {

constexpr int block = 256;

__device__ u64 splitmix(u64 x) {
  x = (x + 1) * 0x9e3779b97f4a7c15ull;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ull;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebull;
  return x ^ (x >> 31);
}

// Maps 64 bits to [0, 1), keeping their order.
__device__ double unit(u64 bits) { return (bits >> 11) * 0x1p-53; }

// A standard normal variate from 64 random bits.
__device__ double normal(u64 r) { return normcdfinv(unit(r) + 0x1p-54); }

// Key i of n as the unsigned integer U, given 64 random bits.
template <class U>
__device__ U unsigned_key(peer_input input, u64 i, u64 n, u64 r) {
  constexpr u64 top = U(~0ull);
  switch (input) {
    case PEER_NORMAL: return U(top / 2 + i64(normal(r) * (top / 32.0)));
    case PEER_ZIPF: return U(splitmix(u64(exp(unit(r) * log(double(n))))));
    case PEER_FEW_UNIQUE: return U(splitmix(r & 255));
    case PEER_SORTED: return U(top >= n ? i * (top / n) : i * (top + 1) / n);
    case PEER_EQUAL: return U(42);
    case PEER_AND3: return U(r & splitmix(r) & splitmix(~r));
    case PEER_NARROW: return U(1700000000000000ull + r % 86400000000ull);  // a day of microseconds
    default: return U(r);
  }
}

template <class K>
__device__ K key(peer_input input, u64 i, u64 n, u64 r) {
  if constexpr (std::is_floating_point_v<K>) {
    if (input == PEER_NORMAL) return K(normal(r));
    u64 bits = unsigned_key<u64>(input, i, n, r);
    return input == PEER_EQUAL || input == PEER_NARROW ? K(bits) : K(unit(bits));
  } else {
    using U = std::make_unsigned_t<K>;
    // These two shapes are laid over the type's range, which starts below zero if it is signed.
    bool from_lowest = std::is_signed_v<K> && (input == PEER_SORTED || input == PEER_NORMAL);
    return K(unsigned_key<U>(input, i, n, r) ^ U(U(from_lowest) << (8 * sizeof(K) - 1)));
  }
}

__device__ u64 thread_index() { return blockIdx.x * u64(block) + threadIdx.x; }

template <class K>
__global__ void generate(K* keys, u64 n, peer_input input, u64 seed) {
  if (u64 i = thread_index(); i < n) keys[i] = key<K>(input, i, n, splitmix(i + (seed << 40)));
}

template <class V>
__global__ void iota(V* values, u64 n) {
  if (u64 i = thread_index(); i < n) values[i] = V(i);
}

__device__ u32 first_difference;

// Compares by value: CUB leaves -0 and +0 in their input order, where ptxsort may order them.
template <class T>
__global__ void compare(const T* a, const T* b, u64 n) {
  if (u64 i = thread_index(); i < n && a[i] != b[i] && i < first_difference) atomicMin(&first_difference, u32(i));
}

// Calls f with a zero of the array's word type and the number of words in an element.
template <class F>
cudaError_t with_words(peer_type type, F f) {
  if (type == PEER_ROW16) return f(u64{}, 2);
  return with_number(type, [&](auto word) { return f(word, 1); });
}

// Launches one thread for each of n items.
template <class... Params, class... Args>
cudaError_t launch(void (*kernel)(Params...), uintptr_t stream, u64 n, Args... args) {
  kernel<<<(n + block - 1) / block, block, 0, cudaStream_t(stream)>>>(args...);
  return cudaGetLastError();
}

}  // namespace

int peer_generate(uintptr_t stream, uint64_t keys, peer_type type, int n, peer_input input, uint64_t seed) {
  return with_words(type, [&](auto word, u64 per_element) {
    using K = decltype(word);
    return launch(generate<K>, stream, n * per_element, (K*)keys, n * per_element, input, seed);
  });
}

int peer_iota(uintptr_t stream, uint64_t values, peer_type type, int n) {
  return with_number(type, [&](auto value) {
    using V = decltype(value);
    return launch(iota<V>, stream, n, (V*)values, u64(n));
  });
}

int peer_compare(uintptr_t stream, uint64_t a, uint64_t b, peer_type type, int n, int* first) {
  return with_words(type, [&](auto word, u64 per_element) {
    using T = decltype(word);
    u64 words = n * per_element;
    u32 index = u32(words);
    TRY(cudaMemcpyToSymbolAsync(first_difference, &index, sizeof index, 0, cudaMemcpyHostToDevice, cudaStream_t(stream)));
    TRY(launch(compare<T>, stream, words, (const T*)a, (const T*)b, words));
    TRY(cudaMemcpyFromSymbolAsync(&index, first_difference, sizeof index, 0, cudaMemcpyDeviceToHost, cudaStream_t(stream)));
    TRY(cudaStreamSynchronize(cudaStream_t(stream)));
    *first = int(index / per_element);
    return cudaSuccess;
  });
}
