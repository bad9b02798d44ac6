package gpusorted

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
	"github.com/ptxsort/ptxsort/internal/gpu/kernels"
	"github.com/ptxsort/ptxsort/internal/keybits"
)

// A ReducePlan is the [gpu.Plan] of a reduction of segments.
type ReducePlan struct {
	gpu.Layout
	kernels      *kernels.Reduce
	tiles        int
	finishBlocks int // none if no segment can be long

	splits, partials gpu.Part
	long, huge       list
}

// A list is the scratch for the numbers of some segments.
type list struct {
	count, segments gpu.Part
	room            int
}

func (l list) in(scratch driver.DevicePtr) kernels.ReduceList {
	return kernels.ReduceList{Count: l.count.In(scratch), Segments: l.segments.In(scratch), Room: uint32(l.room)}
}

// NewReducePlan loads the kernels, and makes the plan.
func NewReducePlan(e *engine.Engine, a *call.Args) (p ReducePlan, err error) {
	device, err := e.Device()
	if err != nil {
		return p, err
	}
	if p.kernels, err = kernels.LoadReduce(e, 8*a.Keys.Size); err != nil {
		return p, err
	}
	n, size, chunk := a.Keys.Len, a.Keys.Size, p.kernels.Chunk()
	longerThan := func(length int) list {
		room := min(n/(length+1), a.Segments())
		return list{p.Add(wordBytes), p.Add(room * wordBytes), room}
	}
	p.tiles = tilesOf(n*size+a.Segments()*a.Offsets.Size, p.kernels.TileBytes())
	p.splits, p.partials = p.Add((p.tiles+1)*splitBytes), p.Add(2*(n/chunk+1)*size)
	p.long, p.huge = longerThan(chunk), longerThan(chunk*chunk)
	p.finishBlocks = min(max(gpu.DivideUp(p.long.room, p.kernels.FinishTeams()), p.huge.room), device.Multiprocessors)
	return p, nil
}

// Launch enqueues the call.
func (p *ReducePlan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	if a.Offsets.Len == 0 {
		return nil
	}
	offsets, err := gpu.OffsetsOf(stream, a)
	l := &launch{Args: a, stream: stream, err: err}
	teamBits, splitBlocks := teamsFor(p.tiles+1, p.kernels.SplitThreads())
	r := kernels.ReduceReduction{
		Values: a.Keys.Addr, Offsets: kernels.ReduceOffsets(offsets), Segments: kernels.ReduceLength(l.length(&a.Length, a.Segments())),
		Operation: operationOf(a.Reduction, a.Order), Results: a.Result.Addr,
		Tiles: uint32(p.tiles), TeamBits: teamBits, Splits: p.splits.In(scratch), Partials: p.partials.In(scratch),
		LongSegments: p.long.in(scratch), HugeSegments: p.huge.in(scratch),
	}
	run(l, p.kernels.Split, splitBlocks, r)
	run(l, p.kernels.FoldTiles, p.tiles, r)
	run(l, p.kernels.Finish, p.finishBlocks, r)
	return l.err
}

// operationOf describes a reduction of a type, as ptx/reduce/fold.cuh explains.
func operationOf(reduction call.Reduction, t keybits.Order) kernels.ReduceOperation {
	o := kernels.ReduceOperation{Kind: kernels.ReduceKindIntegerSum}
	if t.Kind != keybits.Unsigned {
		o.Flip = t.Sign()
	}
	if t.Kind == keybits.Float {
		o.Kind, o.Nan = kernels.ReduceKindFloatSum, t.Sign()-1-t.Mantissa()/2
		o.Negative, o.Rotate, o.Nans = ^t.Sign(), t.Mantissa(), 2*t.Mantissa()
	}
	if reduction != call.Sum {
		o.Kind = kernels.ReduceKindLeast
	}
	if reduction == call.Max {
		o.Flip = ^o.Flip
	}
	return o
}
