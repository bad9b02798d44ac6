// The offsets that cut an array into segments, as the caller wrote them.
#pragma once
#include "../common/integers.cuh"

namespace ptxsort {

// Segment i is the elements from offsets[i] up to offsets[i+1].
struct Offsets {
  void* at;
  u64 length;      // one more than the segments, unless it is 0
  u64 limit;       // the greatest valid offset: a negative one reads as greater
  u32 size;        // of an offset, in bytes
  u32* errorFlag;  // set to 1, it makes the call fail; null if the host has checked the offsets

  PTXSORT_DEVICE u64 operator[](u64 i) const { return Integers{at, size}[i]; }

  // check reports whether two neighbouring offsets are valid, and sets the error flag
  // if not. Until all have passed, two segments that have may still overlap.
  PTXSORT_DEVICE bool check(u64 begin, u64 end) const {
    if (begin <= end && end <= limit) return true;
    if (errorFlag) *errorFlag = 1;
    return false;
  }
};

}  // namespace ptxsort
