package module

import "github.com/ptxsort/ptxsort/internal/engine"

// Errors from this package, radix, merge and arrowsort match these, or the context's,
// with [errors.Is]. One that began in CUDA also yields a *driver.Error and a
// driver.Code to [errors.As].
var (
	// ErrInvalid is a bad argument or setting. Nothing was written, bar the index
	// of an argsort whose bad offsets only the GPU could read.
	ErrInvalid = engine.ErrInvalid

	// ErrNoGPU means that the call needs a GPU and the engine has none: no
	// driver, no device, one that is too old, or an engine opened with [CPU].
	ErrNoGPU = engine.ErrNoGPU

	// ErrOutOfMemory means that the device's memory, or the engine's
	// [MemoryLimit], is too small even with no other call running.
	ErrOutOfMemory = engine.ErrOutOfMemory

	// ErrDeviceLost follows a fault that leaves CUDA unusable until the
	// process restarts. Every later GPU call repeats it, with the first cause.
	ErrDeviceLost = engine.ErrDeviceLost

	// ErrClosed is the use of a closed engine, buffer, stream, event or module.
	ErrClosed = engine.ErrClosed

	// ErrWriteBack means that copying a result to the host failed repeatedly.
	// It is the only error after which a slice may have lost elements.
	ErrWriteBack = engine.ErrWriteBack
)
