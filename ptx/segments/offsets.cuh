// The offsets that cut an array into segments, as the caller wrote them.
#pragma once
#include "../common/integers.cuh"

namespace ptxsort {

// Segment i is the elements from offsets[i] up to offsets[i+1].
struct Offsets {
  const void* at;
  u64 length;  // one more than the segments, unless it is 0
  u64 limit;   // the greatest valid offset: a negative one reads as greater
  u32 size;    // of an offset, in bytes
  u32* alarm;  // set to 1, it fails the wait for the call; null if the host has checked the offsets

  PTXSORT_DEVICE u64 operator[](u64 i) const { return loadInteger(at, size, i); }

  // admit reports whether two neighbouring offsets are valid, and sounds the alarm
  // if not. Valid segments may overlap, unless all are valid.
  PTXSORT_DEVICE bool admit(u64 begin, u64 end) const {
    if (begin <= end && end <= limit) return true;
    if (alarm) *alarm = 1;
    return false;
  }
};

}  // namespace ptxsort
