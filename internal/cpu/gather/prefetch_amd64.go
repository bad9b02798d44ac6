//go:build !purego

package gather

import "unsafe"

// prefetch32 and prefetch64 have the second-level cache fetch the elements at [batch]
// positions of so many bits. It can wait for three times as many lines as loads can.

//go:noescape
func prefetch32(base unsafe.Pointer, size uintptr, index unsafe.Pointer)

//go:noescape
func prefetch64(base unsafe.Pointer, size uintptr, index unsafe.Pointer)
