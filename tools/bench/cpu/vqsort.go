//go:build vqsort

package main

/*
#cgo CXXFLAGS: -O3 -std=c++17
#cgo LDFLAGS: -lhwy_contrib -lhwy
#include <stddef.h>
#include <stdint.h>

void vq_avoid_avx512(void);
void vq_u32(void* keys, size_t total, size_t n);
void vq_u64(void* keys, size_t total, size_t n);
void vq_i64(void* keys, size_t total, size_t n);
void vq_f32(void* keys, size_t total, size_t n);
void vq_f64(void* keys, size_t total, size_t n);
void vq_argsort(uint32_t* index, const uint32_t* keys, uint64_t* joined, size_t n);
*/
import "C"

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func init() {
	if !cpu.X86.HasAVX512F {
		C.vq_avoid_avx512()
	}
}

// vqsort sorts each n of the keys, in one call of cgo.
func vqsort[K number](all []K, n int) error {
	keys, total, each := unsafe.Pointer(&all[0]), C.size_t(len(all)), C.size_t(n)
	switch any(all).(type) {
	case []uint32:
		C.vq_u32(keys, total, each)
	case []uint64:
		C.vq_u64(keys, total, each)
	case []int64:
		C.vq_i64(keys, total, each)
	case []float32:
		C.vq_f32(keys, total, each)
	case []float64:
		C.vq_f64(keys, total, each)
	}
	return nil
}

func vqargsort(index, keys []uint32, joined []uint64) error {
	C.vq_argsort((*C.uint32_t)(&index[0]), (*C.uint32_t)(&keys[0]), (*C.uint64_t)(&joined[0]), C.size_t(len(keys)))
	return nil
}
