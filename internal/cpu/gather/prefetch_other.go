//go:build !amd64 || purego

package gather

import "unsafe"

func prefetch32(unsafe.Pointer, uintptr, unsafe.Pointer) {}

func prefetch64(unsafe.Pointer, uintptr, unsafe.Pointer) {}
