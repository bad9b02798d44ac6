package module

import (
	"context"
	"log/slog"
	"time"

	"github.com/ptxsort/ptxsort/internal/engine"
)

// An Option is a setting for [Open]. [GPU] and [CPU] exclude each other. Of any other
// option the last one counts, and a zero, empty or nil argument is the default.
type Option struct{ apply func(*engine.Config) error }

// GPU runs everything on the GPU with that number, counted from 0. [Open] fails
// if it is unusable, and no call ever falls back to the CPU.
func GPU(device int) Option { return backend(engine.GPU, device) }

// CPU runs everything on the CPU, and never loads CUDA. Buffers, streams and
// events work in host memory.
func CPU() Option { return backend(engine.CPU, 0) }

func backend(b engine.Backend, device int) Option {
	return Option{func(c *engine.Config) error {
		if c.Backend != engine.Unspecified && (c.Backend != b || c.Device != device) {
			return engine.Invalidf("more than one GPU or CPU option")
		}
		c.Backend, c.Device = b, device
		return nil
	}}
}

// MemoryLimit bounds the bytes that the engine holds on the GPU: buffers from
// [Alloc], copies of host data, and scratch. Calls wait for each other to
// stay within it. Zero is no limit.
func MemoryLimit(bytes int) Option {
	return Option{func(c *engine.Config) error { c.MemoryLimit = bytes; return nil }}
}

// KernelDir loads the built-in kernels from the .cubin and .ptx files in dir,
// plain or compressed as .zst, instead of the embedded ones. Files from another
// version are refused.
func KernelDir(dir string) Option {
	return Option{func(c *engine.Config) error { c.KernelDir = dir; return nil }}
}

// Logger has the engine say where each operation runs and why (level Debug),
// whether it found a GPU (Info), and what failed (Warn and Error). Without it,
// nothing is logged.
func Logger(logger *slog.Logger) Option {
	return Option{func(c *engine.Config) error { c.Logger = logger; return nil }}
}

// Observer has the engine call observe after each of its operations, failed ones too.
// It runs on the goroutine that made the call, with that call's context, so calls
// to it overlap. An engine without an observer does not even read the clock.
//
// Of arrowsort it sees each ordering of rows, under the name of the function that was called,
// and of filesort those of its streams. One call may make several, or none, and copies its
// rows outside them.
func Observer(observe func(context.Context, Call)) Option {
	return Option{func(c *engine.Config) error {
		if c.Observer = nil; observe != nil {
			c.Observer = func(ctx context.Context, call engine.Call) { observe(ctx, Call(call)) }
		}
		return nil
	}}
}

// A Call is what an [Observer] is told of one operation.
type Call struct {
	Operation string        // such as "radix.Sort"
	Count     int           // of keys or rows
	Backend   string        // "gpu" or "cpu"; empty if it was refused, or had nothing to do
	Reason    string        // for that choice, in the logger's words, which may change
	Duration  time.Duration // until it returned: for an asynchronous call, that of enqueueing
	Err       error         // what it returned
}
