package engine

import (
	"cmp"
	"slices"
)

// Access says what an operation does with an operand.
type Access uint8

// The accesses. An operand that is sorted in place has both.
const (
	Read  Access = 1 << iota
	Write        // alone, it promises that every element is written
)

// An Operand is an array that an operation works on.
type Operand struct {
	Name   string // for errors, such as "keys"
	Buffer *Buffer
	Access Access

	// Snapshot lets an asynchronous call take the operand, which it only reads,
	// from the host. The call copies it before it returns.
	Snapshot bool
}

func (o Operand) onHost() bool { return !o.Buffer.OnDevice() }

// AllOnHost reports whether no operand is in a GPU's memory.
func AllOnHost(operands []Operand) bool {
	return !slices.ContainsFunc(operands, func(o Operand) bool { return o.Buffer.OnDevice() })
}

// Check makes the checks of [Run] without running anything. Its errors carry
// op's name.
func Check(op Op, operands []Operand) error {
	c, err := begin(op, operands)
	if err == nil {
		c.end()
	}
	return Named(op.Name, err)
}

// admit finds the call's engine and checks its arguments, which then stay open
// until the call ends.
func (c *Call) admit() (err error) {
	op := &c.op
	e := cmp.Or(op.Engine, op.Stream.Engine(), op.Scratch.engine())
	for _, o := range c.operands {
		e = cmp.Or(e, o.Buffer.engine())
	}
	if e == nil {
		if e, err = Default(); err != nil {
			return err
		}
	}
	if err := e.enter(); err != nil {
		return err
	}
	c.Engine = e

	if op.Stream != nil {
		if err := c.hold(op.Stream.resource, "the stream"); err != nil {
			return err
		}
	}
	if op.Scratch != nil {
		if err := c.hold(op.Scratch.resource, "scratch"); err != nil {
			return err
		}
		if op.Scratch.IsHost() {
			return Invalidf("scratch is a host buffer, not one from Alloc or Borrow")
		}
	}
	for _, o := range c.operands {
		if err := c.hold(o.Buffer.lifetime(), o.Name); err != nil {
			return err
		}
		if op.Stream != nil && o.Buffer.IsHost() && !o.Snapshot {
			return Invalidf("an asynchronous call needs %s in a buffer from Alloc or Borrow, not on the host", o.Name)
		}
		if o.Buffer.Overlaps(op.Scratch) {
			return Invalidf("%s and scratch overlap", o.Name)
		}
	}
	return c.checkOverlaps()
}

// checkOverlaps compares only the written operands with the others, of which a
// merge may have very many.
func (c *Call) checkOverlaps() error {
	for i, written := range c.operands {
		if written.Access&Write == 0 {
			continue
		}
		for j, other := range c.operands {
			if i != j && written.Buffer.Overlaps(other.Buffer) {
				return Invalidf("%s and %s overlap", c.operands[min(i, j)].Name, c.operands[max(i, j)].Name)
			}
		}
	}
	return nil
}

func (c *Call) hold(r *resource, what string) error {
	err := r.enterOn(c.Engine, what)
	if err == nil {
		c.held = append(c.held, r)
	}
	return err
}
