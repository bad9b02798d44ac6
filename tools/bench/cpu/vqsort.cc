//go:build vqsort

// The calls of Highway's vqsort.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

namespace {

template <class K>
void sortEach(void* keys, size_t total, size_t n) {
  for (size_t at = 0; at < total; at += n) hwy::VQSort(static_cast<K*>(keys) + at, n, hwy::SortAscending());
}

}  // namespace

extern "C" {

void vq_avoid_avx512() { hwy::DisableTargets(HWY_AVX2 - 1); }  // better targets have lower bits

void vq_u32(void* keys, size_t total, size_t n) { sortEach<uint32_t>(keys, total, n); }
void vq_u64(void* keys, size_t total, size_t n) { sortEach<uint64_t>(keys, total, n); }
void vq_i64(void* keys, size_t total, size_t n) { sortEach<int64_t>(keys, total, n); }
void vq_f32(void* keys, size_t total, size_t n) { sortEach<float>(keys, total, n); }
void vq_f64(void* keys, size_t total, size_t n) { sortEach<double>(keys, total, n); }

// A stable argsort: each key is joined to its position.
void vq_argsort(uint32_t* index, const uint32_t* keys, uint64_t* joined, size_t n) {
  for (size_t i = 0; i < n; i++) joined[i] = uint64_t{keys[i]} << 32 | i;
  hwy::VQSort(joined, n, hwy::SortAscending());
  for (size_t i = 0; i < n; i++) index[i] = uint32_t(joined[i]);
}
}
