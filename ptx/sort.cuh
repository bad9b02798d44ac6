// Sorting from inside your own kernel: #include <ptxsort/sort.cuh>.
//
// Both sorts are stable and take any length. items and spare each hold count
// elements, in global or shared memory, and do not overlap. The result is in items;
// spare is overwritten. less(a, b) says whether a goes before b, and must be a pure
// function. If it is not a strict weak ordering, the result is some permutation.
#pragma once
#include "common/merge_path.cuh"
#include "keys/compare.cuh"

namespace ptxsort {

namespace merge {

template <class T, class Less>
PTXSORT_DEVICE void insertionSort(T* items, u64 count, Less less) {
  for (u64 i = 1; i < count; i++) {
    T item = items[i];
    u64 j = i;
    for (; j > 0 && less(item, items[j - 1]); j--) items[j] = items[j - 1];
    items[j] = item;
  }
}

// mergeRange writes elements [lo, hi) of the merge of a and b to the same places
// of out. It returns false, having written nothing, if its two splits cross.
template <class T, class Less>
PTXSORT_DEVICE bool mergeRange(T* out, const T* a, u64 aCount, const T* b, u64 bCount, u64 lo, u64 hi, Less less) {
  u64 i = mergePath(a, aCount, b, bCount, lo, less), iEnd = mergePath(a, aCount, b, bCount, hi, less);
  u64 j = lo - i, jEnd = hi - iEnd;
  if (i > iEnd || j > jEnd) return false;
  for (; lo < hi; lo++) out[lo] = j < jEnd && (i == iEnd || less(b[j], a[i])) ? b[j++] : a[i++];
  return true;
}

// teamSort is a merge sort by `members` threads. all(yes) waits for them, and
// returns whether each said yes.
template <class T, class Less, class All>
PTXSORT_DEVICE void teamSort(T* items, T* spare, u64 count, Less less, u32 member, u32 members, All all) {
  constexpr u64 firstRun = 8;
  all(true);
  for (u64 first = member * firstRun; first < count; first += members * firstRun)
    insertionSort(items + first, lesser(firstRun, count - first), less);
  all(true);

  u64 longestRange = firstRun;  // long ranges need fewer searches, but every member should have one
  while (2 * longestRange * members <= count) longestRange *= 2;
  T *from = items, *to = spare;
  for (u64 run = firstRun; run < count; run *= 2) {
    u64 range = lesser(2 * run, longestRange);
    bool consistent = true;
    for (u64 at = member * range; at < count; at += members * range) {
      u64 first = at & ~(2 * run - 1), middle = lesser(first + run, count), end = lesser(middle + run, count);
      consistent &= mergeRange(to + first, from + first, middle - first, from + middle, end - middle,
                          at - first, lesser(at + range, end) - first, less);
    }
    if (!all(consistent)) break;  // the order is inconsistent, and only `from` has every element
    T* merged = to;
    to = from, from = merged;
  }
  if (from != items)
    for (u64 i = member; i < count; i += members) items[i] = from[i];
  all(true);
}

}  // namespace merge

// threadSort sorts on the calling thread alone, which may also pass its local arrays.
template <class T, class Less = Ascending>
PTXSORT_DEVICE void threadSort(T* items, T* spare, u64 count, Less less = {}) {
  merge::teamSort(items, spare, count, less, 0, 1, [](bool yes) { return yes; });
}

// blockSort sorts with all the threads of a block of any shape. They call it
// together, with the same arguments. It begins and ends with a barrier.
template <class T, class Less = Ascending>
PTXSORT_DEVICE void blockSort(T* items, T* spare, u64 count, Less less = {}) {
  u32 member = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  merge::teamSort(items, spare, count, less, member, blockDim.x * blockDim.y * blockDim.z,
                  [](bool yes) { return __syncthreads_and(yes) != 0; });
}

}  // namespace ptxsort
