package gpusorted

import (
	"math"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// A JoinPlan is the [gpu.Plan] of a join. The first input's keys are the needles of two
// searches in the second.
type JoinPlan struct {
	plan
	search     search
	tiles      int // of the count
	boundBytes int

	chain              chain
	lower, upper, ends gpu.Part
}

// NewJoinPlan loads the kernels, and makes the plan.
func NewJoinPlan(e *engine.Engine, a *call.Args) (p JoinPlan, err error) {
	if p.plan, err = newPlan(e, a); err != nil {
		return p, err
	}
	rows := a.Keys.Len
	if p.boundBytes = 4; uint64(a.Other.Len) > math.MaxUint32 {
		p.boundBytes = 8
	}
	p.search, p.tiles = p.addSearch(e, a.Other.Len, rows, a.Keys.Size), tilesOf(rows, p.kernels.CountTile())
	p.chain, p.lower, p.upper, p.ends = p.addChain(p.tiles), p.Add(rows*p.boundBytes), p.Add(rows*p.boundBytes), p.Add(rows*wordBytes)
	return p, nil
}

// Launch enqueues the call.
func (p *JoinPlan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	l := &launch{Args: a, stream: stream}
	rows, columns := l.first(), l.second()
	j := kernels.SortedJoin{
		Rows: rows.Length, Ends: p.ends.In(scratch), Chain: p.chain.in(scratch),
		Lower: kernels.SortedIntegers{At: p.lower.In(scratch), Size: uint32(p.boundBytes)},
		Upper: kernels.SortedIntegers{At: p.upper.In(scratch), Size: uint32(p.boundBytes)},
		Count: l.count(math.MaxInt), Left: integers(&a.Index), Right: integers(&a.Result),
	}
	l.fill(j.Chain.Tickets, 0, p.chain.bytes)
	p.search.enqueue(l, &p.plan, scratch, columns, rows, false, j.Lower)
	p.search.enqueue(l, &p.plan, scratch, columns, rows, true, j.Upper)
	run(l, p.kernels.CountPairs, p.tiles, j)
	run(l, p.kernels.ExpandPairs, min(gpu.DivideUp(a.Keys.Len+a.Room(), p.kernels.ExpandTile()), searchWaves*p.processors), j)
	return l.err
}
