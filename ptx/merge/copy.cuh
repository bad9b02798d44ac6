// Copies between global and shared memory. All nt threads of the block make each
// call together, with the same arguments.
#pragma once
#include "../common/memory.cuh"

namespace ptxsort::merge {

// Bytes is raw memory that moves as words, however its owner divides it up.
template <int size>
struct alignas(size % 16 == 0 ? 16 : size & -size) Bytes {
  using Word = Unsigned<size % 4 == 0 ? 4 : size & -size>;
  Word word[size / sizeof(Word)];

  template <class T>
  PTXSORT_DEVICE T as() const {
    T value;
    __builtin_memcpy(&value, word, size);
    return value;
  }
};

// sharedAddress and sharedAt convert between pointers into shared memory and its
// 32-bit addresses, on which a loop needs fewer instructions.
PTXSORT_DEVICE u32 sharedAddress(const void* pointer) {
#ifdef __CUDACC__
  return u32(__cvta_generic_to_shared(pointer));
#else
  return u32(static_cast<const u8*>(pointer) - &shared<u8>());
#endif
}

template <class T>
PTXSORT_DEVICE T* sharedAt(u32 address) {
#ifdef __CUDACC__
  return static_cast<T*>(__cvta_shared_to_generic(address));
#else
  return reinterpret_cast<T*>(&shared<u8>() + address);
#endif
}

// loadWord starts to copy a word from global to shared memory. Having the L2 cache
// fetch whole lines makes a large merge 1% faster on an H100.
template <class Word>
PTXSORT_DEVICE void loadWord(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(Word) == 16)
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(sharedAddress(to)), "l"(from) : "memory");
  else if constexpr (sizeof(Word) >= 4)
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(sharedAddress(to)), "l"(from), "n"(sizeof(Word)) : "memory");
  else
#endif
    *static_cast<Word*>(to) = *static_cast<const Word*>(from);
}

// awaitLoads waits for all that the block has started to load. It is a barrier.
PTXSORT_DEVICE void awaitLoads() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

// Copy divides a copy into a body of 16-byte words, and the edges around it. There
// is a body only if both addresses leave the same remainder.
template <int nt, int alignment>
struct Copy {
  using Narrow = Bytes<alignment>;
  using Wide = Bytes<16>;

  u8* to;
  const u8* from;
  u32 bytes, head, body;

  PTXSORT_DEVICE Copy(void* target, const void* source, u32 count)
      : to(static_cast<u8*>(target)), from(static_cast<const u8*>(source)), bytes(count),
        head((u64(to) ^ u64(from)) % 16 == 0 ? lesser(u32(-u64(from) % 16), bytes) : bytes),
        body((bytes - head) & ~15u) {}

  // load starts a copy from global to shared memory.
  PTXSORT_DEVICE void load() {
    forBody([&](u32 at) { loadWord<Wide>(to + at, from + at); });
    forEdges([&](u32 at) { loadWord<Narrow>(to + at, from + at); });
  }

  // store copies from shared to global memory. It begins with a barrier.
  PTXSORT_DEVICE void store() {
#if __CUDA_ARCH__ >= 900
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == nt - 1 && body > 0)
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                   "cp.async.bulk.commit_group;"
                   "cp.async.bulk.wait_group.read 0;" ::"l"(to + head), "r"(sharedAddress(from + head)), "r"(body) : "memory");
#else
    __syncthreads();
    forBody([&](u32 at) { *reinterpret_cast<Wide*>(to + at) = *reinterpret_cast<const Wide*>(from + at); });
#endif
    forEdges([&](u32 at) { *reinterpret_cast<Narrow*>(to + at) = *reinterpret_cast<const Narrow*>(from + at); });
  }

 private:
  template <class F>
  PTXSORT_DEVICE void forBody(F f) {
#pragma unroll 2
    for (u32 at = head + threadIdx.x * 16; at < head + body; at += nt * 16) f(at);
  }

  template <class F>
  PTXSORT_DEVICE void forEdges(F f) {
#pragma unroll 1
    for (u32 at = threadIdx.x * alignment; at < bytes - body; at += nt * alignment) f(at < head ? at : at + body);
  }
};

template <int nt, class Word, class To, class From>
PTXSORT_DEVICE void copyRowsAs(u32 rows, u32 words, To to, From from) {
  constexpr int batch = 4;  // loads in flight
  u32 row = threadIdx.x / words, column = threadIdx.x % words;
#pragma unroll 1
  while (row < rows) {
    Word word[batch];
    Word* target[batch];
#pragma unroll
    for (int k = 0; k < batch; k++) {
      target[k] = nullptr;
      if (row < rows) {
        word[k] = reinterpret_cast<const Word*>(from(row))[column];
        target[k] = reinterpret_cast<Word*>(to(row)) + column;
      }
      row += nt / words, column += nt % words;
      if (column >= words) column -= words, row++;
    }
#pragma unroll
    for (int k = 0; k < batch; k++)
      if (target[k]) *target[k] = word[k];
  }
}

// copyRows copies `bytes` from from(i) to to(i) for each i below rows. Every
// address is as well aligned as `addresses`, the bitwise or of their bases and
// strides. It holds no barrier.
template <int nt, class To, class From>
PTXSORT_DEVICE void copyRows(u32 rows, u32 bytes, u64 addresses, To to, From from) {
  if ((addresses | bytes) % 8 == 0) copyRowsAs<nt, u64>(rows, bytes / 8, to, from);
  else if ((addresses | bytes) % 4 == 0) copyRowsAs<nt, u32>(rows, bytes / 4, to, from);
  else copyRowsAs<nt, u8>(rows, bytes, to, from);
}

}  // namespace ptxsort::merge
