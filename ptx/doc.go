// Package ptx holds ptxsort's CUDA sources, and the kernel images built from
// them. It has no launch code: programs sort with the packages radix, merge and
// arrowsort.
package ptx

import "embed"

// Headers holds the CUDA headers that gen-ptx offers as <ptxsort/...>. The linker
// leaves them out of programs that do not use this variable.
//
//go:embed *.cuh */*.cuh
var Headers embed.FS
