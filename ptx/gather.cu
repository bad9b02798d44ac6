// Moves values that are too wide, or too many, to travel with their keys.
#include "common/base.cuh"

using namespace ptxsort;

constexpr int gatherThreads = 256;

template <class Word, class Index>
PTXSORT_DEVICE void gatherWords(void* to, const void* from, const Index* index, u64 count, u64 size) {
  const u64 words = size / sizeof(Word), stride = u64(gridDim.x) * gatherThreads;
  const u64 strideElements = stride / words, strideWords = stride % words;
  u64 at = u64(blockIdx.x) * gatherThreads + threadIdx.x;
  for (u64 element = at / words, word = at % words; element < count; at += stride) {
    static_cast<Word*>(to)[at] = static_cast<const Word*>(from)[index[element] * words + word];
    element += strideElements, word += strideWords;
    if (word >= words) word -= words, element++;
  }
}

// gather sets to[i] = from[index[i]] for count elements of size bytes, with
// indices of 4 or 8 bytes. Neighbouring threads move neighbouring words, of the
// widest kind that the addresses and the size allow. It takes any grid.
extern "C" __global__ void __launch_bounds__(gatherThreads)
gather(void* to, const void* from, const void* index, u32 indexSize, u64 count, u64 size) {
  auto by = [&](auto* indices) {
    const u64 alignment = u64(to) | u64(from) | size;
    if (alignment % 16 == 0) gatherWords<uint4>(to, from, indices, count, size);
    else if (alignment % 8 == 0) gatherWords<u64>(to, from, indices, count, size);
    else if (alignment % 4 == 0) gatherWords<u32>(to, from, indices, count, size);
    else gatherWords<u8>(to, from, indices, count, size);
  };
  if (indexSize == 4) by(static_cast<const u32*>(index));
  else by(static_cast<const u64*>(index));
}
