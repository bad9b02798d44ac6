package merge

import (
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/module"
)

// Option changes how one call merges or sorts. Only [Values] may be given more than
// once. The zero Option changes nothing.
type Option struct {
	kind    optionKind
	engine  *engine.Engine
	stream  *engine.Stream
	scratch *engine.Buffer
	size    *int
	values  column
}

type optionKind uint8

const (
	optionOn optionKind = 1 + iota
	optionDescending
	optionValues
	optionAsync
	optionScratch
	optionMeasureScratch
)

var optionNames = [...]string{
	optionOn:             "On",
	optionDescending:     "Descending",
	optionValues:         "Values",
	optionAsync:          "Async",
	optionScratch:        "Scratch",
	optionMeasureScratch: "MeasureScratch",
}

// On runs the call on e, to which its buffers and stream must belong.
func On(e *module.Engine) Option {
	return Option{kind: optionOn, engine: (*engine.Engine)(e)}
}

// Descending asks for the opposite order, in which a merge's inputs must already
// be. Ties still keep their input order.
func Descending() Option { return Option{kind: optionDescending} }

// Values moves a value with each key. A merge takes one source for each of its
// inputs, as long as that input, and fills dst. A sort takes no sources, and
// reorders dst in place.
//
// V is any type, with or without pointers. The option may be repeated, and takes
// slices through [module.Host].
func Values[V any](dst *module.Buffer[V], sources ...*module.Buffer[V]) Option {
	values := columnOf(dst, sources, nil)
	values.gather = gather[V]
	return Option{kind: optionValues, values: values}
}

// Async only enqueues the work on stream: the result, or an error of the device,
// is there after [module.Stream.Sync]. The call may still block to load its
// kernels or to grow the engine's pool.
//
// It is an error with slices, or with buffers from [module.Host] or
// [module.Pinned].
func Async(stream *module.Stream) Option {
	return Option{kind: optionAsync, stream: (*engine.Stream)(stream)}
}

// Scratch has the call work in the caller's device memory rather than the
// engine's pool. The buffer's contents do not matter and are overwritten; calls
// may share it if they run one after another, as those on one stream do.
//
// The output keys and the scratch must come from [module.Alloc] or
// [module.Borrow]. Too little scratch is an error; [MeasureScratch] says how much
// is enough.
func Scratch(scratch *module.Buffer[byte]) Option {
	return Option{kind: optionScratch, scratch: (*engine.Buffer)(scratch)}
}

// MeasureScratch turns the call into a query. It checks its arguments, moves
// nothing, and sets *bytes to the size of [Scratch] that the same call needs,
// whatever the arrays then hold. That is zero on an engine without a GPU.
//
// The output keys must come from [module.Alloc] or [module.Borrow]. It is an error
// together with [Scratch].
func MeasureScratch(bytes *int) Option {
	return Option{kind: optionMeasureScratch, size: bytes}
}

// apply records the options in r.
func (r *request) apply(options []Option) error {
	var seen [len(optionNames)]bool
	for i := range options {
		o := &options[i]
		if seen[o.kind] {
			return r.invalid("option %s is given twice", optionNames[o.kind])
		}
		seen[o.kind] = o.kind != 0 && o.kind != optionValues
		isNil := false
		switch o.kind {
		case optionOn:
			r.op.Engine, isNil = o.engine, o.engine == nil
		case optionDescending:
			r.descending = true
		case optionValues:
			r.columns = append(r.columns, o.values)
		case optionAsync:
			r.op.Stream, isNil = o.stream, o.stream == nil
		case optionScratch:
			r.op.Scratch, isNil = o.scratch, o.scratch == nil
		case optionMeasureScratch:
			r.measure, isNil = o.size, o.size == nil
		}
		if isNil {
			return r.invalid("the argument of option %s is nil", optionNames[o.kind])
		}
	}
	if r.op.Scratch != nil && r.measure != nil {
		return r.invalid("option Scratch does not apply with MeasureScratch, which uses none")
	}
	if r.keys().dst.IsHost() && (r.op.Scratch != nil || r.measure != nil) {
		return r.invalid("the caller's scratch needs the output in a buffer from Alloc or Borrow, not on the host")
	}
	return nil
}
