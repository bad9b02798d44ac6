// Copies between global and shared memory. All nt threads of the block make each
// call together, with the same arguments.
#pragma once
#include "../common/async.cuh"

namespace ptxsort {

// Bytes holds an element of any type, and moves it as whole words, not field by field.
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

// Copy divides a copy into a body of 16-byte vectors, and the edges around it. There
// is a body only if both addresses are equal modulo 16.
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
    forBody([&](u32 at) { startLoad<Wide>(to + at, from + at); });
    forEdges([&](u32 at) { startLoad<Narrow>(to + at, from + at); });
  }

  // store copies from shared to global memory. It begins with a barrier.
  PTXSORT_DEVICE void store() {
    fenceForBulkStores(), __syncthreads();
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x == nt - 1 && body > 0) startBulkStore(to + head, from + head, body), awaitBulkReads();
#else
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

}  // namespace ptxsort
