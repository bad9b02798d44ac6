package sorted

import (
	"github.com/ptxsort/ptxsort/internal/engine"
	"github.com/ptxsort/ptxsort/internal/op"
	"github.com/ptxsort/ptxsort/module"
)

// Option changes how one call works. Only [Values] may be given more than once. The zero
// Option changes nothing, and one that does not apply to a call is an error.
type Option struct{ option op.Option }

// On runs the call on e, to which its buffers and stream must belong.
func On(e *module.Engine) Option {
	return Option{op.Option{Kind: op.On, Engine: e, Nil: e == nil}}
}

// Descending says that the keys are sorted with the greatest first, and NaNs last.
func Descending() Option { return Option{op.Option{Kind: op.Descending}} }

// Float16 reads each key as the bits of an IEEE 754 half-precision float. Their order
// and their ties are those of float32.
//
// It is an error unless the keys are integers of 16 bits, and on a reduction.
func Float16() Option { return Option{op.Option{Kind: op.Float16}} }

// BFloat16 is [Float16] for bfloat16, which is the upper half of a float32.
func BFloat16() Option { return Option{op.Option{Kind: op.BFloat16}} }

// Values has an operation on sets take a value along with each key. The sources are the
// values of a and then of b, as long as those. [Intersection] and [Difference] take only
// a's, since they keep none of b's keys. dst needs room for the result, and as many of
// its elements are filled as the result has keys.
//
// V is any type, with or without pointers. The option may be repeated, and takes slices
// through [module.Host].
func Values[V any](dst *module.Buffer[V], sources ...*module.Buffer[V]) Option {
	values := op.Out("dst", op.Buffer(dst))
	values.Runs = make([]engine.Array, len(sources))
	for i, source := range sources {
		values.Runs[i] = engine.Untyped(source).Array()
	}
	return Option{op.Option{Kind: op.Values, Operand: values}}
}

// MaxPairs has [Join] refuse a result of more than n pairs, rather than of more than 2^28.
// A pair takes 16 bytes, and a result within the limit is allocated as by make: so keep n
// within the memory that there is. The limit of [JoinBuffer] is the room in its buffers.
func MaxPairs(n int) Option { return Option{op.Option{Kind: op.MaxPairs, K: n}} }

// Length has a call on buffers take only the first length[0] keys of its first input,
// where length has one element. That may be the count that an earlier call has left on
// the device. In a reduction, it is the number of segments to take.
//
// A length that is negative, or passes the end, is an error.
func Length(length *module.Buffer[int]) Option {
	return Option{op.Option{Kind: op.Length, Nil: length == nil, Operand: op.In("the length", op.Buffer(length))}}
}

// SecondLength is [Length] for the second input: b, or the needles.
func SecondLength(length *module.Buffer[int]) Option {
	return Option{op.Option{Kind: op.OtherLength, Nil: length == nil, Operand: op.In("the second length", op.Buffer(length))}}
}

// Async only enqueues the work on stream: the result, or an error of the device, is there
// after [module.Stream.Sync]. The call may still block to load its kernels or to grow the
// engine's pool.
//
// It is an error with slices, or with buffers from [module.Host] or [module.Pinned],
// except for the offsets of a reduction: those are copied before the call returns.
func Async(stream *module.Stream) Option {
	return Option{op.Option{Kind: op.Async, Stream: stream, Nil: stream == nil}}
}

// Scratch has the call work in the caller's device memory rather than the engine's pool.
// The buffer's contents do not matter and are overwritten; calls may share it if they run
// one after another, as those on one stream do.
//
// The first input and the scratch must come from [module.Alloc] or [module.Borrow]. Too
// little scratch is an error; [MeasureScratch] says how much is enough.
func Scratch(scratch *module.Buffer[byte]) Option {
	return Option{op.Option{Kind: op.Scratch, Scratch: scratch, Nil: scratch == nil}}
}

// MeasureScratch turns the call into a query. It checks its arguments, writes no result,
// and sets *bytes to the size of [Scratch] that the same call needs, whatever the arrays
// then hold. That is zero on an engine without a GPU.
//
// The first input must come from [module.Alloc] or [module.Borrow]. It is an error
// together with [Scratch].
func MeasureScratch(bytes *int) Option {
	return Option{op.Option{Kind: op.MeasureScratch, Bytes: bytes, Nil: bytes == nil}}
}
