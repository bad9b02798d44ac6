package testkit

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/op"
)

// A Launch is the Launch method of a plan.
type Launch func(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error

// Planned returns the Plan of an operation that a test makes up. Its scratch is as
// large as the keys.
func Planned(launch Launch) func(*op.Call) (gpu.Plan, error) {
	return op.Planner(func(_ *engine.Engine, a *call.Args) (plan, error) { return plan{a.Keys.Len * a.Keys.Size, launch}, nil })
}

type plan struct {
	scratchBytes int
	launch       Launch
}

func (p *plan) ScratchBytes() int { return p.scratchBytes }

func (p *plan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	return p.launch(stream, scratch, a)
}
