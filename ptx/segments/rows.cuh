// Moving a block's keys and values between the arrays and shared memory.
//
// One instance of these kernels serves every key whose ordinals have its width,
// so a Key here may hold a narrower key, extended with zeros.
#pragma once
#include "../radix/sort.cuh"
#include "tuning.cuh"

namespace ptxsort::segments {

// withKey calls body with a zero of the keys' own type.
template <class Body>
PTXSORT_DEVICE void withKey(const Sort& sort, Body body) {
  if constexpr (KEY_BITS == 64) body(u64());
  else withElement<4>(sort.keys.size, body);
}

// Rows are the keys and values from begin on, as a striped tile.
template <u32 stride, int vt>
struct Rows {
  const Sort& sort;
  u64 begin;
  Tile<vt, stride> tile;

  // load gives the keys, without waiting for them. Padding repeats the first.
  PTXSORT_DEVICE void load(Ordinal (&items)[vt]) const {
    withKey(sort, [&](auto zero) {
      const auto* keys = static_cast<const decltype(zero)*>(sort.keys.at[sort.start]) + begin;
      tile.template load<Ordinal>(items, keys, keys[0]);
    });
  }

  PTXSORT_DEVICE void toOrdinals(Ordinal (&items)[vt]) const {
    withOrdinal<Key, true>(sort.order, [&](auto ordinal) { tile.each([&](int i) { items[i] = ordinal(Key(items[i])); }); });
  }

  // store writes the rows to Output, given the ordinal that belongs at each of the
  // thread's items and, if stable, the position that it came from. A stable store
  // holds barriers, and stage may overlay the ordinals.
  template <bool stable, class OrdinalAt, class SourceAt>
  PTXSORT_DEVICE void store(OrdinalAt ordinalAt, SourceAt sourceAt, void* stage) const {
    const bool decode = !stable || (sort.keepKeys && sort.injective);
    if (decode) {
      Key key[vt];
      withOrdinal<Key, true>(sort.order.injective<Key>(), [&](auto ordinal) { tile.each([&](int i) { key[i] = ordinal.key(ordinalAt(i)); }); });
      withKey(sort, [&](auto zero) {
        decltype(zero) element[vt];
        tile.each([&](int i) { element[i] = key[i]; });
        put(sort.keys, element);
      });
    }
    if constexpr (stable) {
#pragma unroll 1
      for (u32 c = sort.keepKeys && !decode ? 0 : 1; c < (sort.values.size > 0 ? 2 : 1); c++) {
        const Column& column = c == 0 ? sort.keys : sort.values;
        withElement(column.size, [&](auto zero) {
          const auto here = tile.fresh();
          decltype(zero) element[vt];
          loadColumn(element, column, sort.start, begin, here);
          here.permute(element, sourceAt, stage);
          put(column, element);
        });
      }
    }
  }

 private:
  template <class T>
  PTXSORT_DEVICE void put(const Column& column, const T (&element)[vt]) const {
    tile.store(static_cast<T*>(column.at[Output]) + begin, element);
  }
};

}  // namespace ptxsort::segments
