//go:build !nocuda && !android && (amd64 || arm64)

package driver

import (
	"errors"
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
)

// The unversioned libcuda.so is often the toolkit's stub, so it is never tried.
var systemPaths = []string{"libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"}

func openLibrary(path string) (uintptr, error) {
	runtime.LockOSThread() // dlerror's message belongs to the thread
	defer runtime.UnlockOSThread()
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, errors.New(strings.TrimPrefix(err.Error(), path+": ")) // the caller names the path
	}
	return library, nil
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return purego.Dlsym(library, name)
}

func callC(entry uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(entry, args...)
	return result
}
