// The length of an array, which an earlier kernel may have decided.
#pragma once
#include "../common/base.cuh"

namespace ptxsort {

struct Length {
  u64 most;        // the size of the array
  const u64* at;   // the length; null if the whole array counts
  u64* errorFlag;  // gets a length that is out of range; null if the host has checked it

  // get takes a length that is out of range as 0, and makes the call fail.
  PTXSORT_DEVICE u64 get() const {
    const u64 length = at ? *at : most;
    if (length <= most) return length;
    if (errorFlag && blockIdx.x == 0 && threadIdx.x == 0) *errorFlag = length;
    return 0;
  }
};

}  // namespace ptxsort
