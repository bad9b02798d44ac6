// The rows of rows.go, and their order.
#pragma once
#include <ptxsort/kernel.cuh>

enum Rule : unsigned char { Lawful = 0x51, OrEqual, Always, Erratic };

template <int size>
struct alignas(size == 16 ? 8 : 1) Row {
  unsigned char bytes[size];

  PTXSORT_DEVICE bool real() const { return bytes[0] >= Lawful && bytes[0] <= Erratic; }
  PTXSORT_DEVICE unsigned key() const { return bytes[1] << 8 | (size > 3 ? bytes[3 % size] : 0); }

  PTXSORT_DEVICE bool operator<(const Row& other) const {
    if (!real() || !other.real()) __trap();
    unsigned a = key(), b = other.key();
    return bytes[0] == Lawful ? a < b : bytes[0] == OrEqual ? a <= b : bytes[0] == Always || (a * 31 + b) * 2654435761u >> 31;
  }
};
