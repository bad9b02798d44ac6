package op

import (
	"github.com/ptxsort/ptxsort/driver"
	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/gpu"
)

// A Bound is what the option Length means to an operation. OtherLength always bounds the
// Other input, and an Index that has an element for each of its keys.
type Bound uint8

// The bounds.
const (
	// BoundsKeys leaves out the keys from the length on.
	BoundsKeys Bound = iota
	// BoundsSegments leaves out the segments from the length on, and their results.
	BoundsSegments
	// BoundsIndex does that for the positions of an Index that is read.
	BoundsIndex
	// BoundsAsSegment makes the keys before the length the call's only segment, so an
	// operation that takes offsets needs to know nothing of lengths.
	BoundsAsSegment
)

// applyLengths cuts the operands down to the lengths that are on the host. It leaves
// those on the device for the kernels.
func (c *Call) applyLengths() error {
	if c.given&(Length|OtherLength) == 0 {
		return nil
	}
	if c.Result.Into != nil || c.Index.Into != nil || c.Count.Given() && c.Count.IsSlice() {
		return engine.Invalidf("a length applies only to the call's form for buffers")
	}
	perKey := &c.Index
	if c.Count.Given() {
		perKey = nil
	}
	if err := c.bound(&c.OtherLength, &c.Other, 0, perKey); err != nil {
		return err
	}
	switch c.operation.Bound {
	case BoundsSegments:
		return c.bound(&c.Length, &c.Offsets, min(c.Offsets.Len, 1), &c.Result)
	case BoundsIndex:
		return c.bound(&c.Length, &c.Index, 0, &c.Result)
	case BoundsAsSegment:
		return c.makeSegment()
	default:
		return c.bound(&c.Length, &c.Keys, 0, nil)
	}
}

// bound applies any length to an input that has so many elements extra, and to any result
// that has an element for each of the others.
func (c *Call) bound(length, input *call.Operand, extra int, result *call.Operand) error {
	if !length.Given() {
		return nil
	}
	n, known, err := c.takeLength(length, input.Len-extra)
	if known {
		input.Len = n + extra
	}
	if result != nil && known {
		result.Len = n
	} else if result != nil {
		result.Access = engine.ReadWrite // so that one on the host keeps what the kernels leave out
	}
	return err
}

// takeLength checks a length, and takes it out of the call if the host can read it. A
// query for scratch does not read it, since its answer must serve any length.
func (c *Call) takeLength(length *call.Operand, most int) (n int, known bool, err error) {
	switch {
	case length.Len != 1:
		return 0, false, engine.Invalidf("%s has %d elements, and needs 1", length.Name, length.Len)
	case length.OnDevice():
		return 0, false, nil
	case c.measure != nil:
		n = most
	default:
		n = call.Elements[int](length.Array)[0]
	}
	if n < 0 || n > most {
		return 0, false, engine.Invalidf("%s is %d, which is outside [0, %d]", length.Name, n, most)
	}
	*length = call.Operand{}
	return n, true, nil
}

// makeSegment gives the call the offsets 0 and its length. If that is on the device, they have
// no address until a [segmentPlan] is launched.
func (c *Call) makeSegment() error {
	n, known, err := c.takeLength(&c.Length, c.Keys.Len)
	if err != nil {
		return err
	}
	if c.Offsets.Given() {
		return engine.Invalidf("option Length does not apply with offsets, which bound the keys already")
	}
	pair := func(first, second int) call.Operand {
		if known {
			return Slice([]int{first, second})
		}
		o := c.Length
		o.Len = 2
		return o
	}
	c.Offsets, c.OffsetsAreLength = In("the length", pair(0, n)), true
	if c.Result.Given() && c.Index.Access == engine.Write { // a top-k
		c.ResultOffsets = Out("the result's length", pair(0, 0))
	}
	return nil
}

// A segmentPlan puts the offsets of such a segment before another plan's scratch.
type segmentPlan struct{ gpu.Plan }

func (p segmentPlan) ScratchBytes() int { return engine.ScratchAlign + p.Plan.ScratchBytes() }

func (p segmentPlan) Launch(stream *engine.Stream, scratch driver.DevicePtr, a *call.Args) error {
	size := a.Length.Size
	if a.Offsets.Addr = scratch; a.ResultOffsets.Given() {
		a.ResultOffsets.Addr = scratch + driver.DevicePtr(2*size)
	}
	if err := stream.Memset(scratch, 0, size); err != nil {
		return err
	}
	if err := stream.CopyOnDevice(scratch+driver.DevicePtr(size), a.Length.Addr, size); err != nil {
		return err
	}
	return p.Plan.Launch(stream, scratch+engine.ScratchAlign, a)
}
