package radix

import (
	"errors"

	"github.com/ptxsort/ptxsort/internal/engine"
)

func (s *selection) onGPU(*engine.Call) error { return errors.New("top-k has no GPU kernels yet") }

func (s *selection) measureScratch([]engine.Operand) error { return s.onGPU(nil) }
