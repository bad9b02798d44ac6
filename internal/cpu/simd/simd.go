// Package simd holds the CPU's innermost loops over unsigned keys, in AVX-512 and AVX2
// for keys of 4 and 8 bytes, and a quicksort built on them.
//
// The functions in sort.go need vector kernels, which [Has] reports. Those in passes.go
// work everywhere: Go code takes whatever the kernels leave, which may be everything.
//
// tools/gen-simd writes the assembly. GODEBUG=cpu.avx512f=off holds a process to AVX2,
// and the build tag purego to Go.
package simd

//go:generate go run -C ../../../tools/gen-simd . -pkg simd -out ../../internal/cpu/simd/zkernels_amd64.s -stubs ../../internal/cpu/simd/zkernels_amd64.go

import (
	"unsafe"

	"github.com/ptxsort/ptxsort/internal/keybits"
)

// kernels are the loops of one instruction set, for one key width. From span on, n is a
// positive multiple of lanes.
type kernels struct {
	lanes int // keys in a vector: a power of two
	leaf  int // the most keys that network takes

	network func(dst, src *byte, n int)
	split   func(below, rest, src *byte, n int, pivot uint64) int

	span            func(src *byte, n int, mask uint64) (least, greatest, varying uint64)
	toRanks, toKeys func(dst, src *byte, n int, flip, negative, rotate uint64)
	descent         func(src *byte, n int, mask uint64) int
	find            func(src *byte, n int, flip, negative, rotate, mask, limit uint64) int
	special         func(src *byte, n int, infinity uint64) int
	join32, join64  func(dst, src *byte, n int, mask, least, right, left, first uint64)
}

// A Path is one instruction set.
type Path struct {
	Name    string
	byWidth [9]*kernels
}

// Paths are the instruction sets that this processor can run, the fastest first.
var Paths = append(vectorPaths(), Path{Name: "portable"})

// Active is the path in use. Only tests change it.
var Active = Paths[0]

func kernelsOf[W keybits.Word]() *kernels { return Active.byWidth[unsafe.Sizeof(W(0))] }

// Has reports whether there are vector kernels for W.
func Has[W keybits.Word]() bool { return kernelsOf[W]() != nil }

// chunk is the most keys in one call of a kernel. The scheduler cannot preempt
// assembly, and so many take under 50 µs even from main memory.
const chunk = 1 << 14

// next returns how many of n keys the next call of a pass takes: 0 if Go code must.
func (k *kernels) next(n int) int {
	if k == nil {
		return 0
	}
	return min(n, chunk) &^ (k.lanes - 1)
}

func address[W keybits.Word](s []W) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

// move copies src to dst, unless it is there.
func move[W keybits.Word](dst, src []W) {
	if address(dst) != address(src) {
		copy(dst, src)
	}
}
