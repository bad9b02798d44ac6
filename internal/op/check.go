package op

import (
	"cmp"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/cpu/segments"
	"github.com/ptxsort/ptxsort/internal/engine"
)

// check refuses bad arguments, and holds the engine and the buffers open.
func (c *Call) check() error {
	if c.refused != nil {
		return c.refused
	}
	if err := cmp.Or(c.holdAll(), c.refusedLast); err != nil {
		return err
	}
	if c.Count.Given() && c.Count.Len != 1 {
		return engine.Invalidf("%s has %d elements, and needs 1", c.Count.Name, c.Count.Len)
	}
	if err := c.checkValues(); err != nil {
		return err
	}
	if check := c.operation.Check; check != nil {
		if err := check(&c.Args); err != nil {
			return err
		}
	}
	if n := c.Keys.Len; c.Index.Access == engine.Write && n > 0 && uint64(n-1) > c.Index.Greatest() {
		return engine.Invalidf("an index of %v cannot hold the positions of %d keys", c.Index.Type(), n)
	}
	if err := c.checkOverlaps(); err != nil {
		return err
	}
	if err := c.applyLengths(); err != nil {
		return err
	}
	if offsets := segments.Of(&c.Args); offsets != nil && !offsets.OnDevice() { // or else a kernel checks them
		if err := offsets.Check(c.Keys.Len, c.Keys.Name); err != nil {
			return engine.Invalidf("%w", err)
		}
	}
	return nil
}

// findEngine lists the operands, and gives a call without the option On the engine of its
// arguments, or the default.
func (c *Call) findEngine() (err error) {
	for o := range c.Operands {
		c.operands = append(c.operands, o)
	}
	if c.given&(Async|Scratch) != 0 {
		scratch := c.work.Scratch.Array()
		c.engine = cmp.Or(c.engine, c.work.Stream.Engine(), scratch.Engine())
	}
	for _, o := range c.operands {
		for run := call.Own; run < len(o.Runs); run++ {
			if a := o.Run(run); !a.IsSlice() {
				c.engine, c.onDevice = cmp.Or(c.engine, a.Engine()), c.onDevice || a.OnDevice()
			}
		}
	}
	if c.engine == nil {
		c.engine, err = engine.Default()
	}
	return err
}

// holdAll checks where each argument is.
func (c *Call) holdAll() error {
	stream, scratch := c.work.Stream, c.work.Scratch.Array()
	if err := c.hold.Engine(c.engine); err != nil {
		return err
	}
	if stream != nil {
		if err := c.hold.Stream(stream); err != nil {
			return err
		}
	}
	if c.given&Scratch != 0 {
		if err := c.hold.Array(&scratch, func() string { return "scratch" }); err != nil {
			return err
		}
		if scratch.IsHost() {
			return engine.Invalidf("scratch is a host buffer, not one from Alloc or Borrow")
		}
	}
	// These rules go by the kind of buffer, so that a program that breaks them fails without a GPU too.
	for _, o := range c.operands {
		for run := call.Own; run < len(o.Runs); run++ {
			a := o.Run(run)
			if a.IsSlice() && c.given&(Async|Scratch) == 0 {
				continue
			}
			switch err := c.hold.Array(a, func() string { return o.NameOf(run) }); {
			case err != nil:
				return err
			case stream != nil && a.IsHost() && o != &c.Offsets && !o.Small:
				return engine.Invalidf("an asynchronous call needs %s in a buffer from Alloc or Borrow, not on the host", o.NameOf(run))
			case c.operation.Plan == nil && !a.IsHost():
				return engine.Invalidf("%s must be on the host, not in a buffer from Alloc or Borrow", o.NameOf(run))
			case c.given&Scratch != 0 && a.Overlaps(o.Size, &scratch, 1):
				return engine.Invalidf("%s and scratch overlap", o.NameOf(run))
			}
		}
	}
	if c.given&(Scratch|MeasureScratch) != 0 && c.Keys.IsHost() {
		what := c.Keys.Name
		if c.Keys.Access == engine.Write {
			what = "the output"
		}
		return engine.Invalidf("the caller's scratch needs %s in a buffer from Alloc or Borrow, not on the host", what)
	}
	return nil
}

// checkValues requires that each array of values has the shape of the keys. Those
// of a result of unknown length are left to their operation.
func (c *Call) checkValues() error {
	if c.Count.Given() {
		return nil
	}
	for i := range c.Values {
		v := &c.Values[i]
		if len(v.Runs) != len(c.Keys.Runs) {
			return engine.Invalidf("option Values has %d sources, and needs %d", len(v.Runs), len(c.Keys.Runs))
		}
		for run := call.Own; run < len(v.Runs); run++ {
			if c.Keys.Run(run).Len != v.Run(run).Len {
				return SameLength(&c.Keys, v, run)
			}
		}
	}
	return nil
}

// SameLength requires that a run of two operands, or their own arrays, have one length.
func SameLength(a, b *call.Operand, run int) error {
	if x, y := a.Run(run).Len, b.Run(run).Len; x != y {
		return engine.Invalidf("lengths differ: %s has %d elements, and %s has %d", a.NameOf(run), x, b.NameOf(run), y)
	}
	return nil
}

// checkOverlaps compares only the written arrays with the others, of which a merge
// may have very many.
func (c *Call) checkOverlaps() error {
	for i, written := range c.operands {
		if written.Access&engine.Write == 0 || written.Into != nil {
			continue
		}
		for j, other := range c.operands {
			for run := call.Own; run < len(other.Runs); run++ {
				switch {
				case i == j && run == call.Own, other.Into != nil, !written.Overlaps(written.Size, other.Run(run), other.Size):
				case j < i:
					return engine.Invalidf("%s and %s overlap", other.NameOf(run), written.NameOf(call.Own))
				default:
					return engine.Invalidf("%s and %s overlap", written.NameOf(call.Own), other.NameOf(run))
				}
			}
		}
	}
	return nil
}
