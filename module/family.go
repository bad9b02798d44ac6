package module

import (
	"io/fs"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// A Family is the images that gen-ptx built from one CUDA source. It, [Kernels]
// and [Address] are for the code that gen-ptx writes; programs call that code.
type Family engine.Family

// NewFamily returns the family that manifest describes, and adds it to those
// that [Engine.Warm] loads. It reads neither argument yet.
func NewFamily(images fs.FS, manifest string) *Family {
	f := engine.NewFamily(images, manifest)
	engine.WarmWith(f)
	return (*Family)(f)
}

// Load returns the family's kernels on e. The first call for an engine loads the
// cubin for its GPU, or else the PTX; they stay loaded until the engine closes.
func (f *Family) Load(e *Engine) (*Kernels, error) {
	k, err := (*engine.Family)(f).Load(e.impl())
	return (*Kernels)(k), err
}

// Kernels is a [Family] as loaded on one engine.
type Kernels engine.Kernels

// Constant returns a PTXSORT_CONSTANT in the tuning that was loaded, or 0 if
// there is none of that name.
func (k *Kernels) Constant(name string) int { return (*engine.Kernels)(k).Constant(name) }

// Launch enqueues a kernel with its packed parameters, which it copies. threads
// is 0 for a kernel whose source fixes its block size.
func (k *Kernels) Launch(s *Stream, kernel string, blocks, threads int, params []byte) error {
	return (*engine.Kernels)(k).Launch(s.impl(), kernel, blocks, threads, params)
}

// Address returns the address of b for a kernel on s, once it has checked that
// b is open, and on the GPU of s's engine.
func Address[T any](s *Stream, b *Buffer[T]) (driver.DevicePtr, error) {
	return s.impl().Address(b.impl())
}
