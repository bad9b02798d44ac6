// Package budget holds what the memory limits of streams, files and the command
// have in common.
package budget

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// Available returns the bytes that the process may use: the least of the machine's
// memory, its container's and GOMEMLIMIT.
func Available() int {
	least := uint64(min(debug.SetMemoryLimit(-1), math.MaxInt))
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil && bytes > 0 {
			least = min(least, bytes)
		}
	}
	return int(least)
}

// Default returns the limit of a call that sets none. It leaves room for the rest
// of the program, and for Go to keep as much garbage as live memory.
func Default() int { return Available() / 4 }

// A TooSmall is the refusal of a memory limit. It matches engine.ErrOutOfMemory.
type TooSmall struct {
	For  string // what does not fit
	Need int    // the limit with which it would
}

func (e *TooSmall) Error() string {
	return fmt.Sprintf("%v: %s needs a memory limit of %dMiB", engine.ErrOutOfMemory, e.For, (e.Need+1<<20-1)>>20)
}

func (e *TooSmall) Unwrap() error { return engine.ErrOutOfMemory }

// Restate is for a caller that passed on only a part of its own limit. It returns
// err, or if that is a TooSmall, one that asks for the limit whose part would do.
func Restate(err error, whole func(part int) int) error {
	if small, ok := errors.AsType[*TooSmall](err); ok {
		return &TooSmall{small.For, whole(small.Need)}
	}
	return err
}
