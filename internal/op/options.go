package op

import (
	"math/bits"

	"github.com/ptxsort/ptxsort/internal/call"
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/keybits"
	"github.com/ptxsort/ptxsort/module"
)

// A Kind is one kind of option, or a set of them.
type Kind uint32

// The kinds. A zero option has none, and changes nothing.
const (
	On Kind = 1 << iota
	Descending
	Bits
	Values
	Segments
	Async
	Scratch
	MeasureScratch
	Progress
	Limit
	MaxPairs
	Groups
	GroupsBuffer
	MemoryLimit
	SpillDir
	Length
	OtherLength
	Float16
	BFloat16

	// Halves are the options that read keys of 16 bits as floats.
	Halves = Float16 | BFloat16

	// ForBuffers are the options of a call whose arrays can be on the device.
	ForBuffers = Async | Scratch | MeasureScratch
)

var kindNames = [...]string{"On", "Descending", "Bits", "Values", "Segments", "Async", "Scratch", "MeasureScratch", "Progress", "Limit", "MaxPairs", "Groups", "GroupsBuffer", "MemoryLimit", "SpillDir", "Length", "SecondLength", "Float16", "BFloat16"}

// String returns the name that users know one kind by.
func (k Kind) String() string { return kindNames[bits.TrailingZeros32(uint32(k))] }

// Add puts a call's next option in the set of those that it has been given.
func (k *Kind) Add(next Kind, isNil bool) error {
	switch {
	case *k&next&^Values != 0:
		return engine.Invalidf("option %s is given twice", next)
	case isNil:
		return engine.Invalidf("the argument of option %s is nil", next)
	}
	*k |= next
	return nil
}

// An Option is what the option of any public package holds.
type Option struct {
	Kind Kind
	Nil  bool // it lacks its argument

	Engine  *module.Engine       // of On
	Lo, Hi  int                  // of Bits
	K       int                  // of Limit and MaxPairs
	Operand call.Operand         // of Values, Segments and the lengths
	Stream  *module.Stream       // of Async
	Scratch *module.Buffer[byte] // of Scratch
	Bytes   *int                 // of MeasureScratch
	Report  func(float64)        // of Progress
	Groups  *[]int               // of Groups
	Buffers *[2]call.Operand     // of GroupsBuffer: the offsets and the count
}

// Apply adds an option to a call that has its Order. Run reports the first that is refused.
func (c *Call) Apply(o *Option) {
	if c.refused == nil {
		c.refused = c.apply(o)
	}
}

func (c *Call) apply(o *Option) error {
	if o.Kind&^(On|c.operation.Options) != 0 {
		return engine.Invalidf("option %s does not apply%s", o.Kind, c.operation.Hints[o.Kind])
	}
	if err := c.given.Add(o.Kind, o.Nil); err != nil {
		return err
	}
	switch o.Kind {
	case On:
		c.engine = (*engine.Engine)(o.Engine)
	case Descending:
		c.Order.Descending = true
	case Bits:
		return c.setBits(o.Lo, o.Hi)
	case Float16, BFloat16:
		return c.setHalf(o.Kind)
	case Values:
		c.Values = append(c.Values, o.Operand)
		c.Values[len(c.Values)-1].Number = len(c.Values)
	case Segments:
		c.Offsets = o.Operand
	case Async:
		c.work.Stream, c.Async = (*engine.Stream)(o.Stream), true
	case Scratch:
		c.work.Scratch = engine.Untyped(o.Scratch)
	case MeasureScratch:
		c.measure = o.Bytes
	case Progress:
		c.report = o.Report
	case Groups:
		c.Table.Groups = o.Groups
	case GroupsBuffer:
		c.Table.GroupOffsets, c.Table.GroupCount = o.Buffers[0], o.Buffers[1]
	case Limit, MaxPairs:
		if c.K = o.K; c.K < 0 {
			return engine.Invalidf("the limit is %d, which is negative", c.K)
		}
	case Length:
		c.Length = o.Operand
	case OtherLength:
		c.OtherLength = o.Operand
	}
	switch {
	case c.given&Scratch != 0 && c.given&MeasureScratch != 0:
		return engine.Invalidf("option Scratch does not apply with MeasureScratch, which uses none")
	case c.given&Progress != 0 && c.given&(Async|MeasureScratch) != 0:
		return engine.Invalidf("option Progress does not apply to a call that returns before its work is done")
	}
	return nil
}

func (c *Call) setHalf(option Kind) error {
	switch {
	case c.Order.Bytes != 2:
		return engine.Invalidf("option %s needs keys that are integers of 16 bits, in their own order", option)
	case c.given&Halves == Halves:
		return engine.Invalidf("the options Float16 and BFloat16 exclude each other")
	case c.given&Bits != 0:
		return errBitsOfFloats
	}
	if c.Order.Kind = keybits.Float; option == BFloat16 {
		c.Order.Kind = keybits.BFloat
	}
	return nil
}

var errBitsOfFloats = engine.Invalidf("a bit range needs integer keys, not floats")

func (c *Call) setBits(lo, hi int) error {
	if c.Order.Kind.IsFloat() {
		return errBitsOfFloats
	}
	if width := 8 * c.Order.Bytes; lo < 0 || lo > hi || hi > width {
		return engine.Invalidf("bit range [%d, %d) does not satisfy 0 <= lo <= hi <= %d", lo, hi, width)
	}
	if lo == hi {
		lo, hi = 0, 0 // so that no shift is as wide as a key
	}
	c.Order.Lo, c.Order.Hi = lo, hi
	return nil
}
