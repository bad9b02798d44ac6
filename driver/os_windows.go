//go:build !nocuda && (amd64 || arm64)

package driver

import (
	"syscall"

	"golang.org/x/sys/windows"
)

var systemPaths = []string{"nvcuda.dll"}

// openLibrary looks for a bare name in System32 alone, never in the working
// directory.
func openLibrary(path string) (uintptr, error) {
	handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return uintptr(handle), err
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}

func callC(entry uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(entry, args...)
	return result
}
