// Package report words what the examples have in common to say.
package report

import (
	"fmt"

	"github.com/ptxsort/ptxsort/module"
)

// Where says where the engine's calls have run so far, and why not on the GPU.
func Where(engine *module.Engine) string {
	switch s := engine.Stats(); {
	case s.GPUCalls > 0 && s.CPUCalls > 0:
		return fmt.Sprintf("the GPU (%s) and the CPU", s.GPU)
	case s.GPUCalls > 0:
		return fmt.Sprintf("the GPU (%s)", s.GPU)
	case s.LastGPUError != nil:
		return fmt.Sprintf("the CPU (%v)", s.LastGPUError)
	case s.SmallCalls > 0:
		return "the CPU (too small to gain from a GPU)"
	}
	return "the CPU"
}
