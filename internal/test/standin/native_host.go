//go:build linux && amd64 && !android && !nocuda

package standin

import (
	"os"
	"sync"
	"syscall"

	"github.com/ebitengine/purego"
)

const hostSupported = true

// A process has few callbacks and never frees one, so all instances share this.
var resolver = sync.OnceValue(func() uintptr { return purego.NewCallback(resolve) })

func openNative(path string) (*native, error) {
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	var reset func(*settings, uintptr)
	n := &native{path: path, reset: func(s *settings) { reset(s, resolver()) }}
	purego.RegisterLibFunc(&reset, library, "standin_reset")
	purego.RegisterLibFunc(&n.fail, library, "standin_fail")
	purego.RegisterLibFunc(&n.heal, library, "standin_heal")
	purego.RegisterLibFunc(&n.usage, library, "standin_usage")
	purego.RegisterLibFunc(&n.take, library, "standin_take")
	return n, nil
}

// lock waits for other processes' locks on f, and lasts until f is closed.
func lock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX) }
