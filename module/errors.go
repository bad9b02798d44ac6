package module

import "github.com/ptxsort/ptxsort/internal/engine"

// The errors of every package in ptxsort match these, or the context's, with
// [errors.Is], unless they come from a file system or a network. One that began in CUDA
// also yields a *driver.Error and a driver.Code to [errors.As].
var (
	// ErrInvalid is a bad argument, setting or input file. Nothing was written,
	// unless only the work itself could find the fault, as with too little room or
	// with offsets on the GPU. The call's results are then unspecified.
	ErrInvalid = engine.ErrInvalid

	// ErrNoGPU means that the call needs a GPU and the engine has none: no
	// driver, no device, one that is too old, or an engine opened with [CPU].
	ErrNoGPU = engine.ErrNoGPU

	// ErrOutOfMemory means that the device's memory, or the engine's
	// [MemoryLimit], is too small even with no other call running. For streams and
	// files, it may also be their own limit on host memory.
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
