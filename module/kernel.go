package module

import "github.com/ptxsort/ptxsort/internal/engine"

// A Module is a loaded image of kernels.
type Module engine.Module

// Load loads PTX text, a cubin or a fatbin onto the engine's GPU. If PTX does
// not compile, the error holds the compiler's log.
func (e *Engine) Load(image []byte) (*Module, error) {
	m, err := e.impl().Load(image)
	return (*Module)(m), engine.Named("Engine.Load", err)
}

// Kernel returns the kernel with the given name, which in CUDA C++ is the
// plain one only if the kernel is extern "C".
func (m *Module) Kernel(name string) (*Kernel, error) {
	k, err := (*engine.Module)(m).Kernel(name)
	return (*Kernel)(k), engine.Named("Module.Kernel", err)
}

// Close unloads the module, after waiting for the work that its engine has queued.
func (m *Module) Close() error { return engine.Named("Module.Close", (*engine.Module)(m).Close()) }

// A Kernel is an entry point of a [Module].
type Kernel engine.Kernel

// A Grid is the shape of a launch.
type Grid struct {
	Blocks, Threads    int // blocks in x, and threads of a block in x; no blocks is no work
	BlocksY, BlocksZ   int // 0 means 1
	ThreadsY, ThreadsZ int // 0 means 1
	SharedBytes        int // dynamic shared memory of a block, up to the GPU's opt-in limit
}

// Launch enqueues the kernel on a stream.
//
// An argument is a device [Buffer] for a pointer, or else a value with the
// parameter's layout: a number of fixed width such as int32, a bool, or a
// struct of those. Drivers for CUDA 12.4 and later let Launch check the number
// of arguments and their sizes.
func (k *Kernel) Launch(s *Stream, grid Grid, args ...any) error {
	untyped := make([]any, len(args))
	for i, arg := range args {
		if buffer, ok := arg.(interface{ impl() *engine.Buffer }); ok {
			arg = buffer.impl()
		}
		untyped[i] = arg
	}
	return engine.Named("Kernel.Launch", (*engine.Kernel)(k).Launch(s.impl(), engine.Grid(grid), untyped))
}
