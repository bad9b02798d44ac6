// Package gpuselect is the scheduler of radix.Select. ptx/select/state.cuh describes the passes.
package gpuselect

import (
	"cmp"
	"math/bits"
	"math/rand/v2"

	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	gpuradix "github.com/ptxsort/ptxsort/internal/gpu/radix"
)

func init() { engine.WarmWith(kernels.SelectFamilies()...) }

// Threshold returns the fewest host keys that an automatic engine sends to the GPU. The
// figure suits an H200 and its host.
func Threshold(*call.Args) int { return 10_000 }

// Saving is the nanoseconds that the GPU saves one core on each key.
func Saving(*call.Args) float64 { return 1 }

const (
	// passesFrom is the fewest keys for which the passes beat sorting a copy, on an H200.
	passesFrom = 1 << 20
	// margin, in standard deviations, has one guess in 2,000 fail, which costs a second read.
	margin = 3.5
	// The candidates have room for one key in so many: the likely cells of four medians.
	keysPerCandidate = 8
)

// A Plan is a [gpu.Plan].
type Plan struct {
	gpu.Layout
	kernels     *kernels.Select
	args        kernels.SelectSelection // without addresses
	laterPasses int                     // that the worst keys need; those not needed end at once

	state, candidates, tallies gpu.Part

	sort              gpuradix.Plan // has keys if they are few, or the ranks too many for the passes
	copy, sortScratch gpu.Part
}

// NewPlan loads the kernels that a selection needs, and plans it.
func NewPlan(e *engine.Engine, a *call.Args) (p Plan, err error) {
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	n, ranks, limits := a.Keys.Len, a.Index.Len, &e.Config().Limits
	if p.kernels, err = kernels.LoadSelect(e, 8*a.Keys.Size); err != nil || ranks == 0 {
		return p, err
	}
	p.args = kernels.SelectSelection{
		Most:      uint64(n),
		Order:     kernels.SelectOrder(gpu.OrderOf(a.Order)),
		RankCount: uint64(ranks),
		Seed:      cmp.Or(limits.Seed, rand.Uint32()),
	}
	if ranks > p.kernels.MaxRanks() || n < passesFrom && !limits.SmallTopK {
		p.sort, err = gpuradix.Sort{N: n, Order: a.Order, Segmented: a.Offsets.Given(), Segments: 1}.Plan(e)
		p.copy, p.sortScratch = p.Add(n*a.Keys.Size), p.Add(p.sort.ScratchBytes())
		return p, err
	}

	if !limits.Reckless {
		p.args.Margin = margin
	}
	blocks := min(gpu.DivideUp(n, p.kernels.Tile()), device.Multiprocessors*p.kernels.ResidentBlocks())
	room := gpu.Aligned(gpu.DivideUp(n, keysPerCandidate*blocks))
	p.args.Blocks, p.args.BlockRoom = uint32(blocks), uint32(room)
	p.laterPasses = gpu.DivideUp(8*a.Keys.Size, p.kernels.CellBits()-bits.Len(uint(ranks-1)))
	const tallyBytes = 4
	p.state, p.candidates, p.tallies = p.Add(p.kernels.StateBytes()), p.Add(blocks*room*a.Keys.Size), p.Add(blocks*tallyBytes)
	return p, nil
}

// badRank is what a wait reports when a kernel has refused a rank.
var badRank engine.Cause = func(flag uint64) error {
	return engine.Invalidf("rank %d is outside the positions of the keys, as their length bounds them", flag-1)
}

// Launch enqueues the selection.
func (p *Plan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	if a.Index.Len == 0 {
		return nil
	}
	offsets, err := gpu.OffsetsOf(stream, a)
	s := p.args
	s.Keys, s.Ranks, s.Result, s.Offsets = a.Keys.Addr, a.Index.Addr, a.Result.Addr, kernels.SelectOffsets(offsets)
	if err == nil && a.Offsets.Given() {
		s.ErrorFlag, err = stream.ErrorFlag(&badRank)
	}
	if err != nil {
		return err
	}

	if p.sort.N > 0 {
		s.Keys = p.copy.In(scratch)
		if err := stream.CopyOnDevice(s.Keys, a.Keys.Addr, a.Keys.Len*a.Keys.Size); err != nil {
			return err
		}
		if err := p.sort.Enqueue(stream, p.sortScratch.In(scratch), gpuradix.Addresses{Keys: s.Keys, Offsets: offsets}); err != nil {
			return err
		}
		return p.kernels.Pick(stream, gpu.DivideUp(a.Index.Len, p.kernels.PickThreads()), s)
	}

	s.State, s.Candidates, s.Tallies = p.state.In(scratch), p.candidates.In(scratch), p.tallies.In(scratch)
	if err = p.kernels.Sample(stream, 1, s); err == nil {
		err = p.kernels.FirstPass(stream, int(s.Blocks), s)
	}
	for pass := 0; pass < p.laterPasses && err == nil; pass++ {
		err = p.kernels.LaterPass(stream, int(s.Blocks), s)
	}
	return err
}
