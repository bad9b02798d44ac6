//go:build nocuda || android || !(linux || windows) || !(amd64 || arm64)

package driver

import "errors"

var systemPaths = []string{"libcuda"}

var errLeftOut = errors.New("this program was built with the tag nocuda, or for a platform without CUDA")

func openLibrary(string) (uintptr, error) { return 0, errLeftOut }

func findSymbol(uintptr, string) (uintptr, error) { return 0, errLeftOut }

func callC(uintptr, []uintptr) uintptr { return uintptr(NoDevice) }
