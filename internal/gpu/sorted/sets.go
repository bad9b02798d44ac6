package gpusorted

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
)

// MergeThreshold returns the fewest host keys of two inputs that an automatic engine
// sends to the GPU, for a set or a join. The figure suits an H200 and its host.
func MergeThreshold(*call.Args) int { return 500_000 }

// MergeSaving is the nanoseconds that the GPU then saves one core on each key.
func MergeSaving(*call.Args) float64 { return 3 }

// A SetsPlan is the [gpu.Plan] of an operation on two multisets.
type SetsPlan struct {
	plan
	tiles  int
	chain  chain
	splits gpu.Part
}

// NewSetsPlan loads the kernels, and makes the plan.
func NewSetsPlan(e *engine.Engine, a *call.Args) (p SetsPlan, err error) {
	if p.plan, err = newPlan(e, a); err != nil {
		return p, err
	}
	p.tiles = tilesOf(a.Size(), p.kernels.SetsTile())
	p.chain, p.splits = p.addChain(p.tiles), p.Add((p.tiles+1)*splitBytes)
	return p, nil
}

// Launch enqueues the call: once for each array of values, or else once.
func (p *SetsPlan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	l, rule := &launch{Args: a, stream: stream}, a.SetRule
	teamBits, splitBlocks := teamsFor(p.tiles+1, p.kernels.SplitSetsThreads())
	s := kernels.SortedSets{
		A: l.first(), B: l.second(), Order: l.order(), Paired: rule.Paired, OnlyA: rule.OnlyA, OnlyB: rule.OnlyB,
		Count: l.count(rule.Most(a.Keys.Len, a.Other.Len)), Result: a.Result.Addr,
		TeamBits: teamBits, Splits: p.splits.In(scratch), Chain: p.chain.in(scratch),
	}
	for i := range max(len(a.Values), 1) {
		if i < len(a.Values) {
			s.Values = valuesOf(&a.Values[i])
		}
		run(l, p.kernels.SplitSets, splitBlocks, s)
		run(l, p.kernels.CombineSets, p.tiles, s)
	}
	return l.err
}

// valuesOf cuts an element into the widest words that its size and addresses allow.
func valuesOf(o *call.Operand) kernels.SortedValues {
	v := kernels.SortedValues{To: o.Addr, A: o.Runs[0].Addr, B: o.Runs[len(o.Runs)-1].Addr}
	alignments := int(v.To|v.A|v.B) | o.Size | wordBytes
	word := alignments & -alignments
	v.WordSize, v.Words = uint32(word), uint32(o.Size/word)
	return v
}
