// Package option holds what the options of packages radix, merge and arrowsort
// have in common, and the rules that all of them follow.
package option

import (
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
)

// A Kind tells the options apart. Its string is the name that users know.
type Kind uint8

// The kinds. None is that of a zero option, which changes nothing.
const (
	None Kind = iota
	On
	Descending
	Bits
	Values
	Segments
	Async
	Scratch
	MeasureScratch
	Progress
	Limit
)

var names = [...]string{
	On:             "On",
	Descending:     "Descending",
	Bits:           "Bits",
	Values:         "Values",
	Segments:       "Segments",
	Async:          "Async",
	Scratch:        "Scratch",
	MeasureScratch: "MeasureScratch",
	Progress:       "Progress",
	Limit:          "Limit",
}

func (k Kind) String() string { return names[k] }

// Common is the part of an option that this package reads.
type Common struct {
	Kind Kind
	Nil  bool // the option lacks its argument

	Engine  *module.Engine       // of On
	Stream  *module.Stream       // of Async
	Scratch *module.Buffer[byte] // of Scratch
	Bytes   *int                 // of MeasureScratch
}

// A Set is the kinds of option that a call has been given so far.
type Set uint16

// Add takes the call's next option, and records in op what concerns the engine.
func (s *Set) Add(o *Common, op *engine.Op) error {
	switch {
	case *s&(1<<o.Kind) != 0 && o.Kind != None && o.Kind != Values:
		return engine.Invalidf("option %s is given twice", o.Kind)
	case o.Nil:
		return engine.Invalidf("the argument of option %s is nil", o.Kind)
	}
	*s |= 1 << o.Kind
	switch o.Kind {
	case On:
		op.Engine = (*engine.Engine)(o.Engine)
	case Async:
		op.Stream = (*engine.Stream)(o.Stream)
	case Scratch:
		op.Scratch = engine.Untyped(o.Scratch)
	case MeasureScratch:
		op.Measure = o.Bytes
	}
	return nil
}

// CheckScratch refuses the options about scratch together, or for keys on the
// host. what names the keys in errors.
func CheckScratch(op *engine.Op, what string, keys *engine.Buffer) error {
	switch {
	case op.Scratch != nil && op.Measure != nil:
		return engine.Invalidf("option Scratch does not apply with MeasureScratch, which uses none")
	case (op.Scratch != nil || op.Measure != nil) && keys.IsHost():
		return engine.Invalidf("the caller's scratch needs %s in a buffer from Alloc or Borrow, not on the host", what)
	}
	return nil
}
