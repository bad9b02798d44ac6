package merge

import (
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Option changes how one call merges or sorts. Only [Values] may be given more than
// once. The zero Option changes nothing.
type Option struct{ option op.Option }

// On runs the call on e, to which its buffers and stream must belong.
func On(e *module.Engine) Option {
	return Option{op.Option{Kind: op.On, Engine: e, Nil: e == nil}}
}

// Descending asks for the opposite order, in which a merge's inputs must already
// be. Ties still keep their input order.
func Descending() Option { return Option{op.Option{Kind: op.Descending}} }

// Float16 has a merge of numbers read each as the bits of an IEEE 754 half-precision
// float. Their order and their ties are those of float32.
//
// It is an error unless the keys are integers of 16 bits, and with any other order.
func Float16() Option { return Option{op.Option{Kind: op.Float16}} }

// BFloat16 is [Float16] for bfloat16, which is the upper half of a float32.
func BFloat16() Option { return Option{op.Option{Kind: op.BFloat16}} }

// Limit has a merge stop after its first k elements. dst, and that of any [Values],
// must hold exactly so many, or all if the inputs have fewer. The cost depends on k and
// the number of runs, and hardly on their length.
//
// It is an error if k is negative, and on a sort.
func Limit(k int) Option { return Option{op.Option{Kind: op.Limit, K: k}} }

// Values moves a value with each key. A merge takes one source for each of its
// inputs, as long as that input, and fills dst. A sort takes no sources, and
// reorders dst in place.
//
// V is any type, with or without pointers. The option may be repeated, and takes
// slices through [module.Host].
func Values[V any](dst *module.Buffer[V], sources ...*module.Buffer[V]) Option {
	values := op.Buffer(dst)
	values.Runs = make([]engine.Array, len(sources))
	for i, source := range sources {
		values.Runs[i] = engine.Untyped(source).Array()
	}
	return Option{op.Option{Kind: op.Values, Operand: values}}
}

// Async only enqueues the work on stream: the result, or an error of the device,
// is there after [module.Stream.Sync]. The call may still block to load its
// kernels or to grow the engine's pool.
//
// It is an error with slices, or with buffers from [module.Host] or
// [module.Pinned].
func Async(stream *module.Stream) Option {
	return Option{op.Option{Kind: op.Async, Stream: stream, Nil: stream == nil}}
}

// Scratch has the call work in the caller's device memory rather than the
// engine's pool. The buffer's contents do not matter and are overwritten; calls
// may share it if they run one after another, as those on one stream do.
//
// The output keys and the scratch must come from [module.Alloc] or
// [module.Borrow]. Too little scratch is an error; [MeasureScratch] says how much
// is enough.
func Scratch(scratch *module.Buffer[byte]) Option {
	return Option{op.Option{Kind: op.Scratch, Scratch: scratch, Nil: scratch == nil}}
}

// MeasureScratch turns the call into a query. It checks its arguments, moves
// nothing, and sets *bytes to the size of [Scratch] that the same call needs,
// whatever the arrays then hold. That is zero on an engine without a GPU.
//
// The output keys must come from [module.Alloc] or [module.Borrow]. It is an error
// together with [Scratch].
func MeasureScratch(bytes *int) Option {
	return Option{op.Option{Kind: op.MeasureScratch, Bytes: bytes, Nil: bytes == nil}}
}

// Progress has the call report how much of its work is done: 0 first, then rising
// fractions, and 1 if it succeeds. Fractions between come from large calls on the
// CPU and from calls in pieces, at most a hundred of them.
//
// report runs on the calling goroutine while the work goes on, so it must not
// touch the arrays. It may cancel the context. It is an error with [Async] or
// [MeasureScratch].
func Progress(report func(done float64)) Option {
	return Option{op.Option{Kind: op.Progress, Nil: report == nil, Report: report}}
}
