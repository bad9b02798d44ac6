// Moves elements by position: for radix.Gather, and for a sort's values that are too
// wide, or too many, to travel with their keys.
#include "common/integers.cuh"
#include "keys/length.cuh"

using namespace ptxsort;

constexpr int gatherThreads = 256;

// Arrays say to[i] = from[index[i]], for count elements of size bytes.
struct Arrays {
  void* to;
  const void* from;
  Integers index;
  Length count;
  u64 size;
  u64 limit;       // no valid position is as great: a negative one reads as greater
  u64* errorFlag;  // set by any other, whose element is left as it was; null if there is none
};

template <class Word>
PTXSORT_DEVICE void gatherWords(const Arrays& a, u64 count) {
  const u64 words = a.size / sizeof(Word), stride = u64(gridDim.x) * gatherThreads;
  const u64 strideElements = stride / words, strideWords = stride % words;
  u64 at = u64(blockIdx.x) * gatherThreads + threadIdx.x;
  for (u64 element = at / words, word = at % words; element < count; at += stride) {
    if (const u64 position = a.index[element]; position < a.limit) {
      static_cast<Word*>(a.to)[at] = __ldg(static_cast<const Word*>(a.from) + position * words + word);
    } else if (a.errorFlag) {
      *a.errorFlag = 1;
    }
    element += strideElements, word += strideWords;
    if (word >= words) word -= words, element++;
  }
}

// Neighbouring threads move neighbouring words, of the widest kind that the addresses and
// the size allow. It takes any grid. Elements of no bytes have only their positions checked.
extern "C" __global__ void __launch_bounds__(gatherThreads) gather(const __grid_constant__ Arrays arrays) {
  const u64 alignment = u64(arrays.to) | u64(arrays.from) | arrays.size, count = arrays.count.get();
  if (arrays.size == 0) {
    for (u64 i = u64(blockIdx.x) * gatherThreads + threadIdx.x; i < count; i += u64(gridDim.x) * gatherThreads) {
      if (arrays.index[i] >= arrays.limit && arrays.errorFlag) *arrays.errorFlag = 1;
    }
  } else if (alignment % 16 == 0) gatherWords<uint4>(arrays, count);
  else if (alignment % 8 == 0) gatherWords<u64>(arrays, count);
  else if (alignment % 4 == 0) gatherWords<u32>(arrays, count);
  else gatherWords<u8>(arrays, count);
}
