// Package ptx holds ptxsort's CUDA sources, and the kernel images built from
// them. It has no launch code: programs sort with the packages radix, merge and
// arrowsort.
//
// Each .cu file lists the kernels of a family, whose own headers are in the folder
// of its name. What families share stands in four layers, each of which includes
// only those before it:
//
//	common  what one thread does: merge path, sorting networks, asynchronous copies
//	keys    the order of keys, digits, and the offsets of segments
//	warp    what 32 lanes do together: scans, searches, sorts and copies
//	block   what a block does together: tiles, scans, merges, sorts and copies
package ptx

import (
	"embed"
	"io/fs"
)

// Headers returns the CUDA headers that gen-ptx offers as <ptxsort/...>. Later
// versions keep the documented names of kernel.cuh and sort.cuh; the other files
// may change. The linker leaves them out of programs that do not call Headers.
func Headers() fs.FS { return headers }

// Images returns the library's Zstandard-compressed cubins and PTX, in the folder
// "images": the files that module.KernelDir replaces. They differ from version to
// version. There are none with the build tag nocuda, or on platforms without CUDA.
// A program that calls it links them all, not just those that it can launch.
func Images() fs.FS { return images }

//go:embed *.cuh */*.cuh
var headers embed.FS
