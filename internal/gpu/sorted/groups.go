package gpusorted

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// A GroupsPlan is the [gpu.Plan] that finds distinct keys, and any ResultOffsets.
type GroupsPlan struct {
	plan
	tiles, fillers int
	chain          chain
}

// NewGroupsPlan loads the kernels, and makes the plan.
func NewGroupsPlan(e *engine.Engine, a *call.Args) (p GroupsPlan, err error) {
	if p.plan, err = newPlan(e, a); err != nil {
		return p, err
	}
	const fillersPerProcessor = 4
	p.tiles = tilesOf(a.Keys.Len, p.kernels.GroupsTile())
	p.fillers = min(gpu.DivideUp(a.ResultOffsets.Len, p.kernels.GroupsTile()), fillersPerProcessor*p.processors)
	p.chain = p.addChain(p.tiles)
	return p, nil
}

// Launch enqueues the call.
func (p *GroupsPlan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	l := &launch{Args: a, stream: stream}
	l.fill(p.chain.tickets.In(scratch), 0, p.chain.bytes)
	run(l, p.kernels.FindGroups, p.tiles+p.fillers, kernels.SortedGroups{
		Input: l.first(), Order: l.order(), Count: l.count(a.Keys.Len), Distinct: a.Result.Addr,
		Offsets: integers(&a.ResultOffsets), OffsetsLength: uint64(a.ResultOffsets.Len),
		Fillers: uint32(p.fillers), Chain: p.chain.in(scratch),
	})
	return l.err
}

// An UntilPlan is the [gpu.Plan] that finds how far keys are in order.
type UntilPlan struct{ plan }

// NewUntilPlan loads the kernels, and makes the plan.
func NewUntilPlan(e *engine.Engine, a *call.Args) (p UntilPlan, err error) {
	p.plan, err = newPlan(e, a)
	return p, err
}

// Launch enqueues the call.
func (p *UntilPlan) Launch(stream *engine.Stream, _ driver.DevicePtr, a *call.Args) error {
	l := &launch{Args: a, stream: stream}
	keys := l.first()
	if l.fill(a.Count.Addr, 0xFF, wordBytes); l.err != nil {
		return l.err
	}
	return p.kernels.FindDescent(stream, tilesOf(a.Keys.Len, p.kernels.GroupsTile()), keys, l.order(), a.Count.Addr)
}
