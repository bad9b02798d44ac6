package standin

import (
	"errors"
	"sync"
)

var launched sync.Map // "family.kernel" → true

func noteLaunches(kernels []string) {
	for _, kernel := range kernels {
		launched.Store(kernel, true)
	}
}

// Launched reports whether any test of this process that has ended launched the
// kernel on a stand-in.
func Launched(family, kernel string) bool {
	_, ok := launched.Load(family + "." + kernel)
	return ok
}

// Available reports whether New would start an instance rather than skip.
func Available() bool {
	_, err := sharedToolchain()
	return !errors.Is(err, errors.ErrUnsupported)
}
