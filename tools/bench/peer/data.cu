// Numbers values and compares outputs on the device, so that big data never crosses the bus.
#include "each.cuh"

namespace {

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

}  // namespace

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
